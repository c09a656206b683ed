import { type Domain, KINDS, ROLES, type Role } from '../contract/labels.ts';
import { newId } from '../store/ids.ts';
import type { Transaction } from '../store/store.ts';
import { ALL_TOPICS, PERSONAL } from '../text/labels/bits.ts';
import { type Passage, passageOf, termsOfPassage } from '../text/passages.ts';
import { UNLABELLED } from './atom-columns.ts';
import { type Atoms, DEPARTED, type Overrides, type REVERTED, type Retirement, SEVERED } from './atoms.ts';
import type { Derivations, Relation } from './derivations.ts';
import { DUE, LOOSER } from './label-queue.ts';
import type { Meaning } from './meaning.ts';
import type { Places } from './places.ts';
import type { Runs } from './runs.ts';

/** Where an atom lies, and the names that are said along with it. */
export interface Whereabouts {
  place: number;
  conversation: number;
  file: number | null;
  ref: string | null;
  title: string | null;
  /** A digest that is equal whenever the same passage is read again. */
  origin: string;
  /** The labels that come from outside its text. */
  inherited: number;
}

export interface NewAtom extends Passage, Whereabouts {
  part: number;
  /** Null for the first atom of a message. */
  message: number | null;
  role: Role;
  speaker: string | null;
  saidAt: number | null;
  domain: Domain | null;
  /** What an atom brings along from another store. */
  id?: string;
  labels?: number;
  topics?: number | null;
}

/** Makes a rewording a statement of its own, which belongs to no file. */
export interface Restatement {
  /** The id that it had in another store. */
  id?: string;
  role: Role;
  speaker: string | null;
  saidAt: number | null;
  retired: number;
  /** The labels that it had in another store. Without them it is not said until it has been judged. */
  labels?: { labels: number; inherited: number; domain: Domain | null; topics: number | null };
}

export type Relabelling =
  /** A labeller's view. Its bits only add up: what a newer labeller would loosen waits for `acceptLooserLabels`. */
  | { judged: number; labeller: string }
  /** Labels that no labeller lifts. The person's word still overrides them. */
  | { inherited: number }
  /** Labels that are in force from now on, whatever the person's word was. */
  | { enforced: number }
  | { overrides: Partial<Pick<Overrides, 'domain' | 'topics'>> };

/** Something that is kept in step with the atoms. It is told inside the transaction that changes one. */
export interface Follower {
  added?(tx: Transaction, n: number, terms: readonly string[]): void;
  /** `terms` is given if the move changed the atom's title, and so its terms. */
  moved?(tx: Transaction, n: number, terms?: { before: readonly string[]; after: readonly string[] }): void;
  replaced?(tx: Transaction, old: number, n: number): void;
  erased?(tx: Transaction, n: number, terms: readonly string[]): void;
}

interface Parts {
  atoms: Atoms;
  meaning: Meaning;
  places: Places;
  derivations: Derivations;
  runs: Runs;
}

interface Row {
  place: number;
  conversation: number;
  role: number;
  retired: number;
}

/** The columns that a rewording takes over from its original. */
const KEPT =
  'place, conversation, file, part, message, role, speaker, said_at, labels, judged, inherited, domain, topics, labeller, retired';

/**
 * Everything that can happen to an atom. Each transition keeps the columns, the atom's meaning, its run and the
 * followers in step, so that its caller has nothing more to remember.
 */
export class Transitions {
  readonly #parts: Parts;
  readonly #followers: Follower[] = [];

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  follow(...followers: Follower[]): void {
    this.#followers.push(...followers);
  }

  /** The number of a source's conversation. One without a name is always new. */
  conversation(tx: Transaction, source: string, name: string | null): number {
    const known = tx.sql<number>('SELECT n FROM conversations WHERE source = ? AND name = ?').pluck();
    const add = tx.sql('INSERT INTO conversations (source, name) VALUES (?, ?)');
    return known.get(source, name) ?? Number(add.run(source, name).lastInsertRowid);
  }

  /** The atom is not said until it has been labelled. A reader gives no `run`, and enters a whole slice in one afterwards. */
  add(tx: Transaction, atom: NewAtom, run?: number): number {
    const { id = newId('atm'), role, kind, terms, labels = 0, topics = null } = atom;
    const { lastInsertRowid } = tx
      .sql(`INSERT INTO atoms (place, conversation, file, part, message, role, kind, speaker, said_at, length, labels, inherited, domain, topics)
        VALUES (:place, :conversation, :file, :part,
          coalesce(:message, (SELECT seq + 1 FROM sqlite_sequence WHERE name = 'atoms'), 1),
          :role, :kind, :speaker, :saidAt, :length, :labels, :inherited, :domain, :topics)`)
      .run({ ...atom, role: ROLES.indexOf(role), kind: KINDS.indexOf(kind), length: terms.length, labels, topics });
    const n = Number(lastInsertRowid);
    tx.sql('INSERT INTO passages (atom, id, origin, statement, ref, title, text) VALUES (?, ?, ?, ?, ?, ?, ?)').run(
      n,
      id,
      atom.origin,
      atom.statement,
      atom.ref,
      atom.title,
      atom.text,
    );
    if (role !== 'assistant') this.#parts.meaning.read(tx, n);
    this.#enter(tx, n, terms, run);
    return n;
  }

