import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { KINDS, ROLES } from '../../src/contract/labels.ts';
import { AtomColumns, READY } from '../../src/memory/atom-columns.ts';
import { AtomSet } from '../../src/memory/atom-set.ts';
import { Mentions } from '../../src/memory/mentions.ts';
import { Supersession } from '../../src/memory/supersession.ts';
import { VectorIndex } from '../../src/memory/vector-index.ts';
import { EMBEDDING_MODEL } from '../../src/models/catalogue.ts';
import { RecallIndex } from '../../src/recall/recall-index.ts';
import { Store } from '../../src/store/store.ts';
import { findingOf } from '../../src/text/kinds/bearing.ts';
import { kindOddsOf } from '../../src/text/kinds/by-words.ts';
import { indexTerms } from '../../src/text/terms.ts';

export const NOW = Date.parse('2026-03-11T12:00:00Z');
export const NO_MODELS = { embedQuestion: async () => null, rerank: async () => null };

/** A real store and index, filled without the daemon. */
export class Memory {
  texts = new Map();
  #hidden = new Set();
  #numbers = new Map();

  constructor(folder, lanes = NO_MODELS) {
    this.store = new Store(join(folder, `${randomUUID()}.db`), Buffer.alloc(32, 7));
    // The index reads passages alone, so their atoms' rows are left out.
    this.store.sql('PRAGMA foreign_keys = OFF').run();
    this.columns = new AtomColumns();
    const vectors = new VectorIndex(this.store, EMBEDDING_MODEL.version, EMBEDDING_MODEL.dimensions);
    this.supersession = new Supersession({
      columns: this.columns,
      vectors,
      read: (n) => ({ text: this.texts.get(n), title: null }),
      evidenceOf: () => undefined,
      areApart: () => false,
    });
    const searched = { atoms: this, vectors, supersession: this.supersession, mentions: new Mentions(this.store) };
    this.index = new RecallIndex(this.store, searched, lanes);
  }

  /** Without a `conversation` or a `message`, an atom has one of its own. */
  add({ text, conversation, message, role = 'person', speaker = null, at, place = 1, vector, hidden = false }) {
    const n = this.columns.end;
    const terms = indexTerms(text);
    const saidAt = at === undefined ? null : new Date(at).getTime();
    this.store.writeUnsynced((tx) => {
      this.store
        .sql("INSERT INTO passages (atom, id, origin, statement, text) VALUES (?, ?, '', '', ?)")
        .run(n, randomUUID(), text);
      this.index.added(tx, n, terms);
      if (vector) this.index.vectors.add(tx, n, vector);
    });
    const { kind, bearing } = findingOf({ text, role, form: 'words', isTold: false }, () => kindOddsOf(text));
    this.columns.set({
      n,
      kind: KINDS.indexOf(kind),
      bearing,
      place,
      conversation: this.#number('conversation', conversation, n),
      message: this.#number('message', message, n),
      role: ROLES.indexOf(role),
      speaker,
      saidAt,
      length: terms.length,
      labels: 0,
      state: READY,
    });
    this.texts.set(n, text);
    if (hidden) this.hide(n);
    return n;
  }

  hide(n) {
    this.#hidden.add(n);
  }

  reach() {
    const reach = new AtomSet(this.columns.end);
    for (const n of this.texts.keys()) if (!this.#hidden.has(n)) reach.add(n);
    return reach;
  }

  search(question, query = {}) {
    const defaults = { effort: 'medium', now: NOW, limit: 10, relevance: 'any', inProject: () => false };
    return this.index.search({ question, ...defaults, ...query }, () => this.reach());
  }

  async ask(question, query) {
    return (await this.search(question, query)).atoms.map((n) => this.texts.get(n));
  }

  #number(kind, name, n) {
    if (name === undefined) return n;
    if (!this.#numbers.has(`${kind} ${name}`)) this.#numbers.set(`${kind} ${name}`, n);
    return this.#numbers.get(`${kind} ${name}`);
  }
}
