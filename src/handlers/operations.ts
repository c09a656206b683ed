import type { Answer } from '../contract/verb-table.ts';
import type { Services } from '../daemon/services.ts';
import { EMBEDDING_MODEL, RERANKING_MODEL } from '../models/catalogue.ts';
import { VERSION } from '../platform/package-files.ts';
import type { Handlers } from './handler.ts';
import { healthOf } from './health.ts';
import { statusOf } from './status.ts';

function modelsOf({ paths, models }: Services): Answer<'model status'> {
  const jobs = [
    ['embedding', EMBEDDING_MODEL],
    ['reranking', RERANKING_MODEL],
  ] as const;
  return {
    folder: paths.models,
    models: jobs.map(([job, model]) => ({
      job,
      name: model.name,
      version: model.version,
      state: models.stateOf(model),
      done_bytes: models.downloads.get(model)?.doneBytes ?? null,
      total_bytes: models.downloads.get(model)?.totalBytes ?? null,
    })),
  };
}

export const OPERATION_HANDLERS: Handlers<
  'status' | 'health report' | 'model status' | 'model fetch' | 'daemon status' | 'daemon shutdown'
> = {
  status: { run: statusOf },
  'health report': { run: healthOf },
  'model status': { run: modelsOf },
  'model fetch': {
    async run(services, { input }) {
      await services.models.fetch(EMBEDDING_MODEL);
      if (input.reranker ?? true) await services.models.fetch(RERANKING_MODEL);
      return modelsOf(services);
    },
  },
  'daemon status': { run: () => ({ running: true, pid: process.pid, version: VERSION }) },
  'daemon shutdown': {
    run({ requestStop }) {
      requestStop();
      return { running: false, pid: process.pid, version: VERSION };
    },
  },
};
