import type { Answer } from '../contract/verb-table.ts';

type Metrics = Answer<'metrics'>;

/** Percentiles are of this many of a verb's latest answers. */
const WINDOW = 1000;

function tenths(ms: number): number {
  return Math.round(ms * 10) / 10;
}

/** How many requests the daemon has answered since it started, and how quickly. */
export class Traffic {
  readonly #verbs = new Map<string, { count: number; times: Float32Array }>();
  readonly #errors = new Map<string, number>();

  answered(verb: string, ms: number): void {
    const seen = this.#verbs.get(verb) ?? { count: 0, times: new Float32Array(WINDOW) };
    seen.times[seen.count++ % WINDOW] = ms;
    this.#verbs.set(verb, seen);
  }

  refused(code: string): void {
    this.#errors.set(code, (this.#errors.get(code) ?? 0) + 1);
  }

  get latency(): Metrics['latency'] {
    return [...this.#verbs].map(([verb, { count, times }]) => {
      const sorted = times.slice(0, count).sort();
      const at = (share: number): number => tenths(sorted[Math.ceil(sorted.length * share) - 1] ?? 0);
      return { verb, count, p50_ms: at(0.5), p95_ms: at(0.95), p99_ms: at(0.99), max_ms: at(1) };
    });
  }

  get errors(): Metrics['errors'] {
    return Object.fromEntries(this.#errors);
  }
}
