import { DoryError } from '../contract/errors.ts';
import type { DaemonVerb } from '../contract/verb-table.ts';

/** What is under way with the lane, so that the store stays open until each call has been settled. */
export class LaneWork {
  readonly #running = new Map<Promise<unknown>, DaemonVerb>();

  get improving(): boolean {
    return [...this.#running.values()].includes('improve');
  }

  /** Two passes at once would pay twice for the same statements. */
  refuseSecondPass(): void {
    if (this.improving) throw new DoryError('OPERATION_REFUSED', '`dory improve` is running already.');
  }

  track<Result>(verb: DaemonVerb, work: Promise<Result>): Promise<Result> {
    this.#running.set(work, verb);
    return work.finally(() => this.#running.delete(work));
  }

  async settled(): Promise<void> {
    await Promise.allSettled(this.#running.keys());
  }
}
