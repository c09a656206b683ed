import { existsSync, statSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { DoryError } from '../contract/errors.ts';
import { ROLES } from '../contract/labels.ts';
import { isRecord } from '../contract/records.ts';
import type { Gate } from '../gate/gate.ts';
import { ERASING } from '../memory/atoms.ts';
import type { Memory } from '../memory/memory.ts';
import type { Log } from '../platform/log.ts';
import { eachPaced, Pace } from '../platform/pace.ts';
import { stampOf } from '../sources/listing.ts';
import type { Store, Transaction } from '../store/store.ts';
import { NAME_COVER_VERSION } from '../text/name-forms.ts';
import { type Context, givenIn } from '../text/secrets/context.ts';
import { SCRUBBER_VERSION, scrubSecrets } from '../text/secrets/scrub.ts';
import { StoredScrubber } from '../text/secrets/stored.ts';
import { judgeStoredPrompt } from './mending/mending.ts';

interface Parts {
  store: Store;
  memory: Memory;
  gate: Gate;
  log: Log;
}

interface Row {
  n: number;
  message: number;
  role: number;
}

/** The settings that hold the versions which have seen all of this store. */
export const SCRUBBED_BY = 'scrubber';
export const COVERED_BY = 'name cover';

const IMPORTS_DUE = 'imports to read again';

const PATIENCE_MS = 20_000;

/**
 * Holds what is stored against a newer scrubber, name cover and reader of prompts. It works in slices, and whatever could say
 * memory text waits for `finish`. A version is noted last, so work that was cut short is done again.
 */
export class Upgrading {
  readonly #parts: Parts;
  #running: Promise<void> | undefined;
  #stopped = false;
  #due: boolean;

  constructor(parts: Parts) {
    this.#parts = parts;
    const { store, memory } = parts;
    this.#due =
      store.setting(SCRUBBED_BY) !== SCRUBBER_VERSION ||
      store.setting(COVERED_BY) !== NAME_COVER_VERSION ||
      store.setting(IMPORTS_DUE) !== undefined ||
      memory.sightings.quotations.isBehind ||
      memory.mends.nextToJudge() !== undefined;
  }

  get isDue(): boolean {
    return this.#due;
  }

  /** After a failure the next call tries again. */
  finish(): Promise<void> {
    this.#running ??= this.#upgrade().catch((error: unknown) => {
      this.#running = undefined;
      throw error;
    });
    return this.#running;
  }

  /** Waits for the upgrade, but tells a large store's caller to come back before it would take the daemon for stuck. */
  async finishInTime(upgrade: Promise<void>): Promise<void> {
    const late = setTimeout(PATIENCE_MS, true, { ref: false });
    if (!(await Promise.race([upgrade, late]))) return;
    throw new DoryError('DAEMON_NOT_READY', 'doryd is checking what is stored, once after an update.', {
      retry_after_ms: 5000,
    });
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#running?.catch(() => {});
  }

  async #upgrade(): Promise<void> {
    const { store, memory, gate, log } = this.#parts;
    const { quotations } = memory.sightings;
    if (quotations.isBehind)
      await store.writeEach(new Pace(20, 2000), [...quotations.catchUp()], (_tx, write) => this.#write(write));
    if (store.setting(COVERED_BY) !== NAME_COVER_VERSION) {
      await this.#inSlices(gate.rules.coverAgain());
      store.write(() => store.setSetting(COVERED_BY, NAME_COVER_VERSION));
    }
    if (store.setting(SCRUBBED_BY) !== SCRUBBER_VERSION) {
      const changed = new Map<string, string>();
      await this.#inSlices(this.#scrubAtoms(changed));
      await this.#inSlices(this.#scrubQuestions(changed));
      store.flushLog();
      store.write(() => store.setSetting(SCRUBBED_BY, SCRUBBER_VERSION));
      if (changed.size > 0) log.note('store scrubbed', { passages: changed.size });
    }
    await this.#inSlices(this.#judgePrompts());
    if (store.setting(IMPORTS_DUE)) store.write(() => this.#rewindImports());
    this.#due = false;
  }

  *#judgePrompts(): Generator<(tx: Transaction) => void> {
    for (let more = true; more; )
      yield (tx) => {
        more = judgeStoredPrompt(tx, this.#parts.memory);
      };
  }

  /**
   * An export is read again only if it is still the very file that was approved. An older one is not, since it would
   * take its atoms back from the newer one, and with them under its own settings.
   */
  #rewindImports(): void {
    const { store, memory } = this.#parts;
    for (const source of memory.imports.latest()) {
      const [file] = memory.files.of(source.id);
      if (!file || !isRecord(file.bookmark) || !('done' in file.bookmark) || source.state !== 'active') continue;
      if (existsSync(file.path) && stampOf(statSync(file.path)) === file.stamp)
        memory.files.save(source.id, { ...file, stamp: null, bookmark: { ...file.bookmark, done: 0 } });
    }
    store.dropSetting(IMPORTS_DUE);
  }

  /** Each step of `work` yields what it has to write, if anything. */
  async #inSlices(work: Iterable<((tx: Transaction) => void) | undefined>): Promise<void> {
    await eachPaced(work, (write) => this.#write(write));
  }

  #write(write: ((tx: Transaction) => void) | undefined): void {
    if (this.#stopped) throw new DoryError('DAEMON_NOT_READY', 'doryd is stopping.');
    if (write) this.#parts.store.writeUnsynced(write);
  }

  *#scrubAtoms(changed: Map<string, string>): Generator<((tx: Transaction) => void) | undefined> {
    const { store, memory } = this.#parts;
    const { atoms, derivations, transitions } = memory;
    const inOrder = store.sql<Row>(`SELECT n, message, role FROM atoms
      WHERE conversation = ? AND NOT retired & ${ERASING} ORDER BY message, part, n`);
    /** For each new atom, the marks of the credentials that the old one held. */
    const held = new Map<number, Context>();
    for (const conversation of store.sql<number>('SELECT n FROM conversations').pluck().all()) {
      const scrubber = new StoredScrubber();
      for (const { n, message, role } of inOrder.all(conversation)) {
        const atom = atoms.read(n);
        const { text, title } = scrubber.next({ ...atom, message, role: ROLES[role] ?? '' });
        if (text === atom.text && title === atom.title) yield;
        else {
          changed.set(atom.text, text);
          yield (tx) => held.set(transitions.replace(tx, n, text, title), { given: givenIn(atom.text, text) });
        }
      }
    }
    // A distilled fact and its quotation repeat their evidence without its surroundings.
    for (const n of [...derivations.evidence.keys()]) {
      const evidence = derivations.distilledFrom(n);
      if (!evidence) continue;
      const context = held.get(evidence.n);
      const { text } = atoms.read(n);
      const [fact, quote] = [
        scrubSecrets(text, context),
        changed.get(evidence.quote) ?? scrubSecrets(evidence.quote, context),
      ];
      if (quote !== evidence.quote) yield (tx) => derivations.requote(tx, n, quote);
      yield fact === text ? undefined : (tx) => transitions.replace(tx, n, fact);
    }
  }

  /** A hook keeps a prompt as its question, so a question may be the very words of an atom. */
  *#scrubQuestions(changed: Map<string, string>): Generator<((tx: Transaction) => void) | undefined> {
    const { store } = this.#parts;
    for (const [table, column] of [
      ['questions', 'text'],
      ['pins', 'question'],
    ]) {
      const page = store.sql<{ row: number; text: string }>(
        `SELECT rowid AS row, ${column} AS text FROM ${table} WHERE rowid > ? ORDER BY rowid LIMIT 200`,
      );
      for (let rows = page.all(0); rows.length > 0; rows = page.all(rows.at(-1)?.row)) {
        for (const { row, text } of rows) {
          const left = changed.get(text.trim()) ?? scrubSecrets(text);
          yield left === text
            ? undefined
            : (tx) => tx.sql(`UPDATE ${table} SET ${column} = ? WHERE rowid = ?`).run(left, row);
        }
      }
    }
  }
}
