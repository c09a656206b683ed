import { ROLES } from '../contract/labels.ts';
import type { Store, Transaction } from '../store/store.ts';

/** The values of `atoms.due`. An atom that waits to be relabelled is still said under its old labels. */
export const DUE = { nothing: 0, label: 1, relabel: 2 } as const;

/** Selects the atoms that the current labeller would label more loosely than they stand. */
export const LOOSER = `labels <> judged AND due = ${DUE.nothing}`;

export interface DueAtom {
  n: number;
  text: string;
  title: string | null;
}

const ASSISTANT = ROLES.indexOf('assistant');
/** SQLite uses the indexes on `due` only for a query that has this very condition. */
const WAITING = `due > ${DUE.nothing}`;
const HELD = `file = ? AND labeller IS NULL AND due = ${DUE.nothing} AND emptied_at IS NULL`;
const DUE_ATOMS = 'SELECT n, text, title FROM atoms JOIN passages ON atom = n';

/** The atoms that wait for the labeller. */
export class LabelQueue {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  get isEmpty(): boolean {
    return !this.#store.sql(`SELECT 1 FROM atoms WHERE ${WAITING} LIMIT 1`).get();
  }

  waiting(what: 'label' | 'relabel'): number {
    return this.#count(`${WAITING} AND due = ${DUE[what]}`);
  }

  looserAtoms(): number[] {
    return this.#store.sql<number>(`SELECT n FROM atoms WHERE ${LOOSER}`).pluck().all();
  }

  get looser(): number {
    return this.#count(LOOSER);
  }

  /**
   * The atoms of the `first` conversations, and then any others: new ones before relabelling, and the newest first.
   * Within a conversation the prompts come before the replies, and each in order, since an atom's labels depend on the
   * prompts before it. So those are also relabelled before anything new in it is labelled.
   */
  next(most: number, first: readonly number[]): DueAtom[] {
    const newest = this.#store.sql<[number, number]>(`SELECT conversation, due FROM atoms
      WHERE ${WAITING} ORDER BY due, role = ${ASSISTANT}, said_at DESC LIMIT ${most}`);
    const inOrder = this.#store.sql<DueAtom>(`${DUE_ATOMS}
      WHERE ${WAITING} AND conversation = ? AND due = ? AND (role = ${ASSISTANT}) = ? ORDER BY n LIMIT ?`);
    const chosen = first.length > 0 ? first.map((each) => [each, DUE.label]) : newest.raw().all();
    const groups = chosen.flatMap(([conversation, due]) => [
      [conversation, DUE.relabel, 0],
      [conversation, DUE.label, 0],
      [conversation, due, 1],
    ]);
    const atoms: DueAtom[] = [];
    for (const group of new Map(groups.map((each) => [each.join(), each])).values())
      if (atoms.length < most) atoms.push(...inOrder.all(...group, most - atoms.length));
    return atoms.length > 0 || first.length === 0 ? atoms : this.next(most, []);
  }

  /** These atoms, but for any that are gone. */
  only(atoms: readonly number[]): DueAtom[] {
    return atoms.flatMap((n) => this.#store.sql<DueAtom>(`${DUE_ATOMS} WHERE n = ?`).get(n) ?? []);
  }

  /** The atoms of a file that have never been judged. */
  newIn(file: number): number[] {
    return this.#store.sql<number>('SELECT n FROM atoms WHERE file = ? AND labeller IS NULL').pluck().all(file);
  }

  has(n: number): boolean {
    return this.#store.sql(`SELECT 1 FROM atoms WHERE n = ? AND ${WAITING}`).get(n) !== undefined;
  }

  /** One of the source's atoms that wait. Finding it can mean passing all of another source's. */
  anyOf(source: string): number | undefined {
    return this.#store
      .sql<number>(`SELECT a.n FROM atoms a CROSS JOIN places p ON p.n = a.place WHERE ${WAITING} AND source = ?`)
      .pluck()
      .get(source);
  }

  /** Queues every atom that another labeller judged. */
  addOutdated(tx: Transaction, labeller: string): void {
    tx.sql(`UPDATE atoms SET due = ${DUE.relabel} WHERE due = ${DUE.nothing} AND labeller <> ?`).run(labeller);
  }

  /** Keeps the first pieces of a long message out of the queue, and so unsaid, also across a restart. */
  hold(tx: Transaction, atoms: readonly number[]): void {
    tx.sql(`UPDATE atoms SET due = ${DUE.nothing} WHERE n IN (SELECT value FROM json_each(?))`).run(
      JSON.stringify(atoms),
    );
  }

  isHeld(file: number, n: number): boolean {
    return this.#store.sql(`SELECT 1 FROM atoms WHERE ${HELD} AND n = ?`).get(file, n) !== undefined;
  }

  /** Where a message was cut short, whose reading is to go on. */
  heldIn(file: number, conversation: number): { message: number; part: number } | undefined {
    return this.#store
      .sql<{ message: number; part: number }>(
        `SELECT message, part FROM atoms INDEXED BY atoms_by_conversation WHERE ${HELD} AND conversation = ? ORDER BY n DESC`,
      )
      .get(file, conversation);
  }

  /** Returns whether the file had any that were held. */
  release(tx: Transaction, file: number): boolean {
    return tx.sql(`UPDATE atoms SET due = ${DUE.label} WHERE ${HELD}`).run(file).changes > 0;
  }

  addAgain(tx: Transaction, n: number): void {
    tx.sql(`UPDATE atoms SET due = ${DUE.relabel} WHERE n = ? AND due = ${DUE.nothing}`).run(n);
  }

  #count(condition: string): number {
    return this.#store.sql<number>(`SELECT count(*) FROM atoms WHERE ${condition}`).pluck().get() ?? 0;
  }
}
