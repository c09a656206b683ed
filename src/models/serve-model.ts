import { setFlagsFromString } from 'node:v8';
import { lowerPriority } from '../platform/power.ts';
import { type Model, modelFiles } from './catalogue.ts';
import { collectGarbage } from './garbage.ts';
import { fileIsSound, type ModelFailure, modelPath } from './model-files.ts';
import type { ModelReply } from './model-process.ts';

export interface ModelSetup {
  weightsPath: string;
  tokenizerPath: string;
  threads: number;
}

type Handler<Request, Answer> = (request: Request) => Promise<Answer>;

/** The child's side of a `ModelProcess`. */
export function serveModel<Request, Answer>(
  model: Model,
  load: (setup: ModelSetup) => Promise<Handler<Request, Answer>>,
): void {
  const [modelsDir = '', threads, priority] = process.argv.slice(2);
  if (priority === 'background') lowerPriority();
  setFlagsFromString('--optimize-for-size');
  // The channel closes however the parent ends, kill -9 included.
  process.on('disconnect', () => process.exit());

  async function start(): Promise<Handler<Request, Answer> | ModelFailure> {
    for (const file of modelFiles(model)) {
      if (!(await fileIsSound(modelPath(modelsDir, model, file), file))) return 'damaged';
    }
    return load({
      weightsPath: modelPath(modelsDir, model, model.weights),
      tokenizerPath: modelPath(modelsDir, model, model.tokenizer),
      threads: Number(threads),
    })
      .catch(() => 'unloadable' as const)
      .finally(collectGarbage);
  }

  const started = start();
  let queue = Promise.resolve();
  process.on('message', (request: Request) => {
    queue = queue.then(async () => {
      const handle = await started;
      const reply: ModelReply<Answer> =
        typeof handle === 'string' ? { failure: handle } : { answer: await handle(request) };
      process.send?.(reply);
    });
  });
}
