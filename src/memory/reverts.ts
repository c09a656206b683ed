import type { Store } from '../store/store.ts';
import type { Atoms } from './atoms.ts';
import type { Run, Runs } from './runs.ts';
import type { Source } from './sources.ts';

/** A bit of `atoms.retired` beside the one that a sever sets, so that undoing either leaves the other in force. */
export const REVERTED = 4;
const ERASING = 2;

const IN_RUN = 'SELECT n FROM run_spans CROSS JOIN atoms ON n BETWEEN first AND last WHERE run = :run';
/** A passage's origin changes with its file's name and its headings, so in a folder it is known by its words too. */
const READ_A_FOLDER =
  "EXISTS (SELECT 1 FROM runs r JOIN sources s ON s.id = r.origin WHERE r.n = :run AND s.kind = 'folder')";

/** Runs that were taken back. Their atoms stay, retired, so that the person can restore them. */
export class Reverts {
  readonly #store: Store;
  readonly #atoms: Atoms;
  readonly #runs: Runs;

  constructor(store: Store, atoms: Atoms, runs: Runs) {
    this.#store = store;
    this.#atoms = atoms;
    this.#runs = runs;
  }

  get any(): boolean {
    return Boolean(this.#store.sql('SELECT 1 FROM reverted_passages LIMIT 1').get());
  }

  set({ n: run }: Run, reverted: boolean): void {
    const store = this.#store;
    store.write(() => {
      store.sql('UPDATE runs SET reverted = ?, open = 0 WHERE n = ?').run(Number(reverted), run);
      store
        .sql(
          reverted
            ? `INSERT OR IGNORE INTO reverted_passages SELECT origin, :run FROM passages WHERE atom IN (${IN_RUN})
                UNION SELECT statement, :run FROM passages WHERE atom IN (${IN_RUN}) AND ${READ_A_FOLDER}`
            : 'DELETE FROM reverted_passages WHERE run = :run',
        )
        .run({ run });
      const changed = store
        .sql<number>(`UPDATE atoms SET retired = (retired & ~${REVERTED}) | :bit
          WHERE retired <> ${ERASING} AND n IN (${IN_RUN}) RETURNING n`)
        .pluck()
        .all({ run, bit: reverted ? REVERTED : 0 });
      for (const n of changed) this.#atoms.refresh(n);
    });
  }

  /** If a reverted run had read this passage from the same source, the new atom joins that run, retired. */
  reclaim(n: number, { kind, path }: Source): boolean {
    const run = this.#store
      .sql<number>(`SELECT run FROM passages t CROSS JOIN reverted_passages p ON p.origin IN (t.origin, t.statement)
        CROSS JOIN runs r ON r.n = run CROSS JOIN sources s ON s.id = r.origin WHERE t.atom = ? AND r.kind <> 'correction' AND s.kind = ? AND s.path = ?`)
      .pluck()
      .get(n, kind, path);
    if (run === undefined) return false;
    this.#runs.take(run, n);
    this.#store.sql(`UPDATE atoms SET retired = ${REVERTED} WHERE n = ?`).run(n);
    this.#atoms.refresh(n);
    return true;
  }
}
