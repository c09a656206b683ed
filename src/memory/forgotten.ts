import type { Store, Transaction } from '../store/store.ts';
import { sentencesOf } from '../text/sentences.ts';
import { digest, marksIn, marksToKeep, statementOf } from '../text/statement.ts';
import type { Atom } from './atoms.ts';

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

/** The digests that erasing any of its sentences leaves behind. */
export function wordDigestsOf({ conversation, text }: Atom): string[] {
  return marksIn(text).flatMap((mark) => [mark, digest(conversation, mark)]);
}

/** Digests of what the person erased, so that reading its source again does not bring it back. */
export class Forgotten {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** Keeps the statement out of every source. */
  everywhere(tx: Transaction, text: string): void {
    for (const mark of marksToKeep(text)) this.add(tx, mark);
  }

  /**
   * Keeps it out of this conversation only: the person erased where it was said, not what. A document can be renamed,
   * so its words are kept out of the whole source, whose id is `folder`.
   */
  within(tx: Transaction, conversation: string | null, text: string, folder?: string): void {
    for (const mark of marksToKeep(text)) {
      this.add(tx, digest(conversation, mark));
      if (folder) this.add(tx, folderDigest(folder, mark));
    }
  }

  /** Whether a statement in the text is kept out of every source. */
  holdsAnyOf(text: string): boolean {
    return marksIn(text).some((mark) => this.#store.sql('SELECT 1 FROM forgotten WHERE digest = ?').get(mark));
  }

  /** Keeps nothing out. It tells a restore to erase what a backup holds of this origin, be it words that have changed since. */
  wholly(tx: Transaction, origin: Origin): void {
    this.add(tx, originDigest(origin));
  }

  /** The text without its forgotten sentences. Give the source when the text is on its way in. */
  leftOf(conversation: string | null, text: string, source = ''): string {
    if (!this.#store.sql('SELECT 1 FROM forgotten LIMIT 1').get()) return text;
    const known = this.#store.sql('SELECT 1 FROM forgotten WHERE digest IN (?, ?, ?)');
    const kept = (words: string): boolean => {
      const mark = statementOf(words);
      return !known.get(mark, digest(conversation, mark), folderDigest(source, mark));
    };
    return kept(text) ? sentencesOf(text).filter(kept).join('').trim() : '';
  }

  /** Adds a digest as it is, such as one of another store. */
  add(tx: Transaction, mark: string): void {
    tx.sql('INSERT OR IGNORE INTO forgotten VALUES (?)').run(mark);
  }
}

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
