import type { Domain } from '../contract/labels.ts';
import type { Store } from '../store/store.ts';
import { marksIn, marksToKeep } from '../text/statement.ts';
import type { Atom, Atoms } from './atoms.ts';
import { REVERTED } from './reverts.ts';

/** What the person can change on an atom's row. */
export interface Overrides {
  domain: Domain | null;
  topics: number | null;
  retired: number;
}

export interface Correction {
  n: number;
  /** The overrides to restore, as JSON. */
  before: string;
  replacementId: string | null;
  ruleId: string | null;
}

/** Corrections and severs, each with what it takes to undo it. */
export class Corrections {
  readonly #store: Store;
  readonly #atoms: Atoms;

  constructor(store: Store, atoms: Atoms) {
    this.#store = store;
    this.#atoms = atoms;
  }

  /** Returns the overrides as they were. */
  override(n: number, changes: Partial<Overrides>): Overrides {
    const before = this.#store
      .sql<Overrides>('SELECT domain, topics, retired & 1 AS retired FROM atoms WHERE n = ?')
      .get(n) as Overrides;
    // An atom that is being erased stays so, and so does one of a reverted run.
    this.#store
      .sql(
        `UPDATE atoms SET domain = :domain, topics = :topics,
          retired = iif(retired = 2, 2, (retired & ${REVERTED}) | :retired) WHERE n = :n`,
      )
      .run({ ...before, ...changes, n });
    this.#atoms.refresh(n);
    return before;
  }

  /** `labels` are the bits that the statement takes wherever it is read later. */
  record(atom: Atom, before: Overrides, { replacementId, ruleId }: Omit<Correction, 'n' | 'before'>, labels = 0): void {
    this.#store
      .sql(
        'INSERT INTO corrections (atom_id, marks, labels, before, replacement_id, rule_id) VALUES (?, ?, ?, ?, ?, ?)',
      )
      .run(atom.id, marksToKeep(atom.text).join(' '), labels, JSON.stringify(before), replacementId, ruleId);
  }

  latest(atom: Atom): Correction | undefined {
    return this.#store
      .sql<Correction>(`SELECT n, before, replacement_id AS replacementId, rule_id AS ruleId FROM corrections
        WHERE atom_id = ? ORDER BY n DESC`)
      .get(atom.id);
  }

  remove({ n }: Correction): void {
    this.#store.sql('DELETE FROM corrections WHERE n = ?').run(n);
  }

  /** The stricter labels that the person gave to any statement in this text. */
  labelsFor(text: string): number {
    const stricter = this.#store
      .sql<{ marks: string; labels: number }>('SELECT marks, labels FROM corrections WHERE labels <> 0')
      .all();
    const held = stricter.length > 0 ? marksIn(text) : [];
    return stricter.reduce(
      (bits, { marks, labels }) => (held.some((mark) => marks.includes(mark)) ? bits | labels : bits),
      0,
    );
  }
}
