import { setImmediate } from 'node:timers/promises';
import type { Gate } from '../gate/gate.ts';
import type { Follower } from '../memory/changes.ts';
import type { DueAtom } from '../memory/label-queue.ts';
import type { Memory } from '../memory/memory.ts';
import { EMBEDDING_MODEL } from '../models/catalogue.ts';
import type { Models } from '../models/models.ts';
import type { Changes } from '../platform/changes.ts';
import type { Log } from '../platform/log.ts';
import type { RecallIndex } from '../recall/recall-index.ts';
import type { Store, Transaction } from '../store/store.ts';
import { labellerVersion } from '../text/labels/labeller.ts';
import { Judge, passagesAfter } from './judging.ts';

interface Parts {
  store: Store;
  memory: Memory;
  gate: Gate;
  index: RecallIndex;
  models: Models;
  log: Log;
  progress: Changes;
}

/** Atoms a round; a live prompt waits for at most one. Each slice of a round is one transaction. */
const ROUND = 96;
const SLICE = 8;
/** Without a model the commit is much of a slice's cost. */
const SLICE_BY_WORDS = 24;
const RETRY_MS = 5000;

/** Embeds and labels atoms, which are not said until it has. */
export class Labelling implements Follower {
  readonly #parts: Parts;
  readonly #versions = { classifier: labellerVersion(EMBEDDING_MODEL.version), words: labellerVersion(null) };
  #running: Promise<void> | undefined;
  #retry: NodeJS.Timeout | undefined;
  #stopped = false;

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
        // A live turn is a few atoms, which are done before the backfill's process could have started.
        await this.#label(this.#round().slice(0, SLICE), true);
        for (let round = this.#round(); round.length > 0; round = this.#round()) await this.#label(round, false);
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
    this.#stopped = true;
    await this.#running;
    clearTimeout(this.#retry);
  }

  get #canWork(): boolean {
    return !this.#stopped && !this.blocked;
  }

  #round(): DueAtom[] {
    return this.#canWork ? this.#parts.memory.labelQueue.next(ROUND) : [];
  }

  async #label(round: DueAtom[], urgent: boolean): Promise<void> {
    const { store, memory, models, index, gate, progress } = this.#parts;
    await gate.rules.learnAliases();
    const { floor } = models;
    if (floor === 'none') return;
    const judge = new Judge(memory, index.vectors, floor);
    const size = floor === 'classifier' ? SLICE : SLICE_BY_WORDS;
    const slices = Array.from({ length: Math.ceil(round.length / size) }, (_, at) =>
      round.slice(at * size, (at + 1) * size),
    );
    const embedding = new Map<number, Promise<unknown>>();
    const embed = ({ n, text }: DueAtom): Promise<unknown> | undefined => {
      if (!embedding.has(n) && !index.vectors.oddsOf(n))
        embedding.set(
          n,
          models.embedPassage(text, urgent).then((found) => judge.fresh.set(n, found)),
        );
      return embedding.get(n);
    };
    const embedded = slices.map((slice) =>
      Promise.all(floor === 'classifier' ? this.#withNextPassages(slice).map(embed) : []),
    );
    void Promise.allSettled(embedded);

    for (const [at, slice] of slices.entries()) {
      await embedded[at];
      if (!urgent) await models.giveWay();
      if (this.#stopped) return;
      store.writeUnsynced((tx) => judge.judge(tx, slice, this.#versions[floor]));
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
