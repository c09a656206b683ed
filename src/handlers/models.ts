import { enrolmentIn } from '../consent/signature.ts';
import type { Answer } from '../contract/verb-table.ts';
import { EMBEDDING_MODEL, RERANKING_MODEL } from '../models/catalogue.ts';
import type { Models } from '../models/models.ts';
import type { Paths } from '../platform/paths.ts';
import type { Store } from '../store/store.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  paths: Paths;
  store: Store;
  models: Models;
}

function modelsOf({ paths, models }: Needs): Answer<'model status'> {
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

export const MODEL_HANDLERS: Handlers<'model status' | 'model fetch' | 'model skip', Needs> = {
  'model status': { run: modelsOf },
  'model fetch': {
    async run(needs, { input }) {
      await needs.models.fetch(EMBEDDING_MODEL);
      if (input.reranker ?? true) await needs.models.fetch(RERANKING_MODEL);
      return modelsOf(needs);
    },
  },
  'model skip': {
    // Before there is an approver, nothing has been read and nobody could sign.
    narrows: ({ store, models }) => models.floor !== 'none' || !enrolmentIn(store),
    propose: () => ({
      summary: [
        'Go on without the embedding model.',
        'Atoms are then labelled by their words alone, which lets more sensitive statements through.',
      ],
    }),
    run(needs) {
      if (needs.models.embedding !== 'ready') needs.models.skip();
      return modelsOf(needs);
    },
  },
};
