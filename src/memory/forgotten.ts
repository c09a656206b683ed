import type { Store } from '../store/store.ts';
import { digest, marksToKeep, sentencesOf, statementOf } from './statement.ts';

/** Digests of what the person erased, so that reading its source again does not bring it back. */
export class Forgotten {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** Keeps the statement out of every source. */
  everywhere(text: string): void {
    for (const mark of marksToKeep(text)) this.#add(mark);
  }

  /** Keeps it out of this conversation or document only: the person erased where it was said, not what. */
  within(conversation: string | null, text: string): void {
    for (const mark of marksToKeep(text)) this.#add(digest(conversation, mark));
  }

  /** The text without its forgotten sentences. */
  leftOf(conversation: string | null, text: string): string {
    if (!this.#store.sql('SELECT 1 FROM forgotten LIMIT 1').get()) return text;
    const known = this.#store.sql('SELECT 1 FROM forgotten WHERE digest IN (?, ?)');
    const kept = (words: string): boolean => {
      const mark = statementOf(words);
      return !known.get(mark, digest(conversation, mark));
    };
    return kept(text) ? sentencesOf(text).filter(kept).join('').trim() : '';
  }

  #add(mark: string): void {
    this.#store.sql('INSERT OR IGNORE INTO forgotten VALUES (?)').run(mark);
  }
}
