import { anyoneRuns, DoryError } from '../../contract/errors.ts';
import type { Answer } from '../../contract/verb-table.ts';
import { EMBEDDING_MODEL, RERANKING_MODEL } from '../../lanes/models.ts';
import { VERSION } from '../../platform/version.ts';
import type { Handlers } from '../handler.ts';
import type { Services } from '../services.ts';
import { memoryState, statusOf } from '../status.ts';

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
  'status' | 'health report' | 'wait memory' | 'model status' | 'model fetch' | 'daemon status' | 'daemon shutdown'
> = {
  status: { run: statusOf },
  'health report': {
    run(services) {
      const { approver, model, floor, memory, peer_check } = statusOf(services);
      const sources = services.memory.sources.all();
      const troubled = sources.some(({ id, state }) => state === 'active' && services.reading.troubles.has(id));
      const well = approver !== 'none' && model === 'ready' && !troubled;
      const parts = { approver, model, floor, memory, peer_check, sources: troubled ? 'unreadable' : 'ok' };
      return { health: well ? 'ok' : 'degraded', parts };
    },
  },
  'wait memory': {
    async run(services, { input, cancel }) {
      const began = performance.now();
      services.models.look();
      services.watching.scanAll();
      const ms = (input.timeout ?? 60) * 1000;
      if (!(await services.progress.until(() => memoryState(services) === 'idle', { ms, cancel }))) {
        const state = memoryState(services);
        throw new DoryError('WAIT_TIMEOUT', `Memory is not idle yet: it is ${state.replaceAll('_', ' ')}.`, {
          details: { state },
          remediation: state === 'waiting_for_model' ? [anyoneRuns('install', 'model', 'fetch')] : [],
        });
      }
      const waited_ms = Math.round(performance.now() - began);
      return { schema: 'dev.dory.wait', version: 1, target: 'memory', until: 'idle', reached: true, waited_ms };
    },
  },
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
