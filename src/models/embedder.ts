import { EMBEDDING_MODEL } from './catalogue.ts';
import { ModelProcess, SPARE_CORES } from './model-process.ts';

/** Questions are answered one after another, so a pasted file must not hold up the next caller. */
const QUESTION_CHARACTERS = 2000;
const PASSAGES_IDLE_MS = 5000;

/** What one pass of the encoder makes of a text. */
export interface Embedding {
  /** At unit length. */
  vector: Float32Array;
  /** The floor's odds, as `oddsIn` reads them. */
  odds: Uint8Array;
}

/** An answer arrives as views of one message, and keeping a view would keep the whole message alive. */
function copied({ vector, odds }: Embedding): Embedding {
  return { vector: vector.slice(), odds: Uint8Array.from(odds) };
}

/** Runs the encoder. Questions have a process of their own, so they never wait for a backfill. */
export class Embedder {
  readonly #questions: ModelProcess<string, Embedding>;
  readonly #passages: ModelProcess<string, Embedding>;

  constructor(modelsDir: string) {
    const shared = { entry: 'embedder' as const, model: EMBEDDING_MODEL, modelsDir };
    this.#questions = new ModelProcess({ ...shared, threads: 1 });
    this.#passages = new ModelProcess({ ...shared, threads: SPARE_CORES, background: true, idleMs: PASSAGES_IDLE_MS });
  }

  /** Loads the model ahead of the first question. */
  async warm(): Promise<void> {
    await this.embedQuestion('');
  }

  /** Reads the first 2,000 characters. */
  async embedQuestion(text: string): Promise<Float32Array> {
    return (await this.embedUrgently(text.slice(0, QUESTION_CHARACTERS))).vector;
  }

  /** Reads a passage in the process of questions. */
  async embedUrgently(text: string): Promise<Embedding> {
    return copied(await this.#questions.ask(text));
  }

  /** Calls are answered in order; keep two in flight and the process never waits. */
  async embedPassage(text: string): Promise<Embedding> {
    return copied(await this.#passages.ask(text));
  }

  async close(): Promise<void> {
    await Promise.all([this.#questions.close(), this.#passages.close()]);
  }
}
