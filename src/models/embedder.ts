import { availableParallelism } from 'node:os';
import { isQuiet } from '../platform/pace.ts';
import { freeCores } from '../platform/power.ts';
import { Turns } from '../platform/turns.ts';
import { EMBEDDING_MODEL } from './catalogue.ts';
import { ModelProcess } from './model-process.ts';

/** Questions are answered one after another, so a pasted file must not hold up the next caller. */
const QUESTION_CHARACTERS = 2000;
const PASSAGES_IDLE_MS = 5000;
/** With two passages on their way, a process never waits for the daemon. A question must wait for all that are ahead of it. */
const IN_FLIGHT = { passages: 2, questions: 1 };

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
  readonly #backlog: { text: string; resolve(embedding: Promise<Embedding>): void }[] = [];
  readonly #inFlight = new Map<ModelProcess<string, Embedding>, number>();
  readonly #urgent = new Turns();

  constructor(modelsDir: string) {
    const shared = { entry: 'embedder' as const, model: EMBEDDING_MODEL, modelsDir };
    this.#questions = new ModelProcess({ ...shared, threads: () => 1 });
    this.#passages = new ModelProcess({ ...shared, threads: freeCores, background: true, idleMs: PASSAGES_IDLE_MS });
  }

  /** Loads the model ahead of the first question. */
  async warm(): Promise<void> {
    await this.embedQuestion('');
  }

  /** Reads the first 2,000 characters. */
  async embedQuestion(text: string): Promise<Float32Array> {
    return copied(await this.#questions.ask(text.slice(0, QUESTION_CHARACTERS))).vector;
  }

  /** Reads a passage in the process of questions. They go one at a time, so that a question waits for one at most. */
  embedUrgently(text: string): Promise<Embedding> {
    return this.#urgent.take(() => this.#questions.ask(text).then(copied));
  }

  embedPassage(text: string): Promise<Embedding> {
    return new Promise((resolve) => {
      this.#backlog.push({ text, resolve });
      this.#handOut();
    });
  }

  async close(): Promise<void> {
    await Promise.all([this.#questions.close(), this.#passages.close()]);
  }

  /**
   * On two cores the idle question process takes passages too. A second thread would gain as much on a quiet machine,
   * and lose more than half on a busy one, where the two wait for each other.
   */
  #handOut(): void {
    const shares = availableParallelism() === 2 && isQuiet();
    for (const process of shares ? [this.#passages, this.#questions] : [this.#passages]) {
      const count = (more: number): unknown => this.#inFlight.set(process, (this.#inFlight.get(process) ?? 0) + more);
      const most = process === this.#passages ? IN_FLIGHT.passages : IN_FLIGHT.questions;
      for (const { text, resolve } of this.#backlog.splice(0, most - (this.#inFlight.get(process) ?? 0))) {
        count(1);
        const done = (): void => {
          count(-1);
          this.#handOut();
        };
        const embedding = process.ask(text).then(copied);
        // Whoever waits for the rest gives up at the first failure.
        const failRest = (): void => {
          for (const waiting of this.#backlog.splice(0)) waiting.resolve(embedding);
        };
        embedding.catch(failRest).then(done);
        resolve(embedding);
      }
    }
  }
}
