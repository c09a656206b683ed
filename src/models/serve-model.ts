import { readFileSync } from 'node:fs';
import { constants, getPriority, setPriority } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { Tokenizer } from '@huggingface/tokenizers';
import type { InferenceSession } from 'onnxruntime-common';
import { type Model, modelFiles } from './catalogue.ts';
import { fileIsSound, type ModelFailure, modelPath } from './model-files.ts';
import type { ModelReply } from './model-process.ts';

export const CLS = 101;
export const SEP = 102;

/** onnxruntime-node re-exports this package and has no types of its own. */
type Runtime = typeof import('onnxruntime-common');

/** A BERT model with its word pieces. */
export class Bert {
  readonly #runtime: Runtime;
  readonly #session: InferenceSession;
  readonly #tokenizer: Tokenizer;

  private constructor(runtime: Runtime, session: InferenceSession, tokenizer: Tokenizer) {
    this.#runtime = runtime;
    this.#session = session;
    this.#tokenizer = tokenizer;
  }

  static async load(graph: string | Uint8Array, tokenizerPath: string, threads: number): Promise<Bert> {
    // The runtime is loaded here and not at the top, so that a failure to load it is reported to the parent.
    const runtime: Runtime = require('onnxruntime-node');
    // Without its added tokens, a "[SEP]" in someone's text stays text.
    const tokenizer = new Tokenizer({ ...JSON.parse(readFileSync(tokenizerPath, 'utf8')), added_tokens: [] }, {});
    const session = await runtime.InferenceSession.create(graph as string, {
      intraOpNumThreads: threads,
      interOpNumThreads: 1,
      enableCpuMemArena: false,
      enableMemPattern: false,
    });
    return new Bert(runtime, session, tokenizer);
  }

  pieces(text: string): number[] {
    return this.#tokenizer.encode(text, { add_special_tokens: false }).ids;
  }

  /**
   * The model's output for one sequence, whose second segment starts at `secondFrom`. Never a batch: activations are
   * quantised over the whole input, so a text's result would depend on its neighbours.
   */
  async run(ids: number[], secondFrom: number = ids.length): Promise<Float32Array> {
    // The runtime blocks this thread. A turn of the event loop lets replies out and shows whether the parent is gone.
    await setImmediate();
    const row = (values: BigInt64Array) => new this.#runtime.Tensor('int64', values, [1, ids.length]);
    // The runtime takes only the inputs that the model names.
    const outputs = await this.#session.run({
      input_ids: row(BigInt64Array.from(ids, BigInt)),
      attention_mask: row(new BigInt64Array(ids.length).fill(1n)),
      token_type_ids: row(new BigInt64Array(ids.length).fill(1n, secondFrom)),
    });
    return Object.values(outputs)[0]?.data as Float32Array;
  }
}

interface ModelSetup {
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
  // The lowest priority is avoided, since on a busy machine it would all but stop an import that someone is waiting
  // for.
  if (priority === 'background') setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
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
    }).catch(() => 'unloadable' as const);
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
