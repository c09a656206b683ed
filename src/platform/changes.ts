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

  /**
   * True once the condition holds; false if the time runs out or the wait is cancelled first. A condition that throws
   * fails this wait, and not whoever notified.
   */
  until(holds: () => boolean, { ms, cancel }: Patience = {}): Promise<boolean> {
    if (holds() || cancel?.aborted) return Promise.resolve(holds());
    return new Promise((resolve) => {
      const finish = (outcome: boolean | Promise<never>): void => {
        clearTimeout(timer);
        cancel?.removeEventListener('abort', giveUp);
        this.#watchers.delete(check);
        resolve(outcome);
      };
      const giveUp = (): void => finish(false);
      const check = (): void => {
        try {
          if (holds()) finish(true);
        } catch (error) {
          finish(Promise.reject(error));
        }
      };
      const timer = ms === undefined ? undefined : setTimeout(giveUp, ms);
      cancel?.addEventListener('abort', giveUp);
      this.#watchers.add(check);
    });
  }
}
