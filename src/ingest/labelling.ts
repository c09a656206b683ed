import { setImmediate } from 'node:timers/promises';
import { FORMS, ROLES, type Role } from '../contract/labels.ts';
import type { Gate } from '../gate/gate.ts';
import { ABSENT, UNLABELLED } from '../memory/atom-columns.ts';
import type { Follower } from '../memory/changes.ts';
import type { DueAtom } from '../memory/label-queue.ts';
import type { Memory } from '../memory/memory.ts';
import { EMBEDDING_MODEL } from '../models/catalogue.ts';
import type { Models } from '../models/models.ts';
import type { Changes } from '../platform/changes.ts';
import type { Log } from '../platform/log.ts';
import type { RecallIndex } from '../recall/recall-index.ts';
import type { Store, Transaction } from '../store/store.ts';
import { actIn } from '../text/actions.ts';
import { CONTAINED } from '../text/labels/bits.ts';
import { judge, labellerVersion, type PassageInContext } from '../text/labels/labeller.ts';

interface Parts {
  store: Store;
  memory: Memory;
  gate: Gate;
  index: RecallIndex;
  models: Models;
  log: Log;
  progress: Changes;
}

interface Due extends DueAtom {
  vector?: Float32Array | null;
}

/** Atoms a round; a live prompt waits for at most one. Each slice of a round is one call and one transaction. */
const ROUND = 96;
const SLICE = 8;
/** Without a model the commit is much of a slice's cost. */
const SLICE_BY_WORDS = 24;
const CONTEXT = 4;
const RETRY_MS = 5000;
const ASSISTANT = ROLES.indexOf('assistant');
const ACTION = FORMS.indexOf('action');
const MOST_LOOKED_AT = 100;

function versionWith(model: boolean): string {
  return labellerVersion(model ? EMBEDDING_MODEL.version : null);
}

/** Embeds and labels atoms, which are not said until it has. */
export class Labelling implements Follower {
  readonly #parts: Parts;
  #running: Promise<void> | undefined;
  #retry: NodeJS.Timeout | undefined;
  #stopped = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  get idle(): boolean {
    return this.#parts.memory.labelQueue.isEmpty;
  }

  /** The model was here and is gone. Words alone would now be a weaker floor than the person has come to expect. */
  get blocked(): boolean {
    return this.#parts.models.embedding === 'missing';
  }

  /** Queues what an earlier labeller judged. Call at the start, and when the model comes or goes. */
  review(): void {
    const { store, memory, models } = this.#parts;
    const version = versionWith(models.embedding !== 'absent');
    if (models.embedding !== 'downloading' && store.setting('labeller') !== version) {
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
    return !this.#stopped && ['ready', 'absent'].includes(this.#parts.models.embedding);
  }

  #round(): Due[] {
    return this.#canWork ? this.#parts.memory.labelQueue.next(ROUND) : [];
  }

  async #label(round: Due[], urgent: boolean): Promise<void> {
    const { store, models, index, gate, progress } = this.#parts;
    await gate.rules.learnAliases();
    const withModel = models.embedding === 'ready';
    const owesVector = ({ n }: Due): boolean => withModel && !index.vectors.vectorOf(n);
    const size = withModel ? SLICE : SLICE_BY_WORDS;
    const slices = Array.from({ length: Math.ceil(round.length / size) }, (_, at) =>
      round.slice(at * size, (at + 1) * size),
    );
    const embedded = slices.map(async (slice) => {
      const owing = slice.filter(owesVector);
      const vectors = await models.embedPassages(
        owing.map(({ text }) => text),
        urgent,
      );
      for (const [at, due] of owing.entries()) due.vector = vectors[at];
    });
    void Promise.allSettled(embedded);

    for (const [at, slice] of slices.entries()) {
      await embedded[at];
      if (!urgent) await models.giveWay();
      if (this.#stopped) return;
      const judged = new Map<number, { labels: number; vector: Float32Array | null }>();
      store.writeUnsynced((tx) => {
        for (const due of slice) this.#judge(tx, due, versionWith(withModel), judged);
      });
      progress.notify();
    }
  }

  /** The atoms said before one, nearest first. An action takes labels from the talk around it and gives none. */
  #talkBefore(n: number, all: boolean): number[] {
    const { atoms, mends } = this.#parts.memory;
    const { role, form, previous, saidAt } = atoms.columns;
    const timeOf = (m: number): number => saidAt[m] as number;
    const isAssistants = role[n] === ASSISTANT;
    // What an earlier reader left out is stored after all that the reader kept, whenever it was said.
    const mayBeLate = isAssistants && timeOf(n) < (mends.upgrade?.at ?? 0);
    const talk: number[] = [];
    for (let m = previous[n] ?? 0; m !== 0 && (all || mayBeLate || talk.length < MOST_LOOKED_AT); m = previous[m] ?? 0)
      if (form[m] !== ACTION && (all || !(isAssistants && timeOf(m) > timeOf(n)))) talk.push(m);
    if (mayBeLate) talk.sort((first, second) => timeOf(second) - timeOf(first) || 0);
    return all ? talk : talk.slice(0, MOST_LOOKED_AT);
  }

  /** `judged` holds this transaction's results, which the columns and the index do not show yet. */
  #judge(
    tx: Transaction,
    { n, text, vector: fresh }: Due,
    version: string,
    judged: Map<number, Pick<PassageInContext, 'vector'> & { labels: number }>,
  ): void {
    const { index, memory } = this.#parts;
    const { state, labels, role, form, place, message } = memory.atoms.columns;
    if (state[n] === ABSENT) return;
    const roleOf = (atom: number): Role => ROLES[role[atom] ?? 0] as Role;
    const before: PassageInContext['before'][number][] = [];
    const isTitle = form[n] === ACTION && actIn(text)?.act === 'title';
    let summed = 0;
    for (const m of this.#talkBefore(n, isTitle)) {
      // A title may sum up any part of its conversation.
      if (isTitle) summed |= judged.get(m)?.labels ?? (labels[m] ?? 0) & ~CONTAINED;
      if (before.length === CONTEXT) continue;
      if (state[m] === ABSENT || (state[m] === UNLABELLED && !judged.has(m))) continue;
      const known = judged.get(m) ?? { labels: (labels[m] ?? 0) & ~CONTAINED, vector: index.vectors.vectorOf(m) };
      before.push({ ...known, role: roleOf(m), sameMessage: message[m] === message[n] });
    }
    const vector = fresh ?? index.vectors.vectorOf(n);
    const inRepository = memory.places.get(place[n] ?? 0)?.repository ?? false;
    const bits = summed | judge({ text, vector, role: roleOf(n), inRepository, before });

    if (fresh) index.vectors.add(tx, n, fresh);
    const inForce = memory.transitions.relabel(tx, n, { judged: bits, labeller: version });
    judged.set(n, { labels: inForce & ~CONTAINED, vector });
  }
}
