import { anyoneRuns, DoryError } from '../contract/errors.ts';
import { type Domain, KINDS, type Kind, ROLES, type Role } from '../contract/labels.ts';
import type { SourceKind } from '../contract/source-kinds.ts';
import type { Clock } from '../platform/clock.ts';
import { giveWay } from '../platform/pace.ts';
import type { Store, Transaction } from '../store/store.ts';
import { GIVEN } from '../text/kinds/bearing.ts';
import { ALL_TOPICS, CONFIDENTIAL, CONTAINED, PERSONAL } from '../text/labels/bits.ts';
import type { Marks, Span } from '../text/marks.ts';
import { ABSENT, AtomColumns, READY, RETIRED, UNLABELLED } from './atom-columns.ts';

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
  /** The id under which its corrections are kept: that of its first wording. */
  lineage: string;
  origin: string;
  statement: string;
  source: string;
  sourceKind: SourceKind;
  labeller: string | null;
}

// Why an atom is no longer said, as the bits of `atoms.retired`. Taking one cause away leaves the others in force.
/** The person severed or corrected it, or it is a note whose evidence is gone. */
export const SEVERED = 1;
/** The person had it erased, and the erasing has yet to reach it. */
export const ERASING = 2;
/** The run that added it was reverted. */
export const REVERTED = 4;
/** It left its document, and may yet turn up in another. */
export const DEPARTED = 8;
/** It turned up in none, so its words are erased. Its id and what was decided about it wait for its file to return. */
export const EMPTIED = 16;
export type Retirement = typeof SEVERED | typeof ERASING | typeof REVERTED | typeof DEPARTED;

/** The person's word on an atom, which overrides what Dory found. */
export interface Overrides {
  domain: Domain | null;
  topics: number | null;
  /** That label's bit, or 0. */
  confidential: number | null;
  /** It may also be the word of whoever told it. */
  kind: Kind | null;
  severed: boolean;
}

/** What tells whether a passage that is read again is one that is held already. */
export interface HeldAtom {
  n: number;
  file: number | null;
  role: number;
  ref: string | null;
  origin: string;
  statement: string;
}

/** The labels in force: the person's word on the atom, then what it inherited, its source's domain, the labeller. */
const LABELS = `coalesce(a.topics, (a.labels | a.inherited) & ${ALL_TOPICS}) | (a.inherited & ${CONTAINED})
  | coalesce(a.confidential, (a.labels | a.inherited) & ${CONFIDENTIAL})
  | coalesce(a.domain = 'personal', (a.inherited | coalesce(s.domain = 'personal', a.labels)) & ${PERSONAL})`;
const STATE = `CASE WHEN a.retired & ${EMPTIED} THEN ${ABSENT} WHEN a.retired THEN ${RETIRED} WHEN a.labeller IS NULL THEN ${UNLABELLED} ELSE ${READY} END`;

const JOINED = 'atoms a CROSS JOIN places p ON p.n = a.place CROSS JOIN sources s ON s.id = p.source';
const FACT_COLUMNS = [
  ...['a.n', 'a.place', 'a.conversation', 'a.message', 'a.role', 'a.kind', 'a.speaker', 'a.said_at', 'a.length'],
  ...[LABELS, STATE, 'a.bearing', 'a.form', 'a.given_kind', 'a.review'],
];
const FACTS = `SELECT ${FACT_COLUMNS.join()} FROM ${JOINED}`;
/** A column as JSON crosses into JavaScript several times faster than its values do one by one. */
const FACTS_BY_COLUMN = `SELECT ${FACT_COLUMNS.map((column) => `json_group_array(${column})`).join()} FROM ${JOINED}`;
const LOADED_AT_ONCE = 2000;
const TEXTS = `SELECT a.n, t.id, ifnull(t.lineage, t.id) AS lineage, t.origin, t.text, t.statement, a.speaker, t.title, t.ref, c.name AS conversation, p.project,
  p.source, s.kind AS sourceKind, a.labeller
  FROM ${JOINED} CROSS JOIN passages t ON t.atom = a.n CROSS JOIN conversations c ON c.n = a.conversation`;

