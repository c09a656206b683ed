import { FORMS, KINDS, REVIEWS, ROLES, type Role } from '../contract/labels.ts';
import { newId } from '../store/ids.ts';
import type { Transaction } from '../store/store.ts';
import { ALL_TOPICS, CONFIDENTIAL, PERSONAL } from '../text/labels/bits.ts';
import { type Passage, passageOf, termsOfPassage } from '../text/passages.ts';
import { profileOf, sketchOf } from '../text/word-sequences.ts';
import { READY, UNLABELLED } from './atom-columns.ts';
import {
  type Atoms,
  DEPARTED,
  EMPTIED,
  type ERASING,
  type Overrides,
  REVERTED,
  type Retirement,
  SEVERED,
} from './atoms.ts';
import type { Follower, Legacy, NewAtom, Relabelling, Restatement, Voice, Whereabouts } from './changes.ts';
import type { Derivations } from './derivations.ts';
import { DUE, LOOSER } from './label-queue.ts';
import type { Mentions } from './mentions.ts';
import type { Places } from './places.ts';
import type { Runs } from './runs.ts';

interface Parts {
  atoms: Atoms;
  mentions: Mentions;
  places: Places;
  derivations: Derivations;
  runs: Runs;
}

interface Row extends Omit<Overrides, 'severed'> {
  form: number;
  review: number;
  labels: number;
  inherited: number;
  place: number;
  conversation: number;
  role: number;
  retired: number;
}

/** The columns that a rewording takes over from its original. */
const KEPT =
  'place, conversation, file, part, message, role, form, speaker, said_at, labels, judged, inherited, domain, topics, confidential, labeller, retired, mend, kind, given_kind, bearing, review';
const [REMARK, DISMISSED] = [KINDS.indexOf('remark'), REVIEWS.indexOf('dismissed')];

/** SQL that adds these bits to the person's word on an atom, where they have given one. */
function tightened(bits: string): string {
  return `topics = topics | (${bits} & ${ALL_TOPICS}), confidential = confidential | (${bits} & ${CONFIDENTIAL})`;
}

