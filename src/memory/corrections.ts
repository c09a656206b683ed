import type { Store, Transaction } from '../store/store.ts';
import { Marks, marksOf } from '../text/marks.ts';
import type { Atom, Overrides } from './atoms.ts';

export interface Correction {
  n: number;
  /** The overrides that an undo restores. */
  before: Overrides;
  replacementId: string | null;
  ruleId: string | null;
}

export interface StoredCorrection extends Omit<Correction, 'n'> {
  atomId: string;
  marks: string;
  labels: number;
}

type Row = Omit<Correction & StoredCorrection, 'before'> & { before: string };

const COLUMNS = 'atom_id, marks, labels, before, replacement_id, rule_id';
const VALUES = ':atomId, :marks, :labels, :before, :replacementId, :ruleId';
const CORRECTIONS =
  'SELECT n, atom_id AS atomId, marks, labels, before, replacement_id AS replacementId, rule_id AS ruleId FROM corrections';

/** Corrections of two stores are compared as this text, so its keys keep their order. */
function toJson({ domain, topics, confidential, kind, severed }: Overrides): string {
  const given = { confidential: confidential ?? undefined, kind: kind ?? undefined };
  return JSON.stringify({ domain, topics, retired: Number(severed), ...given });
}

function fromRow(row: Row): Correction & StoredCorrection {
  const { domain, topics, confidential = null, kind = null, retired } = JSON.parse(row.before);
  return { ...row, before: { domain, topics, confidential, kind, severed: Boolean(retired) } };
}

/** Corrections and severs, each with what it takes to undo it. */
export class Corrections {
  readonly #store: Store;
  /** The marks of the stricter corrections, by their labels. They are read again after any change. */
  #stricter: (readonly [labels: number, marks: Marks])[] | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  /** `labels` are the bits that whatever has these `marks` takes, wherever it is read later. */
  record(
    tx: Transaction,
    { lineage, text }: Atom,
    correction: Omit<Correction, 'n'>,
    labels = 0,
    marks: string[] = marksOf(text),
  ): void {
    this.#change(tx);
    const row = {
      ...correction,
      atomId: lineage,
      marks: marks.join(' '),
      labels,
      before: toJson(correction.before),
    };
    tx.sql(`INSERT INTO corrections (${COLUMNS}) VALUES (${VALUES})`).run(row);
  }

  /** Adds a correction of another store, unless it is here already. */
  restore(tx: Transaction, correction: StoredCorrection): void {
    this.#change(tx);
    tx.sql(`INSERT INTO corrections (${COLUMNS}) SELECT ${VALUES} WHERE NOT EXISTS (SELECT 1 FROM corrections
      WHERE (atom_id, labels, before, rule_id) IS (:atomId, :labels, :before, :ruleId))`).run({
      ...correction,
      before: toJson(correction.before),
    });
  }

  all(): StoredCorrection[] {
    return this.#store.sql<Row>(`${CORRECTIONS} ORDER BY n`).all().map(fromRow);
  }

  /** An atom's corrections and severs, the oldest first. They hold for all its wordings. */
  of({ lineage }: Pick<Atom, 'lineage'>): Correction[] {
    return this.#store.sql<Row>(`${CORRECTIONS} WHERE atom_id = ? ORDER BY n`).all(lineage).map(fromRow);
  }

  /** The lineage whose words this atom corrects. */
  correctedBy({ id }: Pick<Atom, 'id'>): string | undefined {
    return this.#store.sql<string>('SELECT atom_id FROM corrections WHERE replacement_id = ?').pluck().get(id);
  }

  /** The person's stricter labels hold for this later wording too, should it be read again into an older store. */
  extend(tx: Transaction, { lineage, statement }: Atom): void {
    this.#change(tx);
    tx.sql(
      "UPDATE corrections SET marks = marks || ' ' || :statement WHERE atom_id = :lineage AND labels <> 0 AND NOT instr(marks, :statement)",
    ).run({ lineage, statement });
  }

  remove(tx: Transaction, { n }: Correction): void {
    this.#change(tx);
    tx.sql('DELETE FROM corrections WHERE n = ?').run(n);
  }

  /** The stricter labels that the person gave to any statement in this text. */
  labelsFor(text: string): number {
    this.#stricter ??= this.#store
      .sql<{ marks: string; labels: number }>(
        "SELECT group_concat(marks, ' ') AS marks, labels FROM corrections WHERE labels <> 0 GROUP BY labels",
      )
      .all()
      .map(({ labels, marks }) => [labels, new Marks(marks.split(' '))]);
    return this.#stricter.reduce((bits, [labels, marks]) => (marks.isIn(text) ? bits | labels : bits), 0);
  }

  #change(tx: Transaction): void {
    const forget = (): void => {
      this.#stricter = undefined;
    };
    forget();
    tx.afterRollback(forget);
  }
}
