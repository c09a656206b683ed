import type { RunKind } from '../contract/answers/runs.ts';
import { anyoneRuns, DoryError } from '../contract/errors.ts';
import { type Clock, HOUR } from '../platform/clock.ts';
import { newId } from '../store/ids.ts';
import type { Store, Transaction } from '../store/store.ts';
import type { Source } from './sources.ts';

export interface Run {
  n: number;
  id: string;
  kind: RunKind;
  /** The id of its source, or of its lane. */
  origin: string;
  open: number;
  reverted: number;
  startedAt: number;
  messages: number;
  added: number;
}

const RUNS = `SELECT n, id, kind, origin, open, reverted, started_at AS startedAt, messages, added FROM runs`;
const PAGE = 200;

export function noSuchRun(): DoryError {
  return new DoryError('NOT_FOUND', 'No run has that id.', { remediation: [anyoneRuns('read', 'log')] });
}

/** A run records which atoms came in together, so that they can be listed and reverted together. */
export class Runs {
  readonly #store: Store;
  readonly #clock: Clock;

  constructor(store: Store, clock: Clock) {
    this.#store = store;
    this.#clock = clock;
  }

  begin(tx: Transaction, kind: RunKind, origin: string, open = false): Run {
    const [id, now] = [newId('run'), this.#clock()];
    tx.sql('INSERT INTO runs (id, kind, origin, open, started_at, last_at) VALUES (?, ?, ?, ?, ?, ?)').run(
      id,
      kind,
      origin,
      Number(open),
      now,
      now,
    );
    return this.withId(id);
  }

  /**
   * The run that takes what is read from this source now. An import, a pass over a folder and a source's history
   * are one run each. Conversations arrive a prompt at a time, so they share a run for an hour.
   */
  reading(tx: Transaction, source: Source): Run {
    const latest = this.latest(source.id);
    const stale = latest?.kind === 'conversations' && Math.abs(this.#clock() - latest.startedAt) >= HOUR;
    if (latest?.open && !stale) return latest;
    const whole = !latest || !source.watched || source.kind === 'folder';
    return this.begin(tx, whole ? (source.kind === 'import' ? 'import' : 'reading') : 'conversations', source.id, true);
  }

  endPass(source: string): void {
    const latest = this.latest(source);
    if (!latest?.open || latest.kind === 'conversations') return;
    this.#store.writeUnsynced(() => this.#store.sql('UPDATE runs SET open = 0 WHERE n = ?').run(latest.n));
  }

  /** Adds a run of another store, and gives it as it then is here. A revert in either store stands. */
  restore(tx: Transaction, run: Omit<Run, 'n' | 'open'> & { lastAt: number }): Run {
    tx.sql(`INSERT INTO runs (id, kind, origin, open, reverted, started_at, last_at, messages, added)
      VALUES (:id, :kind, :origin, 0, :reverted, :startedAt, :lastAt, :messages, :added)
      ON CONFLICT DO UPDATE SET reverted = reverted OR :reverted, last_at = max(last_at, :lastAt),
        messages = max(messages, :messages), added = max(added, :added)`).run(run);
    return this.withId(run.id);
  }

  /** Counts messages and atoms that are new. */
  count(tx: Transaction, run: Run, messages: number, added: number): void {
    tx.sql('UPDATE runs SET messages = messages + ?, added = added + ?, last_at = ? WHERE n = ?').run(
      messages,
      added,
      this.#clock(),
      run.n,
    );
  }

  /** Gives a run the newest atoms, from `first` to `last`. */
  take(tx: Transaction, run: number, first: number, last: number = first): void {
    const { changes } = tx
      .sql('UPDATE run_spans SET last = ? WHERE first = (SELECT max(first) FROM run_spans) AND run = ? AND last = ?')
      .run(last, run, first - 1);
    if (changes === 0) tx.sql('INSERT INTO run_spans VALUES (?, ?, ?)').run(first, last, run);
  }

  /** The number of the run that added an atom. */
  of(n: number): number | undefined {
    return this.#store
      .sql<number>(
        'SELECT run FROM run_spans WHERE first = (SELECT max(first) FROM run_spans WHERE first <= :n) AND last >= :n',
      )
      .pluck()
      .get({ n });
  }

  /** Those of its atoms that pass the test, in the order in which they came. Erased ones are offered too. */
  atoms(run: Run, test: (n: number) => boolean): number[] {
    const spans = this.#store.sql<[number, number]>('SELECT first, last FROM run_spans WHERE run = ? ORDER BY first');
    const atoms: number[] = [];
    for (const [first, last] of spans.raw().all(run.n)) for (let n = first; n <= last; n++) if (test(n)) atoms.push(n);
    return atoms;
  }

  latest(origin: string): Run | undefined {
    return this.#store.sql<Run>(`${RUNS} WHERE origin = ? AND kind <> 'correction' ORDER BY n DESC`).get(origin);
  }

  withId(id: string): Run {
    const run = this.#store.sql<Run>(`${RUNS} WHERE id = ?`).get(id);
    if (run) return run;
    throw noSuchRun();
  }

  /** The runs numbered up to `from` that were still at work at `since`. */
  *newestFirst(since: number, from: number = Number.MAX_SAFE_INTEGER): Generator<Run> {
    const page = this.#store.sql<Run>(`${RUNS} WHERE n <= ? AND last_at >= ? ORDER BY n DESC LIMIT ${PAGE}`);
    for (let runs = page.all(from, since); runs.length > 0; runs = page.all((runs.at(-1) as Run).n - 1, since))
      yield* runs;
  }
}