const HELD = 'SELECT n, file, role, ref, origin, statement FROM atoms CROSS JOIN passages ON atom = n';

const PAGE = 200;

type FactsRow = [
  n: number,
  place: number,
  conversation: number,
  message: number,
  role: number,
  kind: number,
  speaker: string | null,
  saidAt: number | null,
  length: number,
  labels: number,
  state: number,
  bearing: number,
  form: number,
  givenKind: Kind | null,
  review: number,
];

function listsIn<Value = number>(row: string[] = []): Value[][] {
  return row.map((list) => JSON.parse(list) as Value[]);
}

export function noSuchAtom(): DoryError {
  return new DoryError('NOT_FOUND', 'No atom has that id. An id begins with atm_; a handle is for `dory_open`.', {
    remediation: [anyoneRuns('read', 'brain', 'list')],
  });
}

/** Reads the atoms in the store, and keeps their facts in memory. `Transitions` changes them. */
export class Atoms {
  readonly columns: AtomColumns;

  readonly #store: Store;

  constructor(store: Store, clock: Clock) {
    this.columns = new AtomColumns(clock);
    this.#store = store;
    this.#load();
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
      for (const atom of atoms) if (atom.text !== '' && test(atom)) found.push(atom.n);
      if (atoms.length < PAGE) return found.filter((n) => this.columns.state[n] !== ABSENT);
      await giveWay();
    }
  }

  /**
   * The atoms in whose text or title the marks find something, each with the spans in its text. A sentence that was
   * cut between two passages of a message is found in both.
   */
  async holding(marks: Marks, exactly: boolean): Promise<Map<number, Span[]>> {
    const found = new Map<number, Span[]>();
    const note = (n: number, spans: Span[]): unknown => found.set(n, [...(found.get(n) ?? []), ...spans]);
    let last: Atom | undefined;
    await this.scan((atom) => {
      const { n, text, title } = atom;
      const spans = marks.spansIn(text, exactly);
      if (spans.length > 0 || (title !== null && marks.spansIn(title, exactly).length > 0)) note(n, spans);
      const { message } = this.columns;
      if (last && message[last.n] === message[n] && !/[.!?。！？]$/.test(last.text)) {
        const seam = last.text.length;
        for (const { start, end } of marks
          .spansIn(`${last.text} ${text}`, exactly)
          .filter((span) => span.start < seam && span.end > seam + 1)) {
          note(last.n, [{ start, end: seam }]);
          note(n, [{ start: 0, end: end - seam - 1 }]);
        }
      }
      last = atom;
      return false;
    });
    return new Map([...found].filter(([n]) => this.columns.state[n] !== ABSENT));
  }

  numberOf(id: string): number | undefined {
    return this.#store.sql<number>("SELECT atom FROM passages WHERE id = ? AND text <> ''").pluck().get(id);
  }

  /** Whether the id is taken, be it by an atom that has been emptied. */
  hasId(id: string): boolean {
    return this.#store.sql('SELECT 1 FROM passages WHERE id = ?').get(id) !== undefined;
  }

  /** Every wording of a passage that was edited or cut, emptied ones too, the latest first. */
  ofLineage(lineage: string): number[] {
    return this.#store
      .sql<number>(
        'SELECT atom FROM passages WHERE (id = :lineage AND lineage IS NULL) OR lineage = :lineage ORDER BY atom DESC',
      )
      .pluck()
      .all({ lineage });
  }

  /** The atom with this id or, if its words have changed since, the one that took its place. */
  latestWithId(id: string): Atom {
    const lineage = this.#store.sql<string | null>('SELECT lineage FROM passages WHERE id = ?').pluck().get(id) ?? id;
    return this.read(this.numberOf(id) ?? this.ofLineage(lineage).find((n) => !this.isRetiredFor(n, EMPTIED)) ?? 0);
  }

  idOf(n: number): string {
    return this.#store.sql<string>('SELECT id FROM passages WHERE atom = ?').pluck().get(n) as string;
  }

  idsOf(atoms: readonly number[]): string[] {
    const ids = this.#store.sql<string>('SELECT t.id FROM json_each(?) j CROSS JOIN passages t ON t.atom = j.value');
    return ids.pluck().all(JSON.stringify(atoms));
  }

  withId(id: string): Atom {
    return this.read(this.numberOf(id) ?? 0);
  }

  /** SQLite would read a whole index to count them, so this counts the columns. */
  get count(): number {
    const { state, end } = this.columns;
    let atoms = 0;
    for (let n = 1; n < end; n++) if (state[n] !== ABSENT) atoms++;
    return atoms;
  }

  countIn(source: string): number {
    const { state, place, end } = this.columns;
    const own = new Set(this.#store.sql<number>('SELECT n FROM places WHERE source = ?').pluck().all(source));
    let atoms = 0;
    for (let n = 1; n < end; n++) if (state[n] !== ABSENT && own.has(place[n] as number)) atoms++;
    return atoms;
  }

  /** Emptied ones too. */
  all(): number[] {
    return this.#store.sql<number>('SELECT n FROM atoms ORDER BY n').pluck().all();
  }

  /** The atoms of these places, emptied ones too. */
  inPlaces(places: readonly number[]): number[] {
    return this.#store
      .sql<number>('SELECT n FROM atoms WHERE place IN (SELECT value FROM json_each(?)) ORDER BY n')
      .pluck()
      .all(JSON.stringify(places));
  }

  /** Those of these atoms that still have their words. */
  present(atoms: Iterable<number>): number[] {
    return [...atoms].filter((n) => this.columns.state[n] !== ABSENT);
  }

  inFile(file: number): HeldAtom[] {
    return this.#store.sql<HeldAtom>(`${HELD} WHERE file = ?`).all(file);
  }

  inConversation(source: string, name: string | null): HeldAtom[] {
    return this.#store
      .sql<HeldAtom>(`${HELD} WHERE conversation = (SELECT n FROM conversations WHERE source = ? AND name = ?)`)
      .all(source, name);
  }

  /** The numbers of the conversations with this name, of which each source may have one. */
  conversationsNamed(name: string): number[] {
    return this.#store.sql<number>('SELECT n FROM conversations WHERE name = ?').pluck().all(name);
  }

  /** Null for a message that stands alone. */
  nameOfConversation(conversation: number): string | null {
    return (
      this.#store.sql<string | null>('SELECT name FROM conversations WHERE n = ?').pluck().get(conversation) ?? null
    );
  }

  /** The atoms of every conversation that has this name, or of the one in `source`. */
  inConversationsNamed(name: string, source: string | null): { n: number; source: string }[] {
    return this.#store
      .sql<{ n: number; source: string }>(`SELECT atoms.n, source FROM conversations CROSS JOIN atoms
        ON conversation = conversations.n WHERE name = ? AND source = coalesce(?, source)`)
      .all(name, source);
  }

  /** The labels that an atom has from the person or from its setting, and not from the labeller. */
  givenLabels(n: number): number {
    return (
      this.#store
        .sql<number>('SELECT inherited | ifnull(topics, 0) | ifnull(confidential, 0) FROM atoms WHERE n = ?')
        .pluck()
        .get(n) ?? 0
    );
  }

  /** Whether the source has this passage in its place. One that left its document does not count, and is matched again. */
  isKnown(source: string, origin: string): boolean {
    const held = this.#store.sql<number>(`SELECT a.retired FROM passages t CROSS JOIN atoms a ON a.n = t.atom
      CROSS JOIN places p ON p.n = a.place WHERE t.origin = ? AND p.source = ?`);
    const found = held.pluck().all(origin, source);
    return found.length > 0 && !found.some((retired) => retired & DEPARTED);
  }

  /** The atoms that were read from this passage and have not this role. A correction's words were not read. */
  withOtherRole(source: string, origin: string, role: Role): number[] {
    return this.#store
      .sql<number>(`SELECT a.n FROM passages t CROSS JOIN atoms a ON a.n = t.atom CROSS JOIN places p ON p.n = a.place
        WHERE t.origin = ? AND p.source = ? AND file NOT NULL AND role <> ?`)
      .pluck()
      .all(origin, source, ROLES.indexOf(role));
  }

  overridesOf(n: number): Overrides {
    const row = this.#store
      .sql<Overrides>('SELECT domain, topics, confidential, given_kind AS kind FROM atoms WHERE n = ?')
      .get(n);
    if (!row) throw noSuchAtom();
    return { ...row, severed: this.isRetiredFor(n, SEVERED) };
  }

  isRetiredFor(n: number, cause: Retirement | typeof EMPTIED): boolean {
    return this.#store.sql('SELECT 1 FROM atoms WHERE n = ? AND retired & ?').get(n, cause) !== undefined;
  }

  countCondemned(): number {
    return this.#store.sql<number>(`SELECT count(*) FROM atoms WHERE retired & ${ERASING}`).pluck().get() ?? 0;
  }

  /** The next few that wait to be erased. */
  condemned(most: number): number[] {
    return this.#store.sql<number>(`SELECT n FROM atoms WHERE retired & ${ERASING} LIMIT ?`).pluck().all(most);
  }

  /** Brings the columns up to date with an atom's row once the transaction commits. Returns its labels in force. */
  refresh(tx: Transaction, n: number): number {
    const row = tx.sql<FactsRow>(`${FACTS} WHERE a.n = ?`).raw().get(n);
    if (!row) throw noSuchAtom();
    tx.afterCommit(() => this.#set(row));
    return row[9];
  }

  /** The same for the states of many atoms. */
  refreshStates(tx: Transaction, chosen: readonly number[]): void {
    const changed = tx.sql<string[]>(`SELECT json_group_array(a.n), json_group_array(${STATE})
      FROM json_each(?) j CROSS JOIN atoms a ON a.n = j.value`);
    const [atoms = [], states = []] = listsIn(changed.raw().get(JSON.stringify(chosen)));
    tx.afterCommit(() => this.columns.setStates(atoms, states));
  }

  /** The same for the labels of a source's atoms, once its domain has changed. */
  refreshLabels(tx: Transaction, source: string): void {
    const changed = tx.sql<string[]>(
      `SELECT json_group_array(a.n), json_group_array(${LABELS}) FROM ${JOINED} WHERE s.id = ?`,
    );
    const [atoms = [], labels = []] = listsIn(changed.raw().get(source));
    tx.afterCommit(() => this.columns.relabel(atoms, labels));
  }

  #load(): void {
    const last = this.#store.sql<number>('SELECT max(n) FROM atoms').pluck().get() ?? 0;
    const page = this.#store.sql<string[]>(`${FACTS_BY_COLUMN} WHERE a.n > ? AND a.n <= ?`).raw();
    for (let after = 0; after < last; after += LOADED_AT_ONCE) {
      const lists = listsIn<unknown>(page.get(after, after + LOADED_AT_ONCE));
      for (let at = 0; at < (lists[0]?.length ?? 0); at++) this.#set(lists.map((list) => list[at]) as FactsRow);
    }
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
    state,
    bearing,
    form,
    givenKind,
    review,
  ]: FactsRow): void {
    this.columns.set({
      n,
      place,
      conversation,
      message,
      role,
      kind: givenKind ? KINDS.indexOf(givenKind) : kind,
      speaker,
      saidAt,
      length,
      labels,
      state,
      bearing: bearing | (givenKind ? GIVEN : 0),
      form,
      review,
    });
  }
}
