import { EMBEDDING_MODEL } from './catalogue.ts';
import { ModelProcess, SPARE_CORES } from './model-process.ts';

/** Questions are answered one after another, so a pasted file must not hold up the next caller. */
const QUESTION_CHARACTERS = 2000;
const PASSAGES_IDLE_MS = 5000;

/** Turns text into unit vectors. Questions have a process of their own, so they never wait for a backfill. */
export class Embedder {
  readonly #questions: ModelProcess<string[], Float32Array[]>;
  readonly #passages: ModelProcess<string[], Float32Array[]>;

  constructor(modelsDir: string) {
    const shared = { entry: 'embedder', model: EMBEDDING_MODEL, modelsDir };
    this.#questions = new ModelProcess({ ...shared, threads: 1 });
    this.#passages = new ModelProcess({ ...shared, threads: SPARE_CORES, background: true, idleMs: PASSAGES_IDLE_MS });
  }

  /** Loads the model ahead of the first question. */
  async warm(): Promise<void> {
    await this.embedQuestion('');
  }

  /** Reads the first 2,000 characters. */
  async embedQuestion(text: string): Promise<Float32Array> {
    const [vector] = await this.#questions.ask([text.slice(0, QUESTION_CHARACTERS)]);
    return (vector as Float32Array).slice();
  }

  /** Reads each text whole and alone. Calls are answered in order; keep two in flight and the process never waits. */
  async embedPassages(texts: readonly string[]): Promise<Float32Array[]> {
    if (texts.length === 0) return [];
    // The vectors arrive as views of one message. Each is copied, since keeping one view would keep the whole message
    // alive.
    return (await this.#passages.ask([...texts])).map((vector) => vector.slice());
  }

  async close(): Promise<void> {
    await Promise.all([this.#questions.close(), this.#passages.close()]);
  }
}