  /**
   * Adds an atom like this one, with other words, and leaves the original as it is. The new one meets the rules under
   * the original's speaker, so that rewording escapes none of them.
   */
  reword(
    tx: Transaction,
    n: number,
    text: string,
    as?: Restatement,
    run: number | undefined = this.#parts.runs.of(n),
  ): number {
    const { atoms, meaning } = this.#parts;
    const { terms, kind, statement } = passageOf(text, atoms.read(n).title);
    const { lastInsertRowid } = tx
      .sql(`INSERT INTO atoms (${KEPT}, kind, length) SELECT ${KEPT}, ?, ? FROM atoms WHERE n = ?`)
      .run(KINDS.indexOf(kind), terms.length, n);
    const copy = Number(lastInsertRowid);
    tx.sql(`INSERT INTO passages (atom, id, origin, statement, ref, title, text)
      SELECT ?, ?, origin, ?, ref, title, ? FROM passages WHERE atom = ?`).run(
      copy,
      as?.id ?? newId('atm'),
      statement,
      text,
      n,
    );
    meaning.read(tx, copy);
    this.#enter(tx, copy, terms, run);
    if (as) this.#restate(tx, copy, as);
    return copy;
  }

  /**
   * Follows a passage to another file or heading. Labels and rule matches only add up, and the atom is judged again
   * before it is said. The person's word on its labels gives way, since they had not seen the new heading or file name.
   */
  move(tx: Transaction, n: number, to: Whereabouts): void {
    const { atoms, meaning } = this.#parts;
    const { text, title } = atoms.read(n);
    const after = termsOfPassage({ text, title: to.title });
    const from = this.#rowOf(tx, n);
    tx.sql('UPDATE passages SET origin = :origin, ref = :ref, title = :title WHERE atom = :n').run({ ...to, n });
    tx.sql(`UPDATE atoms SET place = :place, conversation = :conversation, file = :file, length = :length,
        topics = topics | (:inherited & ~inherited & ${ALL_TOPICS}),
        domain = iif(:inherited & ~inherited & ${PERSONAL} AND domain = 'work', NULL, domain),
        inherited = inherited | :inherited, retired = retired & ~${DEPARTED}, labeller = NULL, due = ${DUE.label}
      WHERE n = :n`).run({ ...to, n, length: after.length });
    meaning.drop(tx, n);
    // An assistant's meaning is read when it is labelled, but only if it is not retired by then.
    if (ROLES[from.role] !== 'assistant' || from.retired & ~DEPARTED) meaning.read(tx, n);
    atoms.refresh(tx, n);
    const terms = title === to.title ? undefined : { before: termsOfPassage({ text, title }), after };
    for (const follower of this.#followers) follower.moved?.(tx, n, terms);
    this.#vacate(tx, from);
  }

  /** Gives an atom to a newer import of the same export. Its words and names stay, so it is not judged again. */
  handOver(
    tx: Transaction,
    n: number,
    source: string,
    to: Pick<NewAtom, 'place' | 'file' | 'inherited'> & { role?: Role },
  ): void {
    const from = this.#rowOf(tx, n);
    tx.sql(`UPDATE atoms SET place = :place, file = iif(file IS NULL, NULL, :file), role = :role,
      inherited = inherited | :inherited WHERE n = :n`).run({
      ...to,
      n,
      role: to.role ? ROLES.indexOf(to.role) : from.role,
    });
    tx.sql('UPDATE OR IGNORE conversations SET source = ? WHERE n = ?').run(source, from.conversation);
    this.#parts.atoms.refresh(tx, n);
    this.#vacate(tx, from);
  }

  /** From this moment the atom is not said. */
  retire(tx: Transaction, n: number, cause: Retirement): void {
    tx.sql(
      `UPDATE atoms SET retired = retired | :cause, file = iif(:cause = ${DEPARTED}, NULL, file) WHERE n = :n`,
    ).run({ n, cause });
    this.#parts.atoms.refresh(tx, n);
  }

  /** Takes one cause away. Nothing stops an erasure, and only `move` brings an atom back to a document. */
  reinstate(tx: Transaction, n: number, cause: typeof SEVERED | typeof REVERTED): void {
    tx.sql('UPDATE atoms SET retired = retired & ~? WHERE n = ?').run(cause, n);
    this.#parts.atoms.refresh(tx, n);
  }

  /**
   * Facts distilled from these atoms go with them, since they quote them. Notes derived from them are retired, since
   * nothing would be left to say who may hear them.
   */
  erase(tx: Transaction, chosen: readonly number[]): void {
    if (chosen.length === 0) return;
    const { atoms, derivations } = this.#parts;
    const going = [...chosen];
    for (const n of [...derivations.closure(chosen)].slice(chosen.length)) {
      if (derivations.distilledFrom(n)) going.push(n);
      else this.retire(tx, n, SEVERED);
    }
    for (const n of going) {
      const [terms, from] = [termsOfPassage(atoms.read(n)), this.#rowOf(tx, n)];
      for (const follower of this.#followers) follower.erased?.(tx, n, terms);
      derivations.drop(tx, n);
      tx.sql('DELETE FROM atoms WHERE n = ?').run(n);
      tx.afterCommit(() => atoms.columns.remove(n));
      this.#vacate(tx, from);
    }
  }

  /** Returns the labels that are then in force. */
  relabel(tx: Transaction, n: number, change: Relabelling): number {
    const { atoms, meaning } = this.#parts;
    const set = (columns: string, values: object): void =>
      void tx.sql(`UPDATE atoms SET ${columns} WHERE n = :n`).run({ ...values, n });
    if ('judged' in change) {
      const { role, state } = atoms.columns;
      if (ROLES[role[n] ?? 0] === 'assistant' && state[n] === UNLABELLED) meaning.read(tx, n);
      set(`labels = labels | :judged, judged = :judged, labeller = :labeller, due = ${DUE.nothing}`, change);
    } else if ('inherited' in change) set('inherited = inherited | :inherited', change);
    else if ('overrides' in change)
      set('domain = :domain, topics = :topics', { ...atoms.overridesOf(n), ...change.overrides });
    else {
      const inForce = atoms.refresh(tx, n);
      const missing = change.enforced & ~inForce;
      if (missing === 0) return inForce;
      set(
        `inherited = inherited | :missing, topics = topics | (:missing & ${ALL_TOPICS}),
        domain = iif(:missing & ${PERSONAL}, NULL, domain)`,
        { missing },
      );
    }
    return atoms.refresh(tx, n);
  }

  /** Gives every atom the current labeller's view, where that is looser. Returns how many that changed. */
  acceptLooserLabels(tx: Transaction): number {
    this.#parts.atoms.refreshAll(tx);
    return tx.sql(`UPDATE atoms SET labels = judged WHERE ${LOOSER}`).run().changes;
  }

  #enter(tx: Transaction, n: number, terms: readonly string[], run: number | undefined): void {
    this.#parts.atoms.refresh(tx, n);
    if (run !== undefined) this.#parts.runs.take(tx, run, n);
    for (const follower of this.#followers) follower.added?.(tx, n, terms);
  }

  #restate(tx: Transaction, n: number, { role, labels, ...as }: Restatement): void {
    const labelled = labels
      ? 'labels = :labels, inherited = :inherited, domain = :domain, topics = :topics'
      : 'labeller = NULL';
    tx.sql(`UPDATE atoms SET file = NULL, part = 0, message = n, role = :role, speaker = :speaker, said_at = :saidAt,
      retired = :retired, ${labelled} WHERE n = :n`).run({ ...as, ...labels, n, role: ROLES.indexOf(role) });
    this.#parts.atoms.refresh(tx, n);
  }

  /** The row as this transaction has it, which the columns do not show yet. */
  #rowOf(tx: Transaction, n: number): Row {
    return tx.sql<Row>('SELECT place, conversation, role, retired FROM atoms WHERE n = ?').get(n) as Row;
  }

  /** A conversation's name and a place's path are private too, so each goes with its last atom. */
  #vacate(tx: Transaction, { place, conversation }: Row): void {
    tx.sql(
      'DELETE FROM conversations WHERE n = :conversation AND NOT EXISTS (SELECT 1 FROM atoms WHERE conversation = :conversation)',
    ).run({ conversation });
    this.#parts.places.dropIfEmpty(tx, place);
  }

