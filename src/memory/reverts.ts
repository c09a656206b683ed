import { Pace } from '../platform/pace.ts';
import { Turns } from '../platform/turns.ts';
import type { Store, Transaction } from '../store/store.ts';
import { REVERTED } from './atoms.ts';
import type { Run, Runs } from './runs.ts';
import type { Source } from './sources.ts';
import type { Transitions } from './transitions.ts';

const IN_RUN = 'SELECT n FROM run_spans CROSS JOIN atoms ON n BETWEEN first AND last WHERE run = :run';
/** A passage's origin changes with its file's name and its headings, so in a folder it is known by its words too. */
const READ_A_FOLDER =
  "EXISTS (SELECT 1 FROM runs r JOIN sources s ON s.id = r.origin WHERE r.n = :run AND s.kind = 'folder')";

/** Runs that were taken back. Their atoms stay, retired, so that the person can restore them. */
export class Reverts {
  readonly #store: Store;
  readonly #transitions: Transitions;
  readonly #runs: Runs;
  readonly #turns = new Turns();

  constructor(store: Store, transitions: Transitions, runs: Runs) {
    this.#store = store;
    this.#transitions = transitions;
    this.#runs = runs;
  }

  get any(): boolean {
    return Boolean(this.#store.sql('SELECT 1 FROM reverted_passages LIMIT 1').get());
  }

  /** The atoms are retired or restored all at once. A run's passages count only while it is reverted, so those are noted in slices. */
  set(run: Run, reverted: boolean): Promise<void> {
    return this.#turns.take(() => this.#set(run, reverted));
  }

  async #set(run: Run, reverted: boolean): Promise<void> {
    const atomsOfRun = (): number[] => this.#store.sql<number>(IN_RUN).pluck().all({ run: run.n });
    const noted = reverted ? atomsOfRun() : [];
    const passages: string[] = [];
    await new Pace(100, 5000).each(noted, (some) => passages.push(...this.#passagesOf(run.n, some)));
    // In order, each slice writes a few pages and not a part of every one.
    await new Pace(100, 5000).each(passages.sort(), (some) =>
      this.#store.writeUnsynced((tx) => this.#note(tx, run.n, some)),
    );
    this.#store.write((tx) => {
      const [atoms, last] = [atomsOfRun(), noted.reduce((highest, n) => Math.max(highest, n), 0)];
      tx.sql('UPDATE runs SET reverted = ?, open = 0 WHERE n = ?').run(Number(reverted), run.n);
      if (reverted)
        this.#note(
          tx,
          run.n,
          this.#passagesOf(
            run.n,
            atoms.filter((n) => n > last),
          ),
        );
      else tx.sql('DELETE FROM reverted_passages WHERE run = ?').run(run.n);
      this.#transitions.retireAll(tx, atoms, REVERTED, reverted);
    });
  }

  #passagesOf(run: number, atoms: readonly number[]): string[] {
    const chosen = 'FROM passages WHERE atom IN (SELECT value FROM json_each(:atoms))';
    return this.#store
      .sql<string>(`SELECT origin ${chosen} UNION ALL SELECT statement ${chosen} AND ${READ_A_FOLDER}`)
      .pluck()
      .all({ run, atoms: JSON.stringify(atoms) });
  }

  #note(tx: Transaction, run: number, passages: readonly string[]): void {
    tx.sql('INSERT OR IGNORE INTO reverted_passages SELECT value, ? FROM json_each(?)').run(
      run,
      JSON.stringify(passages),
    );
  }

  /** An edited passage of a reverted run is that run's too. */
  pass(tx: Transaction, from: number, to: number): void {
    tx.sql('INSERT OR IGNORE INTO reverted_passages SELECT origin, ? FROM passages WHERE atom = ?').run(
      this.#runs.of(from),
      to,
    );
  }

  /** Notes a passage that a reverted run of another store had read. */
  restore(tx: Transaction, origin: string, run: number | undefined): void {
    tx.sql('INSERT OR IGNORE INTO reverted_passages VALUES (?, ?)').run(origin, run);
  }

  /** If a reverted run had read this passage from the same source, the new atom joins that run, retired. */
  reclaim(tx: Transaction, n: number, { kind, path }: Source): boolean {
    const run = tx
      .sql<number>(`SELECT run FROM passages t CROSS JOIN reverted_passages p ON p.origin IN (t.origin, t.statement)
        CROSS JOIN runs r ON r.n = run CROSS JOIN sources s ON s.id = r.origin WHERE t.atom = ? AND r.reverted AND r.kind <> 'correction' AND s.kind = ? AND s.path = ?`)
      .pluck()
      .get(n, kind, path);
    if (run === undefined) return false;
    this.#runs.take(tx, run, n);
    this.#transitions.retire(tx, n, REVERTED);
    return true;
  }
}
