import { setImmediate } from 'node:timers/promises';
import type { Gate } from '../gate/gate.ts';
import { ERASING } from '../memory/atoms.ts';
import type { Memory } from '../memory/memory.ts';
import type { Log } from '../platform/log.ts';
import type { Store, Transaction } from '../store/store.ts';
import { marksIn, marksToKeep } from '../text/statement.ts';

interface Parts {
  store: Store;
  memory: Memory;
  gate: Gate;
  log: Log;
}

const SLICE = 50;

/** Erases in slices, so that requests are answered meanwhile, and carries on after a restart. */
export class Erasing {
  readonly #parts: Parts;
  #turn: Promise<unknown> = Promise.resolve();
  #stopped = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /**
   * Marks these atoms for `finish` to erase, and stops them being said. It erases the recorded questions that they
   * answered, and returns the atoms' ids and the number of those questions.
   */
  condemn(tx: Transaction, atoms: Iterable<number>): { atomIds: string[]; answered: number } {
    const { memory, gate } = this.#parts;
    const ids = new Set<string>();
    for (const n of atoms) {
      memory.transitions.retire(tx, n, ERASING);
      ids.add(memory.atoms.idOf(n));
    }
    const answered = gate.ledger.eraseQuestions((_text, answers) => answers.some((id) => ids.has(id)));
    return { atomIds: [...ids], answered };
  }

  /** Erases all that is condemned. Returns how many questions held the same words, as a hook's prompt does. */
  finish(): Promise<number> {
    const finished = this.#turn.then(() => this.#erase());
    this.#turn = finished.catch((error: unknown) => this.#parts.log.failure('erasing failed', error));
    return finished;
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#turn;
  }

  async #erase(): Promise<number> {
    const { store, memory, gate } = this.#parts;

    const marks = new Set<string>();
    while (!this.#stopped) {
      const slice = memory.atoms.condemned(SLICE);
      if (slice.length === 0) break;
      store.writeUnsynced((tx) => {
        for (const { source, sourceKind, conversation, text } of slice.map((n) => memory.atoms.read(n))) {
          // A passage that goes for one statement leaves its other sentences sayable.
          if (!memory.forgotten.holdsAnyOf(text))
            memory.forgotten.within(tx, conversation, text, sourceKind === 'folder' ? source : undefined);
          for (const mark of marksToKeep(text)) marks.add(mark);
        }
        memory.transitions.erase(tx, slice);
      });
      await setImmediate();
    }
    if (marks.size === 0) return 0;
    const questions = store.write(() =>
      gate.ledger.eraseQuestions((text) => marksIn(text).some((mark) => marks.has(mark))),
    );
    store.flushLog();
    return questions;
  }
}
