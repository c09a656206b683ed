import { setImmediate } from 'node:timers/promises';
import { anyoneRuns, DoryError } from '../contract/errors.ts';
import { type Domain, KINDS, type Kind, ROLES, type Role } from '../contract/labels.ts';
import { newId } from '../store/ids.ts';
import type { Store } from '../store/store.ts';
import { ALL_TOPICS, CONTAINED, PERSONAL } from '../text/labels/bits.ts';
import { marksIn, marksToKeep } from '../text/statement.ts';
import { ABSENT, AtomColumns, READY, RETIRED, UNLABELLED } from './atom-columns.ts';
import { Meaning } from './meaning.ts';

/** An atom's words, with every other text that is said along with them. */
export interface AtomText {
  text: string;
  speaker: string | null;
  title: string | null;
  ref: string | null;
  conversation: string | null;
  project: string | null;
}

export interface Atom extends AtomText {
  n: number;
  id: string;
  statement: string;
  source: string;
  sourceKind: string;
  labeller: string | null;
}

export interface NewAtom extends Pick<AtomText, 'text' | 'speaker' | 'title' | 'ref'> {
  place: number;
  conversation: number;
  file: number | null;
  part: number;
  /** Null for the first atom of a message. */
  message: number | null;
  role: Role;
  kind: Kind;
  saidAt: number | null;
  length: number;
  inherited: number;
  domain: Domain | null;
  origin: string;
  statement: string;
}

/** The `file` of an atom that has left its document, until it is found in another or erased. */
export const DEPARTED = 0;

/** The labels in force: the person's word on the atom, then what it inherited, its source's domain, the labeller. */
const LABELS = `coalesce(a.topics, (a.labels | a.inherited) & ${ALL_TOPICS}) | (a.inherited & ${CONTAINED})
  | coalesce(a.domain = 'personal', (a.inherited | coalesce(s.domain = 'personal', a.labels)) & ${PERSONAL})`;
const STANDING = `CASE WHEN a.retired OR a.file = ${DEPARTED} THEN ${RETIRED} WHEN a.labeller IS NULL THEN ${UNLABELLED} ELSE ${READY} END`;
const JOINED = 'atoms a CROSS JOIN places p ON p.n = a.place CROSS JOIN sources s ON s.id = p.source';
const FACTS = `SELECT a.n, a.place, a.conversation, a.message, a.role, a.kind, a.speaker, a.said_at, a.length,
  ${LABELS}, ${STANDING}, a.worth FROM ${JOINED}`;
const TEXTS = `SELECT a.n, t.id, t.text, t.statement, a.speaker, t.title, t.ref, c.name AS conversation, p.project,
  p.source, s.kind AS sourceKind, a.labeller
  FROM ${JOINED} CROSS JOIN passages t ON t.atom = a.n CROSS JOIN conversations c ON c.n = a.conversation`;

const PAGE = 200;

type FactsRow = [
  number,
  number,
  number,
  number,
  number,
  number,
  string | null,
  number | null,
  number,
  number,
  number,
  number,
];

export function noSuchAtom(): DoryError {
  return new DoryError('NOT_FOUND', 'No atom has that id. An id begins with atm_; a handle is for `dory_open`.', {
    remediation: [anyoneRuns('read', 'brain', 'list')],
  });
}

