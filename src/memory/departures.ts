import type { Kind } from '../contract/labels.ts';
import { DAY } from '../platform/clock.ts';
import type { Store, Transaction } from '../store/store.ts';
import { profileOf, sketchOf } from '../text/word-sequences.ts';
import { DEPARTED, EMPTIED, ERASING } from './atoms.ts';
import type { NewAtom } from './changes.ts';
import type { Place, Tie } from './places.ts';
import type { Source } from './sources.ts';
import type { Transitions } from './transitions.ts';

/** A passage of a document, as it has just been read. */
export interface Arrival
  extends Pick<NewAtom, 'text' | 'statement' | 'kind' | 'speaker' | 'ref' | 'title' | 'origin' | 'inherited'> {
  source: Source;
  file: number;
  conversation: string | null;
  path: string | null;
}

/** An atom of a document that has a passage's words. */
export interface Twin {
  n: number;
  origin: string;
  title: string | null;
  text: string;
  place: number;
  file: number | null;
  speaker: string | null;
  /** Its given kind. */
  kind: Kind | null;
  saidAt: number | null;
  retired: number;
}

/** How long the id of an emptied atom waits for its file, as on a branch that is seldom visited. */
const KEPT_FOR = 365 * DAY;
const TWINS = `SELECT a.n, origin, title, text, place, file, speaker, given_kind AS kind, said_at AS saidAt, retired
  FROM passages CROSS JOIN atoms a ON a.n = atom`;
/** SQLite uses the index of departed atoms only for a query that has this very condition. */
const IS_DEPARTED = `retired & ${DEPARTED | EMPTIED} = ${DEPARTED}`;

/**
 * Follows passages from one document or heading to another. An atom that leaves its document is not said. It keeps
 * its words until the pass over its folder ends, since a file that is still to be read may hold them, and is then
 * emptied.
 */
export class Departures {
  readonly #store: Store;
  readonly #transitions: Transitions;

  constructor(store: Store, transitions: Transitions) {
    this.#store = store;
    this.#transitions = transitions;
  }

  /** The atoms of documents that have this statement, or that were read from this very passage. */
  twinsOf({ statement, origin }: Pick<Arrival, 'statement' | 'origin'>): Twin[] {
    return this.#store
      .sql<Twin>(
        `${TWINS} WHERE (statement = ? OR origin = ?) AND (file NOT NULL OR retired & ${DEPARTED}) AND NOT retired & ${ERASING}`,
      )
      .all(statement, origin);
  }

  /** Whether a twin that has lost its place in this source is the passage itself, under its old file name or headings. */
  isEarlierSelf(twin: Twin, { text, speaker, kind, title, origin }: Arrival): boolean {
    if (twin.speaker !== speaker) return false;
    const isEmptied = twin.text === '';
    if (!isEmptied && (twin.text !== text || (speaker !== null && twin.kind !== (kind ?? null)))) return false;
    // A workspace's title says whether a task is active or on hold, which is a new statement.
    return kind !== 'task' || speaker === null || (isEmptied ? twin.origin === origin : twin.title === title);
  }

  /** Moves an atom to where its passage was read, with its id, date, run, corrections and all that derives from it. */
  follow(tx: Transaction, twin: Twin, arrival: Arrival, place: number): void {
    const conversation = this.#transitions.conversation(tx, arrival.source.id, arrival.conversation);
    this.#transitions.move(tx, twin.n, { ...arrival, place, conversation });
    this.bringCorrections(tx, twin, arrival, place);
  }

  /** Moves the person's rewordings of a passage to where it was read. */
  bringCorrections(tx: Transaction, twin: Twin, arrival: Arrival, place: number): number[] {
    const rewordings = tx
      .sql<Twin>(`${TWINS} WHERE origin = ? AND place = ? AND file IS NULL AND NOT retired & ${DEPARTED}`)
      .all(twin.origin, twin.place);
    for (const { n } of rewordings) this.bring(tx, n, arrival, place);
    return rewordings.map(({ n }) => n);
  }

  /** Moves one rewording. It stays out of the file, which does not hold its words. */
  bring(tx: Transaction, n: number, arrival: Arrival, place: number): void {
    const conversation = this.#transitions.conversation(tx, arrival.source.id, arrival.conversation);
    this.#transitions.move(tx, n, { ...arrival, place, conversation, file: null });
  }

  /** The person's rewordings in a document whose passages are no longer waiting to be found elsewhere. */
  correctionsIn({ source, path }: Pick<Place, 'source' | 'path'>): Twin[] {
    return this.#store
      .sql<Twin>(`${TWINS} WHERE place IN (SELECT n FROM places WHERE source = ? AND path = ?)
        AND file IS NULL AND NOT retired & ${DEPARTED | ERASING}`)
      .all(source, path);
  }

  /** The atoms of documents that the person has silenced or labelled, emptied ones too. */
  decided(): number[] {
    return this.#store
      .sql<number>(`SELECT n FROM atoms WHERE (file NOT NULL OR retired & ${DEPARTED}) AND NOT retired & ${ERASING} AND n IN (
        SELECT atom FROM rules r CROSS JOIN rule_matches ON rule = r.id WHERE r.kind = 'atom'
        UNION SELECT atom FROM corrections CROSS JOIN passages ON atom_id IN (id, lineage) WHERE labels <> 0)`)
      .pluck()
      .all();
  }

  sketchOf(n: number): string[] {
    const row = this.#store
      .sql<{ text: string; sketch: string | null }>('SELECT text, sketch FROM passages WHERE atom = ?')
      .get(n);
    return row?.sketch?.split(' ') ?? sketchOf(profileOf(row?.text ?? ''));
  }

  /** Takes out what protected this passage in a store that a restore has replaced. */
  claim(tx: Transaction, origin: string): { ties: Tie[]; contained: boolean; labels: number } | undefined {
    const row = tx
      .sql<{ ties: string; contained: number; labels: number }>('SELECT * FROM awaited WHERE origin = ?')
      .get(origin);
    if (!row) return undefined;
    tx.sql('DELETE FROM awaited WHERE origin = ?').run(origin);
    return { ties: JSON.parse(row.ties), contained: row.contained !== 0, labels: row.labels };
  }

  /** The atoms that have left their documents and still have their words: a few of one source's, or else all. */
  waiting(source: string | null, most = -1): number[] {
    return this.#store
      .sql<number>(
        `SELECT a.n FROM atoms a CROSS JOIN places p ON p.n = a.place WHERE ${IS_DEPARTED} AND source = ifnull(?, source) LIMIT ?`,
      )
      .pluck()
      .all(source, most);
  }

  /** The next few emptied atoms that have waited in vain. */
  expired(now: number, most: number): number[] {
    return this.#store
      .sql<number>('SELECT n FROM atoms WHERE emptied_at < ? LIMIT ?')
      .pluck()
      .all(now - KEPT_FOR, most);
  }
}
