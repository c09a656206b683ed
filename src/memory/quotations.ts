import { ROLES } from '../contract/labels.ts';
import { CONNECTABLE } from '../contract/source-kinds.ts';
import { isWithin } from '../platform/paths.ts';
import type { Store, Transaction } from '../store/store.ts';
import { everyPhrase, samplePhrases } from '../text/phrases.ts';
import type { Follower } from './changes.ts';
import { type Folders, isSameRepository, type Location } from './folders.ts';

/** Open words that this many projects share are boilerplate, such as a licence or a generated README. */
const BOILERPLATE = 3;
const BACKLOG = 'phrases to index';

interface Holder {
  path: string;
  project: string | null;
  folder: string;
  /** It is contained, or no longer said. */
  withheld: number;
}

/** Told that a transcript's assistant was shown a document's words, after the atom with that number. */
export type Quoted = (tx: Transaction, file: number, path: string, after: number) => void;

const DOCUMENTS = `atoms a CROSS JOIN places p ON p.n = a.place CROSS JOIN sources s ON s.id = p.source AND s.kind = 'folder'`;

/**
 * Finds the documents that a tool's output or a reply quotes. The phrases of both sides are kept, as hashes, since
 * either may be read first.
 */
export class Quotations implements Follower {
  readonly #store: Store;
  readonly #folders: Folders;
  readonly #quoted: Quoted;

  constructor(store: Store, folders: Folders, quoted: Quoted) {
    this.#store = store;
    this.#folders = folders;
    this.#quoted = quoted;
  }

  /** Keeps what a transcript's assistant was shown, and returns the paths of the documents that it newly quotes. */
  note(tx: Transaction, file: number, phrases: readonly number[], folder: string | null, after?: number): string[] {
    if (phrases.length === 0) return [];
    const fresh = tx
      .sql<number>(`INSERT OR IGNORE INTO shown_phrases
        SELECT value, ?, coalesce(?, (SELECT max(n) FROM atoms), 0) FROM json_each(?) ORDER BY value RETURNING phrase`)
      .pluck()
      .all(file, after ?? null, JSON.stringify(phrases));
    return this.documentsWith(fresh, folder);
  }

  /** The paths of the documents that these phrases come from, for a conversation that is held in this folder. */
  documentsWith(phrases: readonly number[], folder: string | null): string[] {
    const known = this.#store
      .sql<number>('SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM document_phrases WHERE phrase = value)')
      .pluck()
      .all(JSON.stringify(phrases));
    return [...new Set(known.flatMap((phrase) => this.#sourcesOf(phrase, folder)))];
  }

  added(tx: Transaction, n: number): void {
    const phrases = this.#phrasesOf(tx, n);
    if (!phrases) return;
    tx.sql('INSERT OR IGNORE INTO document_phrases SELECT value, ? FROM json_each(?)').run(n, phrases);
    const shown = tx.sql<{
      phrase: number;
      file: number;
      after: number;
      folder: string | null;
    }>(`SELECT phrase, file, after,
        (SELECT path FROM atoms a CROSS JOIN places p ON p.n = a.place WHERE a.file = s.file AND a.n > s.after) AS folder
      FROM shown_phrases s WHERE phrase IN (SELECT value FROM json_each(?))`);
    for (const { phrase, file, after, folder } of shown.all(phrases))
      for (const path of this.#sourcesOf(phrase, folder)) this.#quoted(tx, file, path, after);
  }

  moved(tx: Transaction, n: number): void {
    this.added(tx, n);
  }

  erased(tx: Transaction, n: number): void {
    const phrases = this.#phrasesOf(tx, n);
    if (phrases)
      tx.sql('DELETE FROM document_phrases WHERE atom = ? AND phrase IN (SELECT value FROM json_each(?))').run(
        n,
        phrases,
      );
  }

  /** Whether the store is from before phrases were kept. Nothing may be said until `catchUp` is through. */
  get isBehind(): boolean {
    return this.#store.setting(BACKLOG) !== undefined;
  }

  /** Takes in the replies and documents of such a store, and yields what is to be written. */
  *catchUp(): Generator<(tx: Transaction) => void> {
    const store = this.#store;
    const replies = store.sql<{ n: number; file: number }>(`SELECT a.n, file FROM atoms a
      CROSS JOIN places p ON p.n = place CROSS JOIN sources s ON s.id = p.source
      WHERE role = ? AND file IN (SELECT n FROM files) AND s.kind IN (SELECT value FROM json_each(?)) ORDER BY a.n`);
    const text = store.sql<string>('SELECT text FROM passages WHERE atom = ?').pluck();
    for (const { n, file } of replies.all(ROLES.indexOf('assistant'), JSON.stringify(CONNECTABLE)))
      yield (tx) => this.note(tx, file, samplePhrases(text.get(n) ?? ''), null, n - 1);
    for (const n of store.sql<number>(`SELECT a.n FROM ${DOCUMENTS}`).pluck().all()) yield (tx) => this.added(tx, n);
    yield () => store.dropSetting(BACKLOG);
  }

  /** A document's phrases as JSON, and nothing for any other atom. */
  #phrasesOf(tx: Transaction, n: number): string | undefined {
    const text = tx
      .sql<string>(`SELECT text FROM ${DOCUMENTS} CROSS JOIN passages ON atom = a.n WHERE a.n = ?`)
      .pluck()
      .get(n);
    return text && JSON.stringify(everyPhrase(text));
  }

  /** Words that several documents hold are taken to come from the least protected, and from the nearest of those. */
  #sourcesOf(phrase: number, folder: string | null): string[] {
    const holders = this.#store
      .sql<Holder>(`SELECT DISTINCT p.path, p.project, p.folder,
        p.contained OR s.contained OR a.retired OR s.state IN ('removed', 'disabled') AS withheld
        FROM document_phrases d CROSS JOIN ${DOCUMENTS} WHERE phrase = ? AND a.n = d.atom`)
      .all(phrase);
    const open = holders.filter(({ withheld }) => !withheld);
    const own = open.filter(({ project }) => folder && project && isWithin(folder, project));
    if (own.length === 0 && this.#countProjects(open) >= BOILERPLATE) return [];
    return ([own, open].find((some) => some.length > 0) ?? holders).map(({ path }) => path);
  }

  /** The clones of one repository count once. */
  #countProjects(holders: readonly Holder[]): number {
    const distinct: Location[] = [];
    for (const holder of holders) {
      const location = { ...holder, folders: this.#folders.around(holder.folder) };
      if (distinct.length < BOILERPLATE && !distinct.some((known) => isSameRepository(known, location)))
        distinct.push(location);
    }
    return distinct.length;
  }
}
