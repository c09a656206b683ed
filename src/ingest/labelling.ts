import { setImmediate } from 'node:timers/promises';
import { ROLES, type Role } from '../contract/labels.ts';
import type { Core } from '../daemon/services.ts';
import { ABSENT, UNLABELLED } from '../memory/atom-columns.ts';
import { CONTAINED } from '../text/labels/bits.ts';
import { judge, labellerVersion, type PassageInContext } from '../text/labels/labeller.ts';

interface Due {
  n: number;
  part: number;
  text: string;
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

/**
 * Embeds and labels atoms, which are not said until it has. New atoms go before relabelling, people before
 * assistants, and the newest conversation first; within one it goes in order, since context counts.
 */
export class Labelling {
  readonly #core: Core;
  #running: Promise<void> | undefined;
  #retry: NodeJS.Timeout | undefined;
  #stopped = false;

  constructor(core: Core) {
    this.#core = core;
  }

  get idle(): boolean {
    return !this.#core.store.sql('SELECT 1 FROM atoms WHERE due > 0 LIMIT 1').get();
  }

  /** The model was here and is gone. Words alone would now be a weaker floor than the person has come to expect. */
  get blocked(): boolean {
    return this.#core.models.embedding === 'missing';
  }

  /** Queues what an earlier labeller judged. Call at the start, and when the model comes or goes. */
  review(): void {
    const { store, models } = this.#core;
    const version = labellerVersion(models.embedding !== 'absent');
    if (models.embedding !== 'downloading' && store.setting('labeller') !== version) {
      store.write(() => {
        store.sql('UPDATE atoms SET due = 2 WHERE due = 0 AND labeller <> ?').run(version);
        store.setSetting('labeller', version);
      });
    }
    this.wake();
  }

  wake(): void {
    if (this.#stopped) return;
    this.#running ??= setImmediate().then(async () => {
      try {
        // A live turn is a few atoms, which are done before the backfill's process could have started.
        await this.#label(this.#round().slice(0, SLICE), true);
        for (let round = this.#round(); round.length > 0; round = this.#round()) await this.#label(round, false);
      } catch (error) {
        if (!this.#stopped) this.#core.log.failure('labelling failed', error);
        this.#retry = setTimeout(() => this.wake(), RETRY_MS).unref();
      }
      this.#running = undefined;
      this.#core.progress.notify();
    });
  }

  /** Labels a few atoms ahead of any backlog, if that can be done now. */
  async labelNow(atoms: readonly number[]): Promise<void> {
    const due = this.#core.store.sql<Due>('SELECT n, part, text FROM atoms JOIN passages ON atom = n WHERE n = ?');
    if (this.#canWork)
      await this.#label(
        atoms.flatMap((n) => due.get(n) ?? []),
        true,
      ).catch(() => {});
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#running;
    clearTimeout(this.#retry);
  }

  get #canWork(): boolean {
    return !this.#stopped && ['ready', 'absent'].includes(this.#core.models.embedding);
  }

  #round(): Due[] {
    if (!this.#canWork) return [];
    const { store } = this.#core;
    const newest = store.sql<[number, number, number]>(`SELECT conversation, due, role = ${ASSISTANT} FROM atoms
      WHERE due > 0 ORDER BY due, role = ${ASSISTANT}, said_at DESC LIMIT ${ROUND}`);
    const inOrder = store.sql<Due>(`SELECT n, part, text FROM atoms JOIN passages ON atom = n
      WHERE due > 0 AND conversation = ? AND due = ? AND (role = ${ASSISTANT}) = ? ORDER BY n LIMIT ?`);
    const round: Due[] = [];
    for (const group of new Map(
      newest
        .raw()
        .all()
        .map((group) => [group.join(), group]),
    ).values()) {
      if (round.length < ROUND) round.push(...inOrder.all(...group, ROUND - round.length));
    }
    return round;
  }

  async #label(round: Due[], urgent: boolean): Promise<void> {
    const { store, models, index, memory, gate, progress } = this.#core;
    await gate.rules.learnAliases();
    const withModel = models.embedding === 'ready';
    // The rest of a long reply is found by its words and labelled by its opening, at a third of the cost.
    const owesVector = ({ n, part }: Due): boolean =>
      withModel && (part === 0 || memory.atoms.columns.role[n] !== ASSISTANT) && !index.vectors.vectorOf(n);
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
      store.writeUnsynced(() => {
        for (const due of slice) this.#judge(due, labellerVersion(withModel), judged);
      });
      progress.notify();
    }
  }

  /** `judged` holds this transaction's results, which the columns and the index do not show yet. */
  #judge(
    { n, text, vector: fresh }: Due,
    version: string,
    judged: Map<number, Pick<PassageInContext, 'vector'> & { labels: number }>,
  ): void {
    const { store, index, memory } = this.#core;
    const { standing, labels, role, place, message, previous } = memory.atoms.columns;
    if (standing[n] === ABSENT) return;
    const roleOf = (atom: number): Role => ROLES[role[atom] ?? 0] as Role;
    const before: PassageInContext['before'][number][] = [];
    for (
      let m = previous[n] ?? 0, looked = 0;
      m !== 0 && before.length < CONTEXT && looked < 100;
      m = previous[m] ?? 0, looked++
    ) {
      if (standing[m] === ABSENT || (standing[m] === UNLABELLED && !judged.has(m))) continue;
      const known = judged.get(m) ?? { labels: (labels[m] ?? 0) & ~CONTAINED, vector: index.vectors.vectorOf(m) };
      before.push({ ...known, role: roleOf(m), sameMessage: message[m] === message[n] });
    }
    const vector = fresh ?? index.vectors.vectorOf(n);
    const inRepository = memory.places.get(place[n] ?? 0)?.repository ?? false;
    const bits = judge({ text, vector, role: roleOf(n), inRepository, before });

    if (fresh) index.vectors.add(n, fresh);
    if (role[n] === ASSISTANT && standing[n] === UNLABELLED) memory.atoms.meaning.read(n);
    // The bits only add up: what a newer labeller would loosen waits for the person's `dory relabel`.
    store
      .sql('UPDATE atoms SET labels = labels | :bits, judged = :bits, labeller = :version, due = 0 WHERE n = :n')
      .run({ n, bits, version });
    judged.set(n, { labels: memory.atoms.refresh(n) & ~CONTAINED, vector });
  }
}
