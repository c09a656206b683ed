import { setImmediate } from 'node:timers/promises';
import type { Core } from '../daemon/services.ts';
import { marksIn, marksToKeep } from '../text/statement.ts';
import type { Intake } from './intake.ts';

/** `atoms.retired` of an atom that the person has had erased. */
export const ERASING = 2;
const SLICE = 50;

/** Erases in slices, so that requests are answered meanwhile, and carries on after a restart. */
export class Erasing {
  readonly #core: Core;
  readonly #intake: Intake;
  #turn: Promise<unknown> = Promise.resolve();
  #stopped = false;

  constructor(core: Core, intake: Intake) {
    this.#core = core;
    this.#intake = intake;
  }

  /** From this moment they are not said, and will be erased. Gives their ids, and how many questions they had answered. */
  condemn(atoms: Iterable<number>): { atomIds: string[]; answered: number } {
    const { store, memory, gate } = this.#core;
    return store.write(() => {
      const ids = new Set<string>();
      for (const n of atoms) {
        store.sql(`UPDATE atoms SET retired = ${ERASING} WHERE n = ?`).run(n);
        memory.atoms.refresh(n);
        ids.add(store.sql<string>('SELECT id FROM passages WHERE atom = ?').pluck().get(n) as string);
      }
      const answered = gate.ledger.eraseQuestions((_text, answers) => answers.some((id) => ids.has(id)));
      return { atomIds: [...ids], answered };
    });
  }

  /** Erases all that is condemned. Returns how many questions held the same words, as a hook's prompt does. */
  finish(): Promise<number> {
    const finished = this.#turn.then(() => this.#erase());
    this.#turn = finished.catch((error: unknown) => this.#core.log.failure('erasing failed', error));
    return finished;
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#turn;
  }

  async #erase(): Promise<number> {
    const { store, memory, gate } = this.#core;
    const condemned = store.sql<number>(`SELECT n FROM atoms WHERE retired = ${ERASING} LIMIT ${SLICE}`).pluck();
    const marks = new Set<string>();
    while (!this.#stopped) {
      const slice = condemned.all();
      if (slice.length === 0) break;
      store.writeUnsynced(() => {
        for (const { source, sourceKind, conversation, text } of slice.map((n) => memory.atoms.read(n))) {
          // A passage that goes for one statement leaves its other sentences sayable.
          if (!memory.forgotten.holdsAnyOf(text))
            memory.forgotten.within(conversation, text, sourceKind === 'folder' ? source : undefined);
          for (const mark of marksToKeep(text)) marks.add(mark);
        }
        this.#intake.erase(slice);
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
