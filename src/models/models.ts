import type { ModelState } from '../contract/answers/operations.ts';
import type { DoryError } from '../contract/errors.ts';
import type { Changes } from '../platform/changes.ts';
import { MINUTE } from '../platform/clock.ts';
import type { Log } from '../platform/log.ts';
import type { Paths } from '../platform/paths.ts';
import type { Settings } from '../store/store.ts';
import { EMBEDDING_MODEL, type Model, RERANKING_MODEL } from './catalogue.ts';
import { Embedder, type Embedding } from './embedder.ts';
import { fetchModel, modelIsPresent, modelStamp } from './model-files.ts';
import { Reranker } from './reranker.ts';

interface Parts {
  paths: Paths;
  log: Log;
  progress: Changes;
  /** Where it notes that the person wants a model, and that one has been used. */
  settings: Settings;
}

export interface Download {
  finished: Promise<void>;
  doneBytes: number | null;
  totalBytes: number | null;
}

/** The setting by which the person accepts the weaker floor of words alone. */
export const WITHOUT_MODEL = 'without model';

const LOOK_MS = 2000;
const DOWNLOAD_AGAIN_MS = 10 * MINUTE;
/** How long the first high-effort question waits for the reranker to download. */
const RERANKER_WAIT_MS = 30_000;

