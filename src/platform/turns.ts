/** Runs work one piece at a time, in the order in which it was given. A failure is its own caller's alone. */
export class Turns {
  #last: Promise<unknown> = Promise.resolve();

  take<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#last.then(work);
    this.#last = result.catch(() => {});
    return result;
  }

  /** Resolves once all the work that has been given so far has ended. */
  async ended(): Promise<void> {
    await this.#last;
  }
}