/**
 * The transitions are the only ways in which an atom of an open store changes. Each keeps the columns, the atom's
 * mentions and the followers in step. Only a reader has more to do: it enters the atoms that it added in their run.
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
    const { id = newId('atm'), role, form, kind = null, terms, labels = 0, topics = null, confidential = null } = atom;
    const { lastInsertRowid } = tx
      .sql(`INSERT INTO atoms (place, conversation, file, part, message, role, form, kind, given_kind, speaker, said_at, length, labels, inherited, domain, topics, confidential)
        VALUES (:place, :conversation, :file, :part,
          coalesce(:message, (SELECT seq + 1 FROM sqlite_sequence WHERE name = 'atoms'), 1),
          :role, :form, ${REMARK}, :kind, :speaker, :saidAt, :length, :labels, :inherited, :domain, :topics, :confidential)`)
      .run({
        ...atom,
        role: ROLES.indexOf(role),
        form: FORMS.indexOf(form),
        kind,
        length: terms.length,
        labels,
        topics,
        confidential,
      });
    const n = Number(lastInsertRowid);
    tx.sql(
      'INSERT INTO passages (atom, id, lineage, origin, statement, ref, title, text) VALUES (?, ?, ?, ?, ?, ?, ?, ?)',
    ).run(n, id, atom.lineage ?? null, atom.origin, atom.statement, atom.ref, atom.title, atom.text);
    if (role !== 'assistant') this.#parts.mentions.read(tx, n);
    this.#enter(tx, n, terms, run, atom.uncut);
    return n;
  }

  /**
   * Adds the words of a correction, and leaves the original as it is. They stay under the original's rules, but for
   * the `spared` ones, so that rewording escapes none of them.
   */
  reword(tx: Transaction, n: number, text: string, as: Restatement, spared: readonly string[], run?: number): number {
    const copy = this.#copy(tx, n, { id: as.id, text, title: this.#parts.atoms.read(n).title }, run, as);
    for (const follower of this.#followers) follower.succeeded?.(tx, n, copy, spared);
    return copy;
  }

  /** Puts an atom with fewer words in the place of this one, with all that protects it or rests on it. */
  replace(tx: Transaction, n: number, text: string, title: string | null = this.#parts.atoms.read(n).title): number {
    const { atoms } = this.#parts;
    const { id, lineage } = atoms.read(n);
    const copy = this.#copy(tx, n, { text, title, lineage });
    tx.sql('UPDATE corrections SET replacement_id = ? WHERE replacement_id = ?').run(atoms.idOf(copy), id);
    for (const follower of this.#followers) follower.succeeded?.(tx, n, copy, []);
    this.#giveWay(tx, n, copy);
    return copy;
  }

  /** Puts a new atom in the place of another machine's copy of its passage, with the copy's id and all that protects it. */
  supplant(tx: Transaction, from: number, to: number): void {
    const { id, lineage } = this.#parts.atoms.read(from);
    this.inherit(tx, from, to, { released: true, corrections: true, sparedRules: [] });
    this.relabel(tx, to, { enforced: this.#parts.atoms.refresh(tx, from) });
    this.#giveWay(tx, from, to);
    tx.sql('UPDATE passages SET id = :id, lineage = nullif(:lineage, :id) WHERE atom = :to').run({ id, lineage, to });
  }

  /** Gives an atom the author, form or date that a better reading finds. */
  recast(tx: Transaction, n: number, to: Partial<Voice & Pick<NewAtom, 'saidAt'>>): void {
    const { atoms, mentions, derivations } = this.#parts;
    const from = this.#rowOf(tx, n);
    const role = to.role ? ROLES.indexOf(to.role) : from.role;
    const form = to.form ? FORMS.indexOf(to.form) : from.form;
    // A model drew them from what it took for this author's words.
    if (role !== from.role) this.erase(tx, derivations.factsFrom(n));
    const isLabelled = tx
      .sql<number>(`UPDATE atoms SET role = :role, form = :form,
        speaker = iif(:isVoiced, :speaker, speaker), said_at = ifnull(:saidAt, said_at) WHERE n = :n RETURNING labeller NOT NULL`)
      .pluck()
      .get({
        ...{ n, role, form, saidAt: to.saidAt ?? null },
        ...{ speaker: to.speaker ?? null, isVoiced: Number('speaker' in to) },
      });
    if (role !== from.role || form !== from.form)
      tx.sql(`UPDATE atoms SET kind = ${REMARK}, bearing = 0, due = iif(due, due, ${DUE.relabel}) WHERE n = ?`).run(n);
    mentions.drop(tx, n);
    if (isLabelled || ROLES[role] !== 'assistant') mentions.read(tx, n);
    atoms.refresh(tx, n);
    for (const follower of this.#followers) follower.recast?.(tx, n);
  }

  /**
   * Divides an atom that an earlier reader cut across two voices, or that holds more than was said. It keeps its id
   * and the words of one piece. The others become atoms of their own, with all that protects it.
   */
  divide(tx: Transaction, n: number, own: Passage & Voice, others: readonly (Passage & Voice)[]): void {
    const { atoms, derivations } = this.#parts;
    const held = atoms.read(n);
    for (const { text, ...voice } of others) {
      const piece = this.#copy(tx, n, { text, title: held.title, lineage: held.lineage });
      this.recast(tx, piece, voice);
      for (const follower of this.#followers) follower.succeeded?.(tx, n, piece, []);
    }
    if (own.text !== held.text) {
      this.erase(tx, derivations.factsFrom(n));
      for (const follower of this.#followers) follower.erased?.(tx, n, termsOfPassage(held));
      tx.sql('UPDATE passages SET text = ?, statement = ? WHERE atom = ?').run(own.text, own.statement, n);
      tx.sql(`UPDATE atoms SET length = ?, due = iif(due, due, ${DUE.relabel}) WHERE n = ?`).run(own.terms.length, n);
      for (const follower of this.#followers) follower.added?.(tx, n, own.terms, held.text);
    }
    this.recast(tx, n, own);
  }

  /** Gives an atom that has just been read what was decided about its earlier wording. It only ever adds to what the atom has. */
  inherit(tx: Transaction, from: number, to: number, legacy: Legacy): void {
    const { released, corrections, sparedRules } = legacy;
    const isConfirmed = released && !legacy.isReworded;
    const [old, own] = [this.#rowOf(tx, from), this.#rowOf(tx, to)];
    const overruled = (column: 'topics' | 'confidential', mask: number): number | null => {
      if (old[column] === null && own[column] === null) return null;
      const [before, now] = [old, own].map((row) => (row.labels | row.inherited) & mask) as [number, number];
      return (old[column] ?? before) | (released ? 0 : before) | (own[column] ?? (released ? now & ~before : now));
    };
    tx.sql(`UPDATE atoms SET labels = labels | :labels, inherited = inherited | :inherited, domain = :domain, topics = :topics,
      confidential = :confidential, retired = retired | :retired, given_kind = ifnull(given_kind, :kind), review = :review
      WHERE n = :n`).run({
      n: to,
      kind: isConfirmed ? old.kind : null,
      review: own.review || (isConfirmed || old.review === DISMISSED ? old.review : 0),
      labels: old.labels,
      inherited: old.inherited,
      domain: old.domain === 'personal' ? old.domain : (own.domain ?? (released ? old.domain : null)),
      topics: overruled('topics', ALL_TOPICS),
      confidential: overruled('confidential', CONFIDENTIAL),
      retired: old.retired & (corrections ? SEVERED | REVERTED : REVERTED),
    });
    if (corrections) this.#joinLineage(tx, from, to);
    this.#parts.atoms.refresh(tx, to);
    for (const follower of this.#followers) follower.succeeded?.(tx, from, to, sparedRules);
  }

  /** Whether anything was decided about an atom that a later wording of it would have to keep. */
  isProtected(tx: Transaction, n: number): boolean {
    const { labels, inherited, domain, topics, confidential, retired, review } = this.#rowOf(tx, n);
    const isLabelled = (labels | inherited | review) !== 0 || (domain ?? topics ?? confidential) !== null;
    return (
      isLabelled || (retired & (SEVERED | REVERTED)) !== 0 || this.#followers.some((follower) => follower.protects?.(n))
    );
  }

  /**
   * Follows a passage to another file or heading. Labels and rule matches only add up, and the atom is judged again
   * before it is said. The person's word on its labels gives way, since they had not seen the new heading or file name.
   */
  move(tx: Transaction, n: number, to: Whereabouts & { text: string }): void {
    const { atoms, mentions } = this.#parts;
    const from = this.#rowOf(tx, n);
    const returns = (from.retired & EMPTIED) !== 0;
    const held = atoms.read(n);
    const { text, terms, statement } = passageOf(returns ? to.text : held.text, to.title);
    tx.sql(
      'UPDATE passages SET origin = :origin, ref = :ref, title = :title, text = :text, statement = :statement WHERE atom = :n',
    ).run({ ...to, n, text, statement });
    tx.sql(`UPDATE atoms SET place = :place, conversation = :conversation, file = :file, length = :length,
        ${tightened(':inherited & ~inherited')},
        domain = iif(:inherited & ~inherited & ${PERSONAL} AND domain = 'work', NULL, domain),
        inherited = inherited | :inherited, retired = retired & ~${DEPARTED | EMPTIED}, emptied_at = NULL,
        labeller = NULL, due = ${DUE.label}
      WHERE n = :n`).run({ ...to, n, length: terms.length });
    mentions.drop(tx, n);
    // An assistant's mentions are read when it is labelled, but only if it is not retired by then.
    if (ROLES[from.role] !== 'assistant' || from.retired & (SEVERED | REVERTED)) mentions.read(tx, n);
    atoms.refresh(tx, n);
    const changed = held.title === to.title ? undefined : { before: termsOfPassage(held), after: terms };
    for (const follower of this.#followers) {
      if (returns) follower.added?.(tx, n, terms);
      else follower.moved?.(tx, n, changed);
    }
    this.#vacate(tx, from);
  }

  /** Puts an atom into a place that differs from its own only by its ties. */
  tie(tx: Transaction, n: number, place: number): void {
    const from = this.#rowOf(tx, n);
    if (from.place === place) return;
    tx.sql('UPDATE atoms SET place = ? WHERE n = ?').run(place, n);
    this.#parts.atoms.refresh(tx, n);
    this.#vacate(tx, from);
  }

  /**
   * Erases the words of an atom that has left its document, with the facts that quote them. Notes on it stay, and are
   * withheld until it returns.
   */
  empty(tx: Transaction, n: number, now: number): void {
    const { atoms, mentions, derivations } = this.#parts;
    this.erase(tx, derivations.factsFrom(n));
    const atom = atoms.read(n);
    const terms = termsOfPassage(atom);
    const { topics, confidential } = this.#rowOf(tx, n);
    const isDecided = topics || confidential || this.#followers.some((follower) => follower.protects?.(n));
    const sketch = isDecided ? sketchOf(profileOf(atom.text)).join(' ') : null;
    for (const follower of this.#followers) follower.erased?.(tx, n, terms);
    mentions.drop(tx, n);
    tx.sql("UPDATE passages SET text = '', title = NULL, ref = NULL, sketch = ? WHERE atom = ?").run(sketch, n);
    tx.sql(`UPDATE atoms SET retired = retired | ${EMPTIED}, emptied_at = ?, judged = labels, labeller = NULL, due = ${DUE.nothing}
      WHERE n = ?`).run(now, n);
    atoms.refresh(tx, n);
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

  /** Sets or takes away one cause for many atoms, which may be all that there are. */
  retireAll(
    tx: Transaction,
    chosen: readonly number[],
    cause: typeof ERASING | typeof REVERTED,
    isRetired = true,
  ): void {
    tx.sql(`UPDATE atoms SET retired = iif(:isRetired, retired | :cause, retired & ~:cause)
      WHERE n IN (SELECT value FROM json_each(:chosen))`).run({
      ...{ cause, isRetired: Number(isRetired) },
      chosen: JSON.stringify(chosen),
    });
    this.#parts.atoms.refreshStates(tx, chosen);
  }

  /** Takes a sever away. Nothing stops an erasure, and only `move` brings an atom back to a document. */
  reinstate(tx: Transaction, n: number): void {
    tx.sql('UPDATE atoms SET retired = retired & ~? WHERE n = ?').run(SEVERED, n);
    this.#parts.atoms.refresh(tx, n);
  }

  /**
   * Deletes these atoms. Facts distilled from them go too, since they quote them. Notes derived from them are retired,
   * since nothing would be left to say who may hear them.
   */
  erase(tx: Transaction, chosen: readonly number[]): void {
    if (chosen.length === 0) return;
    const { derivations } = this.#parts;
    const going = [...chosen];
    for (const n of [...derivations.closure(chosen)].slice(chosen.length)) {
      if (derivations.distilledFrom(n)) going.push(n);
      else this.retire(tx, n, SEVERED);
    }
    for (const n of going) this.#delete(tx, n);
  }

  /** Returns the labels that are then in force. */
  relabel(tx: Transaction, n: number, change: Relabelling): number {
    const { atoms, mentions } = this.#parts;
    const set = (columns: string, values: object): void =>
      void tx.sql(`UPDATE atoms SET ${columns} WHERE n = :n`).run({ ...values, n });
    if ('judged' in change) {
      const { role, state } = atoms.columns;
      if (state[n] === READY) mentions.drop(tx, n);
      if (state[n] === READY || (ROLES[role[n] ?? 0] === 'assistant' && state[n] === UNLABELLED)) mentions.read(tx, n);
      // The person's word was given on the words that were judged before, and hides no topic that is new in these.
      set(
        `${tightened('iif(labeller IS NULL, :judged & ~labels, 0)')}, labels = labels | :judged, judged = :judged, labeller = :labeller,
        kind = :kind, bearing = :bearing, due = ${DUE.nothing}`,
        { ...change, kind: KINDS.indexOf(change.kind) },
      );
    } else if ('review' in change) set('review = :review', { review: REVIEWS.indexOf(change.review) });
    else if ('inherited' in change) set('inherited = inherited | :inherited', change);
    else if ('overrides' in change)
      set('domain = :domain, topics = :topics, confidential = :confidential, given_kind = :kind', {
        ...atoms.overridesOf(n),
        ...change.overrides,
      });
    else {
      const inForce = atoms.refresh(tx, n);
      const missing = change.enforced & ~inForce;
      if (missing === 0) return inForce;
      set(
        `inherited = inherited | :missing, ${tightened(':missing')},
        domain = iif(:missing & ${PERSONAL}, NULL, domain)`,
        { missing },
      );
    }
    return atoms.refresh(tx, n);
  }

  /** Gives every atom the current labeller's view, where that is looser. Returns how many that changed. */
  acceptLooserLabels(tx: Transaction): number {
    const changed = tx.sql<number>(`UPDATE atoms SET labels = judged WHERE ${LOOSER} RETURNING n`).pluck().all();
    for (const n of changed) this.#parts.atoms.refresh(tx, n);
    return changed.length;
  }

  #enter(tx: Transaction, n: number, terms: readonly string[], run: number | undefined, uncut?: string): void {
    this.#parts.atoms.refresh(tx, n);
    if (run !== undefined) this.#parts.runs.take(tx, run, n);
    for (const follower of this.#followers) follower.added?.(tx, n, terms, uncut);
  }

  #copy(
    tx: Transaction,
    n: number,
    words: { id?: string; lineage?: string; text: string; title: string | null },
    run: number | undefined = this.#parts.runs.of(n),
    as?: Restatement,
  ): number {
    const { id = newId('atm'), lineage = null, text, title } = words;
    const { terms, statement } = passageOf(text, title);
    const { lastInsertRowid } = tx
      .sql(`INSERT INTO atoms (${KEPT}, length) SELECT ${KEPT}, ? FROM atoms WHERE n = ?`)
      .run(terms.length, n);
    const copy = Number(lastInsertRowid);
    tx.sql(`INSERT INTO passages (atom, id, lineage, origin, statement, ref, title, text)
      SELECT :copy, :id, :lineage, origin, :statement, ref, :title, :text FROM passages WHERE atom = :n`).run({
      copy,
      id,
      lineage,
      statement,
      title,
      text,
      n,
    });
    if (as) this.#restate(tx, copy, as);
    this.#parts.mentions.read(tx, copy);
    this.#enter(tx, copy, terms, run);
    return copy;
  }

  #giveWay(tx: Transaction, from: number, to: number): void {
    this.#parts.derivations.pass(tx, from, to);
    for (const follower of this.#followers) follower.replaced?.(tx, from, to);
    this.#delete(tx, from);
  }

  #delete(tx: Transaction, n: number): void {
    const { atoms, derivations } = this.#parts;
    const [terms, from] = [termsOfPassage(atoms.read(n)), this.#rowOf(tx, n)];
    if (!(from.retired & EMPTIED)) for (const follower of this.#followers) follower.erased?.(tx, n, terms);
    derivations.drop(tx, n);
    tx.sql('DELETE FROM atoms WHERE n = ?').run(n);
    tx.afterCommit(() => atoms.columns.remove(n));
    this.#vacate(tx, from);
  }

  /** Only corrections need a lineage, so passages that have none stay strangers. */
  #joinLineage(tx: Transaction, from: number, to: number): void {
    const [first, own] = [from, to].map((n) => this.#parts.atoms.read(n).lineage);
    if (first === own || !tx.sql('SELECT 1 FROM corrections WHERE atom_id = ?').get(first)) return;
    tx.sql('UPDATE corrections SET atom_id = :first WHERE atom_id = :own').run({ first, own });
    tx.sql('UPDATE passages SET lineage = :first WHERE id = :own OR lineage = :own').run({ first, own });
  }

  #restate(tx: Transaction, n: number, { role, form, labels, ...as }: Restatement): void {
    const labelled = labels
      ? 'labels = :labels, inherited = :inherited, domain = :domain, topics = :topics, confidential = :confidential, given_kind = :kind, review = :review'
      : 'labeller = NULL';
    tx.sql(`UPDATE atoms SET file = NULL, part = 0, message = n, mend = 0, role = :role, form = :form, speaker = :speaker, said_at = :saidAt,
      retired = :retired, ${labelled} WHERE n = :n`).run({
      ...as,
      ...labels,
      n,
      role: ROLES.indexOf(role),
      form: FORMS.indexOf(form),
    });
  }

  /** The row as this transaction has it, which the columns do not show yet. */
  #rowOf(tx: Transaction, n: number): Row {
    return tx
      .sql<Row>(
        `SELECT place, conversation, role, form, retired, labels, inherited, domain, topics, confidential, given_kind AS kind, review
          FROM atoms WHERE n = ?`,
      )
      .get(n) as Row;
  }

  /** A conversation's name and a place's path are private too, so each goes with its last atom. */
  #vacate(tx: Transaction, { place, conversation }: Row): void {
    tx.sql(
      'DELETE FROM conversations WHERE n = :conversation AND NOT EXISTS (SELECT 1 FROM atoms WHERE conversation = :conversation)',
    ).run({ conversation });
    this.#parts.places.dropIfEmpty(tx, place);
  }
}
