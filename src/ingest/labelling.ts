import { setTimeout as rest, setImmediate } from 'node:timers/promises';
import type { Gate } from '../gate/gate.ts';
import type { Follower } from '../memory/changes.ts';
import type { DueAtom } from '../memory/label-queue.ts';
import type { Memory } from '../memory/memory.ts';
import { EMBEDDING_MODEL } from '../models/catalogue.ts';
import type { Embedding } from '../models/embedder.ts';
import type { Models } from '../models/models.ts';
import type { Changes } from '../platform/changes.ts';
import type { Log } from '../platform/log.ts';
import { afterAnswers, Pace } from '../platform/pace.ts';
import type { RecallIndex } from '../recall/recall-index.ts';
import type { Store, Transaction } from '../store/store.ts';
import { labellerVersion } from '../text/labels/labeller.ts';
import type { Backfill } from './backfill.ts';
import { Judge, passagesAfter } from './judging.ts';

interface Parts {
  store: Store;
  memory: Memory;
  gate: Gate;
  index: RecallIndex;
  models: Models;
  log: Log;
  progress: Changes;
  backfill: Backfill;
}

/** Atoms a round; a live prompt waits for at most one. */
const ROUND = 96;
/** A live turn is a few atoms, which are done before the backfill's process could have started. */
const LIVE = 8;
/** On battery a round is short, and is followed by a rest of twice its length, with a limit in case the machine slept. */
const ON_BATTERY = { round: 24, rest: 2, longestRestMs: 3000 };
const RETRY_MS = 5000;

/** Embeds and labels atoms, which are not said until it has. */
export class Labelling implements Follower {
  readonly #parts: Parts;
  readonly #versions = { classifier: labellerVersion(EMBEDDING_MODEL.version), words: labellerVersion(null) };
  #running: Promise<void> | undefined;
  #retry: NodeJS.Timeout | undefined;
  readonly #pace = new Pace(LIVE, ROUND);
  readonly #stopping = new AbortController();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  get idle(): boolean {
    return this.#parts.memory.labelQueue.isEmpty;
  }

  /** There is no model, and the person has not chosen the weaker floor of words. */
  get blocked(): boolean {
    return this.#parts.models.floor === 'none';
  }

  /** Whether what this labeller found on another machine is as good as what would be found here. */
  trusts(labeller: string | null): boolean {
    const { classifier, words } = this.#versions;
    return labeller === classifier || (labeller === words && this.#parts.models.floor === 'words');
  }

  /** Queues what an earlier labeller judged. Call at the start, and when the model comes or goes. */
  review(): void {
    const { store, memory, models } = this.#parts;
    const version = models.floor !== 'none' && this.#versions[models.floor];
    if (version && store.setting('labeller') !== version) {
      store.write((tx) => {
        memory.labelQueue.addOutdated(tx, version);
        store.setSetting('labeller', version);
      });
    }
    this.wake();
  }

  added(tx: Transaction): void {
    tx.afterCommit(() => this.wake());
  }

  moved(tx: Transaction): void {
    tx.afterCommit(() => this.wake());
  }

  recast(tx: Transaction): void {
    tx.afterCommit(() => this.wake());
  }

  wake(): void {
    if (this.#stopped) return;
    this.#running ??= setImmediate().then(async () => {
      try {
        await this.#label(this.#round(LIVE), true);
        await this.#backfill();
      } catch (error) {
        if (!this.#stopped) this.#parts.log.failure('labelling failed', error);
        this.#retry = setTimeout(() => this.wake(), RETRY_MS).unref();
      }
      this.#running = undefined;
      this.#parts.progress.notify();
    });
  }

  /** Labels a few atoms ahead of any backlog, if that can be done now. */
  async labelNow(atoms: readonly number[]): Promise<void> {
    if (this.#canWork) await this.#label(this.#parts.memory.labelQueue.only(atoms), true).catch(() => {});
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#running;
    clearTimeout(this.#retry);
  }

  get #stopped(): boolean {
    return this.#stopping.signal.aborted;
  }

  get #canWork(): boolean {
    return !this.#stopped && !this.blocked;
  }

  get #hasRound(): boolean {
    return this.#canWork && !this.idle;
  }

  #round(most: number): DueAtom[] {
    const { memory, backfill } = this.#parts;
    if (!this.#hasRound) return [];
    return memory.labelQueue.next(most, backfill.nextConversations(most));
  }

  async #backfill(): Promise<void> {
    const { backfill } = this.#parts;
    while (this.#hasRound) {
      const easesOff = await backfill.easesOff();
      const [round, began] = [this.#round(easesOff ? ON_BATTERY.round : ROUND), performance.now()];
      if (round.length === 0) return;
      await this.#label(round, easesOff);
      const ms = Math.min(ON_BATTERY.longestRestMs, ON_BATTERY.rest * (performance.now() - began));
      if (easesOff && this.#hasRound) await rest(ms, null, { signal: this.#stopping.signal });
    }
  }

  async #label(round: DueAtom[], aside: boolean): Promise<void> {
    const { store, memory, models, index, gate, progress, backfill } = this.#parts;
    await gate.rules.learnAliases();
    const { floor } = models;
    if (floor === 'none') return;
    const judge = new Judge(memory, index.vectors, floor);
    const embedding = new Map<number, Promise<unknown> | null>();
    const embed = ({ n, text }: DueAtom): Promise<unknown> | null | undefined => {
      const keep = (found: Embedding): unknown => judge.fresh.set(n, found);
      if (!embedding.has(n))
        embedding.set(n, index.vectors.oddsOf(n) ? null : models.embedPassage(text, aside).then(keep));
      return embedding.get(n);
    };
    const embedAll = (atoms: readonly DueAtom[]): Promise<unknown> =>
      Promise.all(floor === 'classifier' ? this.#withNextPassages(atoms).map(embed) : []);
    embedAll(round).catch(() => {});

    for (let at = 0; at < round.length; ) {
      const slice = round.slice(at, at + this.#pace.size);
      at += slice.length;
      await embedAll(slice);
      await afterAnswers();
      if (this.#stopped) return;
      await this.#pace.run(slice.length, () =>
        store.writeUnsynced((tx) => judge.judge(tx, slice, this.#versions[floor])),
      );
      backfill.noteLabelled(slice.length);
      progress.notify();
    }
  }

  /** An atom's labels depend on the next passages of its message too. */
  #withNextPassages(slice: readonly DueAtom[]): DueAtom[] {
    const { memory } = this.#parts;
    const following = new Set(slice.flatMap(({ n }) => passagesAfter(memory, n)));
    for (const { n } of slice) following.delete(n);
    return [...slice, ...memory.labelQueue.only([...following])];
  }
}