  /** Puts an atom with other words in this one's place, with its origin and protection, and erases this one. */
  replace(tx: Transaction, n: number, text: string, title?: string | null): number {
    const { atoms, derivations } = this.#parts;
    const retitle = tx.sql('UPDATE passages SET title = ? WHERE atom = ?');
    const before = atoms.read(n).title;
    retitle.run(title === undefined ? before : title, n);
    const copy = this.reword(tx, n, text);
    retitle.run(before, n);
    const edges = tx.sql<{ atom: number; evidence: number; relation: Relation }>(
      'SELECT atom, evidence, relation FROM derivations WHERE :n IN (atom, evidence)',
    );
    for (const { atom, evidence, relation } of edges.all({ n })) {
      if (atom === n) derivations.add(tx, copy, evidence, relation);
      else derivations.redirect(tx, atom, n, copy);
    }
    tx.sql('UPDATE quotations SET atom = ? WHERE atom = ?').run(copy, n);
    const terms = termsOfPassage(atoms.read(n));
    for (const follower of this.#followers) {
      follower.replaced?.(tx, n, copy);
      follower.erased?.(tx, n, terms);
    }
    derivations.drop(tx, n);
    tx.sql('DELETE FROM atoms WHERE n = ?').run(n);
    tx.afterCommit(() => atoms.columns.remove(n));
    return copy;
  }
}
