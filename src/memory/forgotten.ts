import { format, parse } from 'node:path';
import type { Store, Transaction } from '../store/store.ts';
import { cutOut, Marks, marksOfPart, standsFor, statementsIn } from '../text/marks.ts';
import { sentencesOf } from '../text/sentences.ts';
import { digest, statementOf } from '../text/statement.ts';
import { identifies } from '../text/word-sequences.ts';
import type { Atom } from './atoms.ts';
import type { Source } from './sources.ts';

/** What was erased, as it can be recognised in a backup. */
export interface Traces {
  atomIds: string[];
  sentences?: string[];
  source?: string;
  /** Of that source. */
  conversation?: string;
  project?: string;
  questions?: boolean;
}

/** All that came from one place: a source, one of its conversations, or a project. */
export interface Origin {
  source?: string;
  conversation?: string;
  project?: string;
}

function originDigest({ source, conversation, project }: Origin): string {
  return digest('origin', source, conversation, project);
}

function folderDigest(source: string, mark: string): string {
  return digest('folder', source, mark);
}

/** The digests that erasing any of the atom's origins leaves behind. */
export function originDigestsOf({ source, conversation, project }: Atom): string[] {
  const origins = [{ source }, ...(conversation ? [{ source, conversation }] : []), ...(project ? [{ project }] : [])];
  return origins.map(originDigest);
}

/** Where a text is read, which decides whether what was erased only there applies. */
export interface Scope {
  conversation: string | null;
  source: string;
  /** The origin of the passage. */
  origin: string;
}

/** Set for a source whose documents held erased words. There a typo's fix does not bring them back. */
function editedDigest(source: string): string {
  return digest('edited', source);
}

function passageDigest(origin: string): string {
  return digest('passage', origin);
}

/** The digests that erasing an atom's conversation leaves of it, and that are the same on every machine. */
export function conversationDigestsOf({ conversation, statement, origin, sourceKind }: Atom): string[] {
  // Every README.md is a conversation of that name.
  return conversation === null || sourceKind === 'folder'
    ? []
    : [digest(conversation, statement), passageDigest(origin)];
}

/** Marks and digests of what the person erased, so that reading its source again does not bring it back. */
export class Forgotten {
  readonly #store: Store;
  /** The marks of word sequences. Digests are many, and are looked up in the store. */
  #sequences: Marks | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  /** Keeps these marks' statements out of every source. `edited` are the sources whose documents held them. */
  everywhere(tx: Transaction, marks: readonly string[], edited: readonly string[]): void {
    for (const mark of [...marks, ...edited.map(editedDigest)]) this.add(tx, mark);
  }

  /**
   * Keeps an atom out of where it was said, since the person erased the place and not the words. A document can be
   * renamed, so it is kept out of its whole folder. A source that was erased whole is kept out only under its old id,
   * so that the person can connect it afresh.
   */
  within(tx: Transaction, { text, statement, conversation, source, sourceKind, origin }: Atom): void {
    const isWholly = sourceKind !== 'import' && this.isWholly({ source });
    const telling = sentencesOf(text).filter((sentence) => identifies(sentence) !== 'never');
    // Of a bare "No." only this one message is kept out. An emptied atom has nothing left but its statement.
    const statements = telling.length > 0 || text === '' ? [statement, ...telling.map(statementOf)] : [];
    for (const each of statements) if (!isWholly) this.add(tx, digest(conversation, each));
    if (isWholly || sourceKind === 'folder')
      for (const each of [statement, ...statements]) this.add(tx, folderDigest(source, each));
    else if (statements.length === 0) this.add(tx, passageDigest(origin));
  }

  /** Keeps nothing out. It tells a restore to erase what a backup holds of this origin, be it words that have changed since. */
  wholly(tx: Transaction, origin: Origin): void {
    this.add(tx, originDigest(origin));
  }

  isWholly(origin: Origin): boolean {
    return this.has(originDigest(origin));
  }

  /** Whether a source was erased and is never read again under its id. An import can be. */
  hasEnded({ id, kind, state }: Source): boolean {
    return kind !== 'import' && state === 'removed' && this.isWholly({ source: id });
  }

  /** The text without what is forgotten in it. Without a scope, only what is kept out of every source goes. */
  leftOf(text: string, scope?: Scope): string {
    if (!this.#store.sql('SELECT 1 FROM forgotten LIMIT 1').get()) return text;
    if (scope && this.has(passageDigest(scope.origin))) return '';
    const isForgotten = (statement: string): boolean =>
      this.has(statement) ||
      (scope !== undefined &&
        (this.has(digest(scope.conversation, statement)) || this.has(folderDigest(scope.source, statement))));
    const sentences = statementsIn(text).filter((piece) => isForgotten(piece.statement) && standsFor(piece, text));
    this.#sequences ??= new Marks(
      this.#store.sql<string>("SELECT digest FROM forgotten WHERE digest GLOB '*[.:]*'").pluck().all(),
    );
    const exactly = !scope || !this.has(editedDigest(scope.source));
    return cutOut(text, [...sentences, ...this.#sequences.spansIn(text, exactly)]);
  }

  /** The same for a title or another name, which is null if nothing is left of it. */
  leftOfName(name: string | null): string | null {
    const left = name === null ? null : this.leftOf(name);
    return left === name || identifies(name as string) === 'never' ? name : left || null;
  }

  /** A note may be named after a sentence that has been erased since. */
  leftOfPath(path: string): string {
    const { dir, name, ext } = parse(path);
    const left = ext === '' ? name : this.leftOfName(name);
    return left === name ? path : format({ dir, name: left ?? 'erased', ext });
  }

  /** Format 1 kept only the digests of erased sentences. One that is read again gains the mark that finds it anywhere. */
  recognise(tx: Transaction, text: string): void {
    for (const sentence of sentencesOf(text))
      if (identifies(sentence) === 'anywhere' && this.has(statementOf(sentence)))
        for (const mark of marksOfPart(sentence)) if (!this.has(mark)) this.add(tx, mark);
  }

  /** Adds a mark or a digest as it is, such as one of another store. */
  add(tx: Transaction, mark: string): void {
    tx.sql('INSERT OR IGNORE INTO forgotten VALUES (?)').run(mark);
    if (!/[.:]/.test(mark)) return;
    this.#sequences = undefined;
    tx.afterRollback(() => {
      this.#sequences = undefined;
    });
  }

  has(mark: string): boolean {
    return this.#store.sql('SELECT 1 FROM forgotten WHERE digest = ?').get(mark) !== undefined;
  }
}
