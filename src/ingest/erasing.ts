import type { Standing } from '../continuity/standing.ts';
import type { Gate } from '../gate/gate.ts';
import { ERASING } from '../memory/atoms.ts';
import type { Memory } from '../memory/memory.ts';
import type { Log } from '../platform/log.ts';
import { Pace } from '../platform/pace.ts';
import type { Store, Transaction } from '../store/store.ts';
import { statementsIn } from '../text/marks.ts';
import { identifies } from '../text/word-sequences.ts';
import type { Intake } from './intake.ts';

interface Parts {
  store: Store;
  memory: Memory;
  gate: Gate;
  intake: Intake;
  standing: Standing;
  log: Log;
}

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
    const { memory, gate, intake } = this.#parts;
    const numbers = [...atoms];
    const ids = new Set(memory.atoms.idsOf(memory.atoms.present(numbers)));
    memory.transitions.retireAll(tx, numbers, ERASING);
    for (const n of numbers) intake.succession.forget(n);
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

  /** Erases the recorded and the pinned questions that hold forgotten words, or a sentence of these. Returns how many. */
  #eraseQuestions(statements: ReadonlySet<string>): number {
    const { store, memory, gate, standing } = this.#parts;
    const quotes = (text: string): boolean =>
      memory.forgotten.leftOf(text) !== text ||
      statementsIn(text).some((piece) => statements.has(piece.statement) && identifies(piece.text) !== 'never');
    const pins = standing.pins.all().filter(({ question }) => quotes(question));
    for (const { id } of pins) standing.pins.remove(id);
    return pins.length + store.write(() => gate.ledger.eraseQuestions(quotes));
  }

  /** Adds what they said to `statements`. */
  #eraseAtoms(tx: Transaction, atoms: readonly number[], statements: Set<string>): void {
    const { memory } = this.#parts;
    for (const atom of atoms.map((n) => memory.atoms.read(n))) {
      // A passage that goes for words that are kept out everywhere needs nothing more.
      if (memory.forgotten.leftOf(atom.text) !== atom.text) statements.add(atom.statement);
      else {
        memory.forgotten.within(tx, atom);
        for (const { statement } of statementsIn(atom.text)) statements.add(statement);
      }
    }
    memory.transitions.erase(tx, atoms);
  }

  /** Removes what is kept about the files of erased sources, and returns how many rows that was. */
  async #removeFiles(): Promise<number> {
    const { store, memory } = this.#parts;
    const pace = new Pace(20, 2000);
    let removed = 0;
    for (const { id } of memory.sources.all().filter((source) => memory.forgotten.hasEnded(source)))
      removed += await pace.drain((most) =>
        this.#stopped ? 0 : store.writeUnsynced(() => memory.files.removeSome(id, most)),
      );
    return removed;
  }

  async #erase(): Promise<number> {
    const { store, memory, gate } = this.#parts;
    const statements = new Set<string>();
    const pace = new Pace(4, 200);
    while (!this.#stopped) {
      const slice = memory.atoms.condemned(pace.size);
      if (slice.length === 0) break;
      await pace.run(slice.length, () => store.writeUnsynced((tx) => this.#eraseAtoms(tx, slice, statements)));
    }
    if ((await this.#removeFiles()) + statements.size === 0) return 0;
    store.write((tx) =>
      memory.places.pruneFolders(
        tx,
        gate.projects.seals().map(({ folder }) => folder),
      ),
    );
    const questions = this.#eraseQuestions(statements);
    store.flushLog();
    return questions;
  }
}
