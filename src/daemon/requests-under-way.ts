import { Changes } from '../platform/changes.ts';

const PATIENCE_MS = 3000;

/** The requests that are being answered, each known by the signal that its handler was given. */
export class RequestsUnderWay {
  readonly #running = new Map<AbortSignal, AbortController>();
  readonly #ended = new Changes();

  async run<Result>(
    cancel: AbortSignal,
    work: (cancel: AbortSignal) => Promise<Result>,
  ): Promise<[Result, AbortSignal]> {
    const own = new AbortController();
    const abort = (): void => own.abort();
    if (cancel.aborted) abort();
    cancel.addEventListener('abort', abort);
    this.#running.set(own.signal, own);
    try {
      return [await work(own.signal), own.signal];
    } finally {
      cancel.removeEventListener('abort', abort);
      this.#running.delete(own.signal);
      this.#ended.notify();
    }
  }

  /** Lets `first` end by itself, then cancels the others and gives them a moment. */
  async drain(first?: AbortSignal): Promise<void> {
    if (first) await this.#ended.until(() => !this.#running.has(first));
    for (const request of this.#running.values()) request.abort();
    await this.#ended.until(() => this.#running.size === 0, { ms: PATIENCE_MS });
  }
}
