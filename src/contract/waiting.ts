import { DoryError, type Remedy } from './errors.ts';
import type { Answer } from './verb-table.ts';

const DEFAULT_SECONDS = 60;

/** One `dory wait`, from its start to its answer. */
export class Wait {
  readonly ms: number;
  readonly #began = performance.now();

  constructor(
    readonly target: string,
    readonly until: string,
    seconds: number = DEFAULT_SECONDS,
  ) {
    this.ms = Math.ceil(seconds * 1000);
  }

  reached(): Answer<'wait memory'> {
    const { target, until } = this;
    const waited_ms = Math.round(performance.now() - this.#began);
    return { schema: 'dev.dory.wait', version: 1, target, until, reached: true, waited_ms };
  }

  timedOut(state: string, ...remediation: Remedy[]): DoryError {
    const subject = this.target === 'memory' ? 'Memory' : `The ${this.target}`;
    return new DoryError('WAIT_TIMEOUT', `${subject} is not ${this.until} yet: it is ${state.replaceAll('_', ' ')}.`, {
      details: { state },
      remediation,
    });
  }
}
