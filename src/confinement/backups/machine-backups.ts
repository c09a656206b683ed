import { asDoryError, DoryError } from '../../contract/errors.ts';
import type { BundleReason } from '../../contract/sandbox-words.ts';
import { UNNAMED_CONVERSATION } from '../../contract/wire.ts';
import type { Gate } from '../../gate/gate.ts';
import { atomIdsOf } from '../../gate/ledger.ts';
import type { LedgerEntry } from '../../gate/ledger-chain.ts';
import { type Clock, MINUTE } from '../../platform/clock.ts';
import type { Log } from '../../platform/log.ts';
import type { Paths } from '../../platform/paths.ts';
import { Turns } from '../../platform/turns.ts';
import type { Settings } from '../../store/store.ts';
import type { Sandbox } from '../records.ts';
import type { Sandboxes } from '../sandboxes.ts';
import { type Bundle, Bundles } from './bundles.ts';
import { damagedBundle, requireNothingLost } from './restore-plan.ts';
import { dueAt, isOverdue, type Schedule, Schedules } from './schedules.ts';

interface Parts {
  paths: Paths;
  clock: Clock;
  log: Log;
  settings: Settings;
  gate: Gate;
  sandboxes: Sandboxes;
}

/** How many requested bundles a sandbox keeps. */
export const KEPT_REQUESTED = 5;

/** Takes, keeps and restores the backups of kept sandboxes, one at a time. */
export class MachineBackups {
  readonly bundles: Bundles;
  readonly schedules: Schedules;
  readonly #parts: Parts;
  readonly #stopping = new AbortController();
  /** The sandboxes whose backup is due, and waits for their commands to end. */
  #waiting: string[] = [];
  readonly #turns = new Turns();

  constructor(parts: Parts) {
    this.#parts = parts;
    this.bundles = new Bundles(parts.paths, parts.settings);
    this.schedules = new Schedules(parts.settings);
  }

  /** The clock is looked at often, because a laptop's timers stand still while it sleeps. */
  async start(): Promise<void> {
    const { sandboxes, log } = this.#parts;
    const cancel = this.#stopping.signal;
    const isFree = (): boolean => this.#waiting.some((id) => sandboxes.records.runsOf(id).length === 0);
    await this.#turns
      .take(() => this.bundles.removePartial())
      .catch((error) => log.failure('bundles not tidied', error));
    while (!cancel.aborted) {
      await this.takeDue();
      if (!cancel.aborted) await sandboxes.changes.until(isFree, { ms: MINUTE, cancel });
    }
  }

