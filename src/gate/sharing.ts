import type { Sharing } from '../contract/answers/fields.ts';
import { CATALOGUE, CLI, isKnownAssistant } from '../contract/assistants.ts';
import type { Store } from '../store/store.ts';

/** Whether `wider` lets through any domain or topic that `narrower` does not. */
export function hearsMore(wider: Sharing, narrower: Sharing): boolean {
  return (
    wider.sharing.some((domain) => !narrower.sharing.includes(domain)) ||
    wider.topics.some((topic) => !narrower.topics.includes(topic))
  );
}

/** Each assistant's switches. */
export class Permissions {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  of(assistant: string): Sharing {
    const row = this.#store
      .sql<{ domains: string; topics: string }>('SELECT domains, topics FROM sharing WHERE assistant = ?')
      .get(assistant);
    if (row) return { assistant, sharing: JSON.parse(row.domains), topics: JSON.parse(row.topics) };
    return { assistant, sharing: assistant === CLI || isKnownAssistant(assistant) ? ['work'] : [], topics: [] };
  }

  /** The assistants whose switches have ever been set. */
  named(): string[] {
    return this.#store.sql<string>('SELECT assistant FROM sharing ORDER BY assistant').pluck().all();
  }

  all(): Sharing[] {
    return [...new Set([CLI, ...CATALOGUE, ...this.named()])].map((assistant) => this.of(assistant));
  }

  set({ assistant, sharing, topics }: Sharing): void {
    this.#store
      .sql('INSERT OR REPLACE INTO sharing VALUES (?, ?, ?)')
      .run(assistant, JSON.stringify(sharing), JSON.stringify(topics));
  }
}