/** Whether the models are here, their downloads, and the processes that run them. */
export class Models {
  readonly downloads = new Map<Model, Download>();
  /** Called when the embedding model comes or goes. */
  onChange: () => void = () => {};
  readonly #parts: Parts;
  readonly #embedder: Embedder;
  readonly #reranker: Reranker;
  readonly #stopping = new AbortController();
  /** The stamp of the files with which a model failed to load. It is tried again when they change. */
  readonly #broken = new Map<Model, string | null>();
  readonly #triedAt = new Map<Model, number>();
  #hasEmbedded: boolean;
  #lastSeen: ModelState | undefined;
  #looking: NodeJS.Timeout | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#hasEmbedded = parts.settings.setting('has embedded') === EMBEDDING_MODEL.name;
    this.#embedder = new Embedder(parts.paths.models);
    this.#reranker = new Reranker(parts.paths.models);
  }

  get embedding(): ModelState {
    return this.stateOf(EMBEDDING_MODEL);
  }

  /** What labels new atoms. With neither they wait, and are not said. */
  get floor(): 'classifier' | 'words' | 'none' {
    if (this.embedding === 'ready') return 'classifier';
    return this.isSkipped ? 'words' : 'none';
  }

  get isSkipped(): boolean {
    return this.#parts.settings.setting(WITHOUT_MODEL) === true;
  }

  /** Goes on without the embedding model, until one is fetched or copied in. */
  skip(): void {
    const { settings } = this.#parts;
    for (const name of ['wants model', 'has embedded']) settings.setSetting(name, false);
    settings.setSetting(WITHOUT_MODEL, true);
    this.#hasEmbedded = false;
    this.#lastSeen = undefined;
    this.look();
  }

  stateOf(model: Model): ModelState {
    const folder = this.#parts.paths.models;
    const broken = this.#broken.has(model) && this.#broken.get(model) === modelStamp(folder, model);
    if (modelIsPresent(folder, model) && !broken) return 'ready';
    if (this.downloads.has(model)) return 'downloading';
    return model === EMBEDDING_MODEL && this.#hasEmbedded ? 'missing' : 'absent';
  }

  /** Begins to load the encoder. A failure is reported by the first real question. */
  preload(): void {
    if (this.embedding === 'ready') this.#embedder.warm().catch(() => {});
  }

  start(): void {
    this.#looking = setInterval(() => this.look(), LOOK_MS).unref();
    this.look();
  }

  /** Notices a model that was copied in or taken away, and makes a download that onboarding could not make, or that an upgrade needs. */
  look(): void {
    if (this.#stopping.signal.aborted) return;
    const state = this.embedding;
    if (state === 'absent' && this.#parts.settings.setting('wants model')) this.#fetchUnlessJustTried(EMBEDDING_MODEL);
    if (state === this.#lastSeen) return;
    this.#lastSeen = state;
    this.#parts.log.note('model', { state });
    if (state === 'ready') void this.embedQuestion('');
    this.onChange();
    this.#parts.progress.notify();
  }

  /** Verifies the model's files and downloads what is missing. Callers at the same time share one download. */
  fetch(model: Model): Promise<void> {
    const running = this.downloads.get(model);
    if (running) return running.finished;
    if (model === EMBEDDING_MODEL) this.#parts.settings.setSetting('wants model', true);
    this.#triedAt.set(model, performance.now());
    const onProgress = (doneBytes: number, totalBytes: number): void =>
      void Object.assign(download, { doneBytes, totalBytes });
    const finished = fetchModel(this.#parts.paths.models, model, { onProgress, signal: this.#stopping.signal })
      .then(async () => {
        this.#broken.delete(model);
        // So that onboarding hears of a model that cannot run here.
        if (model === EMBEDDING_MODEL) await this.#run(model, this.#embedder.warm());
      })
      .finally(() => {
        this.downloads.delete(model);
        this.#lastSeen = undefined;
        this.look();
      });
    const download: Download = { finished, doneBytes: null, totalBytes: null };
    this.downloads.set(model, download);
    return finished;
  }

  embedQuestion(text: string): Promise<Float32Array | null> {
    if (this.embedding !== 'ready') return Promise.resolve(null);
    return this.#run(EMBEDDING_MODEL, this.#embedder.embedQuestion(text)).catch(() => null);
  }

  /** `aside` passages go the way of questions: past the backfill, and on one thread. */
  embedPassage(text: string, aside: boolean): Promise<Embedding> {
    return this.#run(EMBEDDING_MODEL, aside ? this.#embedder.embedUrgently(text) : this.#embedder.embedPassage(text));
  }

  /** The reranker serves high effort alone, so it is downloaded only when it is first needed. */
  async rerank(question: string, passages: string[]): Promise<number[] | null> {
    if (this.stateOf(RERANKING_MODEL) === 'absent' && this.#parts.settings.setting('wants model')) {
      this.#fetchUnlessJustTried(RERANKING_MODEL);
    }
    await this.#parts.progress.until(() => !this.downloads.has(RERANKING_MODEL), { ms: RERANKER_WAIT_MS });
    if (this.stateOf(RERANKING_MODEL) !== 'ready') return null;
    return this.#run(RERANKING_MODEL, this.#reranker.score(question, passages)).catch(() => null);
  }

  async stop(): Promise<void> {
    clearInterval(this.#looking);
    this.#stopping.abort();
    await Promise.all([this.#embedder.close(), this.#reranker.close()]);
  }

  #fetchUnlessJustTried(model: Model): void {
    if (performance.now() - (this.#triedAt.get(model) ?? -Infinity) < DOWNLOAD_AGAIN_MS) return;
    this.fetch(model).catch((error: unknown) => this.#parts.log.failure('download failed', error));
  }

  async #run<Result>(model: Model, work: Promise<Result>): Promise<Result> {
    let result: Result;
    try {
      result = await work;
    } catch (error) {
      // A process that was killed, or that found no Node, is started again by the next call.
      const cause = (error as DoryError).body?.details.cause;
      if (cause === 'no_runtime') this.#parts.log.failure('model failed', error);
      else if (cause !== 'stopped') {
        this.#broken.set(model, modelStamp(this.#parts.paths.models, model));
        this.#parts.log.failure('model failed', error);
        this.look();
      }
      throw error;
    }
    if (model === EMBEDDING_MODEL && !this.#hasEmbedded) {
      this.#parts.settings.setSetting('has embedded', EMBEDDING_MODEL.name);
      this.#parts.settings.setSetting(WITHOUT_MODEL, false);
      this.#hasEmbedded = true;
    }
    return result;
  }
}