  /** Work that is under way ends when the sandboxes stop. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#turns.ended();
  }

  schedule(id: string, terms: Omit<Schedule, 'approvedAt'>): void {
    this.schedules.set(id, { schedule: { ...terms, approvedAt: this.#parts.clock() } });
    void this.takeDue();
  }

  /** It never rejects: each failure is logged, and kept for `status`. */
  takeDue(): Promise<void> {
    const { sandboxes, clock, log } = this.#parts;
    return this.#turns
      .take(async () => {
        this.#waiting = [];
        for (const id of this.schedules.ids) {
          const [now, bundles] = [clock(), this.bundles.of(id)];
          if (this.#stopping.signal.aborted) return;
          // A deleted sandbox's schedule rests for as long as a bundle could bring the sandbox back.
          if (!sandboxes.records.find(id)) {
            if (bundles.length === 0) this.schedules.set(id, {});
          } else if (dueAt(this.schedules.of(id), bundles, now) === now) {
            if (sandboxes.records.runsOf(id).length > 0) this.#waiting.push(id);
            else await sandboxes.hold(id, (cancel) => this.#take(id, 'scheduled', cancel)).catch(() => {});
          }
        }
      })
      .catch((error: unknown) => log.failure('machine backups not checked', error));
  }

  take(id: string): Promise<Bundle> {
    return this.#turns.take(() => this.#parts.sandboxes.hold(id, (cancel) => this.#take(id, 'requested', cancel)));
  }

  /**
   * Gives the bundle's files to its sandbox, which `revived` describes if it has been deleted. The home is not touched
   * until the whole bundle is unpacked beside it and it has been backed up itself. That backup is returned,
   * unless the home had the bundle's files already.
   */
  restore(bundle: Bundle, revived: Sandbox | null): Promise<Bundle | null> {
    const { sandboxes, log } = this.#parts;
    const { id } = bundle.sandbox;
    return this.#turns.take(() =>
      sandboxes.hold(id, async (cancel) => {
        if (Boolean(sandboxes.records.find(id)) === Boolean(revived))
          throw new DoryError('INTENT_CHANGED', 'The sandbox was deleted or restored meanwhile. Ask again.');
        let before: Bundle | null = null;
        await sandboxes.replaceHome(id, revived, async (folder) => {
          await this.bundles.unpack(bundle, folder, cancel).catch((error: unknown) => {
            throw asDoryError(error).code === 'BACKUP_DAMAGED' ? damagedBundle(bundle, this.bundles.of(id)) : error;
          });
          if (!revived) before = await this.#saveHome(bundle, cancel);
        });
        log.note('machine restored', { sandbox: id, bundle: bundle.id });
        return before;
      }),
    );
  }

  remove(bundleIds: readonly string[]): Promise<void> {
    return this.#turns.take(async () => {
      await this.bundles.remove(bundleIds);
      this.#parts.log.note('machine backups removed', { count: bundleIds.length });
    });
  }

  /** The atoms that the bundle's sandbox had been told by then, and may have written down. */
  toldBefore({ sandbox, disclosures }: Bundle): Set<string> {
    const earlier = this.#toldTo(sandbox.id).filter(({ seq }) => seq <= disclosures);
    return new Set(earlier.flatMap(atomIdsOf));
  }

  /** The ids of the bundles that may hold any of these atoms, among them one that was under way. */
  holding(atomIds: readonly string[]): Promise<string[]> {
    return this.#turns.take(async () => {
      const [erased, bundles] = [new Set(atomIds), this.bundles.all()];
      return [...new Set(bundles.map(({ sandbox }) => sandbox.id))].flatMap((id) => {
        const telling = this.#toldTo(id).filter((entry) => atomIdsOf(entry).some((atom) => erased.has(atom)));
        const first = telling.reduce((least, { seq }) => Math.min(least, seq), Infinity);
        return bundles.flatMap((each) => (each.sandbox.id === id && each.disclosures >= first ? each.id : []));
      });
    });
  }

  /** Whether the last backup of a sandbox failed, or its next is overdue. Nothing is owed to one that is deleted. */
  trouble(id: string, bundles?: readonly Bundle[]): 'failed' | 'overdue' | null {
    const { sandboxes, clock } = this.#parts;
    const state = this.schedules.of(id);
    if (!sandboxes.records.find(id)) return null;
    if (state.failure) return 'failed';
    return state.schedule && isOverdue(state, bundles ?? this.bundles.of(id), clock()) ? 'overdue' : null;
  }

  get troubled(): number {
    return this.schedules.ids.filter((id) => this.trouble(id)).length;
  }

  /**
   * Backs up the home that `incoming` is about to replace. Such a bundle may be the only copy of someone's work, so
   * only the person deletes it. For the same reason, a bundle that a later backup would push out cannot stand in for it.
   */
  async #saveHome(incoming: Bundle, cancel: AbortSignal): Promise<Bundle | null> {
    const { id } = incoming.sandbox;
    const earlier = this.bundles.of(id).filter(({ reason }) => reason === 'restore');
    const saved = await this.#add(id, 'restore', cancel);
    let isNeeded = false;
    try {
      requireNothingLost(saved);
      if (saved.digest === incoming.digest) return null;
      const twin = earlier.find(({ digest }) => digest === saved.digest);
      if (twin && (await this.bundles.isSound(twin, cancel))) return twin;
      isNeeded = true;
      return saved;
    } finally {
      if (!isNeeded) await this.bundles.remove([saved.id]);
    }
  }

  async #add(id: string, reason: BundleReason, cancel: AbortSignal): Promise<Bundle> {
    const { sandboxes, gate, clock, log } = this.#parts;
    const facts = { sandbox: sandboxes.records.kept(id), reason, createdAt: clock() };
    const bundle = await this.bundles.add({ ...facts, disclosures: gate.ledger.length }, cancel);
    log.note('machine backup taken', { sandbox: id, bundle: bundle.id, reason, bytes: bundle.bytes });
    return bundle;
  }

  /** Each reason is counted apart, and nothing is dropped until the bundle that replaces it has been verified. */
  async #take(id: string, reason: 'scheduled' | 'requested', cancel: AbortSignal): Promise<Bundle> {
    const { clock, log } = this.#parts;
    try {
      const bundle = await this.#add(id, reason, cancel);
      const keep = reason === 'scheduled' ? (this.schedules.of(id).schedule?.keep ?? Infinity) : KEPT_REQUESTED;
      const alike = this.bundles.of(id).filter((each) => each.reason === reason);
      await this.bundles.remove(alike.slice(keep).map((each) => each.id));
      this.schedules.setFailure(id, undefined);
      return bundle;
    } catch (error) {
      if (cancel.aborted) throw error;
      this.schedules.setFailure(id, { at: clock(), code: asDoryError(error).code });
      log.failure('machine backup failed', error);
      throw error;
    }
  }

  #toldTo(id: string): LedgerEntry[] {
    return this.#parts.gate.ledger.inConversation(UNNAMED_CONVERSATION + id);
  }
}
