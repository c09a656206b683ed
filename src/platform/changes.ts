export interface Patience {
  ms?: number;
  cancel?: AbortSignal;
}

/** Lets callers wait for a condition without polling: whoever changes the state calls `notify`. */
export class Changes {
  readonly #watchers = new Set<() => void>();

  notify(): void {
    for (const check of [...this.#watchers]) check();
  }

  /** True once the condition holds; false if the time runs out or the wait is cancelled first. */
  until(holds: () => boolean, { ms, cancel }: Patience = {}): Promise<boolean> {
    if (holds() || cancel?.aborted) return Promise.resolve(holds());
    return new Promise((resolve) => {
      const finish = (held: boolean): void => {
        clearTimeout(timer);
        cancel?.removeEventListener('abort', giveUp);
        this.#watchers.delete(check);
        resolve(held);
      };
      const giveUp = (): void => finish(false);
      const check = (): void => void (holds() && finish(true));
      const timer = ms === undefined ? undefined : setTimeout(giveUp, ms);
      cancel?.addEventListener('abort', giveUp);
      this.#watchers.add(check);
    });
  }
}