/** The atoms in the store, and their facts in memory. Its writes belong inside the caller's transaction. */
export class Atoms {
  readonly columns = new AtomColumns();
  readonly meaning: Meaning;
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
    this.meaning = new Meaning(store, this.columns);
    this.refreshAll();
  }

  read(n: number): Atom {
    const atom = this.#store.sql<Atom>(`${TEXTS} WHERE a.n = ?`).get(n);
    if (!atom) throw noSuchAtom();
    return atom;
  }

  /**
   * The atoms that pass the test. It reads them all, a page at a time with requests answered in between, and is
   * complete at the moment it returns: use the result before the next `await`.
   */
  async scan(test: (atom: Atom) => boolean): Promise<number[]> {
    const page = this.#store.sql<Atom>(`${TEXTS} WHERE a.n > ? ORDER BY a.n LIMIT ${PAGE}`);
    const found: number[] = [];
    for (let atoms = page.all(0); ; atoms = page.all(atoms.at(-1)?.n)) {
      for (const atom of atoms) if (test(atom)) found.push(atom.n);
      if (atoms.length < PAGE) return found.filter((n) => this.columns.standing[n] !== ABSENT);
      await setImmediate();
    }
  }

  /** The atoms that hold this statement or one of its sentences. */
  holding(text: string): Promise<number[]> {
    const marks = marksToKeep(text);
    return this.scan((atom) => marksIn(atom.text).some((mark) => marks.includes(mark)));
  }

  numberOf(id: string): number | undefined {
    return this.#store.sql<number>('SELECT atom FROM passages WHERE id = ?').pluck().get(id);
  }

  withId(id: string): Atom {
    return this.read(this.numberOf(id) ?? 0);
  }

  /** The number of a source's conversation. One without a name is always new. */
  conversation(source: string, name: string | null): number {
    const known = this.#store.sql<number>('SELECT n FROM conversations WHERE source = ? AND name = ?').pluck();
    const add = this.#store.sql('INSERT INTO conversations (source, name) VALUES (?, ?)');
    return known.get(source, name) ?? Number(add.run(source, name).lastInsertRowid);
  }

  add(atom: NewAtom): number {
    const { lastInsertRowid } = this.#store
      .sql(`INSERT INTO atoms (place, conversation, file, part, message, role, kind, speaker, said_at, length, inherited, domain)
        VALUES (:place, :conversation, :file, :part,
          coalesce(:message, (SELECT seq + 1 FROM sqlite_sequence WHERE name = 'atoms'), 1),
          :role, :kind, :speaker, :saidAt, :length, :inherited, :domain)`)
      .run({ ...atom, role: ROLES.indexOf(atom.role), kind: KINDS.indexOf(atom.kind) });
    const n = Number(lastInsertRowid);
    this.#store
      .sql('INSERT INTO passages (atom, id, origin, statement, ref, title, text) VALUES (?, ?, ?, ?, ?, ?, ?)')
      .run(n, newId('atm'), atom.origin, atom.statement, atom.ref, atom.title, atom.text);
    if (atom.role !== 'assistant') this.meaning.read(n);
    this.refresh(n);
    return n;
  }

  /** A new atom with other words in the place of this one. It keeps the labels, and is due to be judged again. */
  copy(n: number, passage: Pick<NewAtom, 'text' | 'statement' | 'kind' | 'length'>): number {
    const kept =
      'place, conversation, file, part, message, role, speaker, said_at, labels, judged, inherited, domain, topics, labeller, retired';
    const { lastInsertRowid } = this.#store
      .sql(`INSERT INTO atoms (${kept}, kind, length) SELECT ${kept}, ?, ? FROM atoms WHERE n = ?`)
      .run(KINDS.indexOf(passage.kind), passage.length, n);
    const copy = Number(lastInsertRowid);
    this.#store
      .sql(`INSERT INTO passages (atom, id, origin, statement, ref, title, text)
        SELECT ?, ?, origin, ?, ref, title, ? FROM passages WHERE atom = ?`)
      .run(copy, newId('atm'), passage.statement, passage.text, n);
    this.meaning.read(copy);
    this.refresh(copy);
    return copy;
  }

  /** Adds labels that no relabelling lifts. */
  tighten(n: number, labels: number): void {
    this.#store.sql('UPDATE atoms SET inherited = inherited | ? WHERE n = ?').run(labels, n);
    this.refresh(n);
  }

  remove(n: number): void {
    const conversation = this.#store.sql<number>('DELETE FROM atoms WHERE n = ? RETURNING conversation').pluck().get(n);
    this.dropIfEmpty(conversation);
    this.#store.afterCommit(() => this.columns.remove(n));
  }

  dropIfEmpty(conversation: number | undefined): void {
    this.#store
      .sql('DELETE FROM conversations WHERE n = :c AND NOT EXISTS (SELECT 1 FROM atoms WHERE conversation = :c)')
      .run({ c: conversation });
  }

  /** Brings the columns up to date with an atom's row once the transaction commits. Returns its labels in force. */
  refresh(n: number): number {
    const row = this.#store.sql<FactsRow>(`${FACTS} WHERE a.n = ?`).raw().get(n);
    if (!row) throw noSuchAtom();
    this.#store.afterCommit(() => this.#set(row));
    return row[9];
  }

  refreshAll(): void {
    this.#store.afterCommit(() => {
      for (const row of this.#store.sql<FactsRow>(`${FACTS} ORDER BY a.n`).raw().iterate()) this.#set(row);
    });
  }

  #set([
    n,
    place,
    conversation,
    message,
    role,
    kind,
    speaker,
    saidAt,
    length,
    labels,
    standing,
    worth,
  ]: FactsRow): void {
    this.columns.set({ n, place, conversation, message, role, kind, speaker, saidAt, length, labels, standing, worth });
  }
}
