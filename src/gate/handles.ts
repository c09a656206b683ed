import { createHmac } from 'node:crypto';
import { spell } from '../store/ids.ts';
import type { Store } from '../store/store.ts';

/** The short names of served lines. Each assistant has its own, so one cannot use another's. */
export class Handles {
  readonly #store: Store;
  readonly #key: Buffer;

  constructor(store: Store) {
    this.#store = store;
    this.#key = store.subkey('handles');
  }

  /** The same every time that this assistant is served this atom. */
  issue(assistant: string, atomId: string): string {
    for (let attempt = 0; ; attempt++) {
      const mac = createHmac('sha256', this.#key).update(`${assistant} ${atomId} ${attempt}`).digest();
      const handle = `#${spell(mac.subarray(0, 6))}`;
      const holder = this.atomId(assistant, handle);
      if (holder === undefined) this.#store.sql('INSERT INTO handles VALUES (?, ?, ?)').run(assistant, handle, atomId);
      if (holder === undefined || holder === atomId) return handle;
    }
  }

  atomId(assistant: string, handle: string): string | undefined {
    return this.#store
      .sql<string>('SELECT atom_id FROM handles WHERE assistant = ? AND handle = ?')
      .pluck()
      .get(assistant, handle);
  }
}
