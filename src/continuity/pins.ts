import { anyoneRuns, DoryError } from '../contract/errors.ts';
import type { Audience } from '../gate/audience.ts';
import { type Searching, searchInTime } from '../gate/searching.ts';
import { newId } from '../store/ids.ts';
import type { Store, Transaction } from '../store/store.ts';

export interface Pin {
  id: string;
  question: string;
  /** Whose capsule it feeds; null for everyone's. */
  assistant: string | null;
  /** Who may see its words again. */
  asker: string;
  pinnedBy: string;
  pinnedAt: number;
}

/** Each is a search at the start of every conversation. */
const MOST_PINS = 5;
const LINES_A_PIN = 2;
/** Enough to leave two that are current. */
const CANDIDATES = 8;

/** The questions whose current answers stand in a capsule. */
export class Pins {
  readonly #store: Store;
  readonly #searching: Searching;

  constructor(searching: Searching) {
    this.#store = searching.gate.store;
    this.#searching = searching;
  }

  all(): Pin[] {
    return this.#store
      .sql<Pin>(
        'SELECT id, question, assistant, asker, pinned_by AS pinnedBy, pinned_at AS pinnedAt FROM pins ORDER BY rowid',
      )
      .all();
  }

  /** What answers the questions pinned for these names, in the audience's reach: the best line of each, then the second best. */
  async answers(audience: Audience, until?: number, names: readonly string[] = audience.names): Promise<number[]> {
    const { gate } = this.#searching;
    const pins = this.all().filter(({ assistant }) => assistant === null || names.includes(assistant));
    const found = await Promise.all(
      pins.map(({ question }) =>
        searchInTime(this.#searching, audience, { question, limit: CANDIDATES, relevance: 'likely' }, until),
      ),
    );
    const isCurrent = (n: number): boolean =>
      gate.memory.supersession.successor(n, gate.atomsFor(audience)) === undefined;
    const current = found.map((atoms) => atoms.filter(isCurrent));
    return Array.from({ length: LINES_A_PIN }, (_, at) => current.flatMap((atoms) => atoms[at] ?? [])).flat();
  }

  /** Only the asker's own pin counts as a twin: another's would confirm a guess at its words. */
  add(pin: Omit<Pin, 'id'>): Pin {
    const beside = this.all().filter(({ assistant }) => assistant === pin.assistant);
    const twin = beside.find(({ question, asker }) => question === pin.question && asker === pin.asker);
    if (twin) return twin;
    if (beside.length >= MOST_PINS) {
      throw new DoryError('OPERATION_REFUSED', `A capsule takes ${MOST_PINS} pinned questions. Unpin one first.`, {
        remediation: [anyoneRuns('read', 'question', 'list')],
      });
    }
    const added = { ...pin, id: newId('qst') };
    this.#store.sql('INSERT INTO pins VALUES (:id, :question, :assistant, :asker, :pinnedBy, :pinnedAt)').run(added);
    return added;
  }

  /** Adds a pin of another store, unless it is here already. */
  restore(tx: Transaction, pin: Pin): void {
    tx.sql('INSERT OR IGNORE INTO pins VALUES (:id, :question, :assistant, :asker, :pinnedBy, :pinnedAt)').run(pin);
  }

  remove(id: string): Pin {
    const pin = this.all().find((each) => each.id === id);
    if (!pin) {
      throw new DoryError('NOT_FOUND', 'No pinned question has that id.', {
        remediation: [anyoneRuns('read', 'question', 'list')],
      });
    }
    this.#store.sql('DELETE FROM pins WHERE id = ?').run(id);
    this.#store.flushLog();
    return pin;
  }
}
