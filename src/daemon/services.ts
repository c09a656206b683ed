import { MachineBackups } from '../confinement/backups/machine-backups.ts';
import { ControlAllowances } from '../confinement/control-allowances.ts';
import { Sandboxes } from '../confinement/sandboxes.ts';
import { Approver } from '../consent/approver.ts';
import { Intents } from '../consent/intents.ts';
import { Logins } from '../consent/logins.ts';
import type { Consent } from '../consent/proof.ts';
import { rehearse } from '../continuity/rehearsal.ts';
import { Standing } from '../continuity/standing.ts';
import type { Effect } from '../contract/effects.ts';
import { type DaemonVerb, type ShutVerb, VERBS } from '../contract/verb-table.ts';
import { Backups, KeptBackups } from '../custody/backups/backups.ts';
import type { Custody } from '../custody/custody.ts';
import type { Reopen } from '../custody/reopening.ts';
import { Gate } from '../gate/gate.ts';
import { HANDLERS, SHUT_HANDLERS } from '../handlers/index.ts';
import { Backfill } from '../ingest/backfill.ts';
import { Erasing } from '../ingest/erasing.ts';
import { noteIdleness } from '../ingest/idleness.ts';
import { Intake } from '../ingest/intake.ts';
import { Labelling } from '../ingest/labelling.ts';
import { Reading } from '../ingest/reading/reading.ts';
import { Watching } from '../ingest/reading/watching.ts';
import { Upgrading } from '../ingest/upgrading.ts';
import { Budget } from '../lanes/budget.ts';
import { Connections, LaneWork } from '../lanes/connections.ts';
import { Network } from '../lanes/network/network.ts';
import { type Memory, openMemory } from '../memory/memory.ts';
import { Models } from '../models/models.ts';
import { Changes } from '../platform/changes.ts';
import type { Clock } from '../platform/clock.ts';
import type { ClockWatch } from '../platform/clock-watch.ts';
import type { Log } from '../platform/log.ts';
import type { Paths } from '../platform/paths.ts';
import { Projections } from '../projections/projections.ts';
import { RecallIndex } from '../recall/recall-index.ts';
import type { Store } from '../store/store.ts';
import { Syncing } from '../sync/syncing.ts';
import { answerFrame, type Dispatching } from './dispatch.ts';
import { PageServer } from './page-server.ts';
import type { RateLimits } from './rate-limits.ts';
import { RemoteServer } from './remote-server.ts';
import type { Vouch } from './request.ts';
import { openEndpoint } from './sandbox-endpoint.ts';
import type { Traffic } from './traffic.ts';
import { type Handled, heldBack, verbRunner } from './verb-runner.ts';

/** What lasts as long as the process, however often the store is opened and shut. */
export interface Basics {
  paths: Paths;
  clock: Clock;
  log: Log;
  /** The id of this build, as it was when the process loaded. */
  build: string | undefined;
  custody: Custody;
  rateLimits: RateLimits;
  traffic: Traffic;
  clockWatch: ClockWatch;
  reopen: Reopen;
  /** Stops the daemon after the answers that are under way. */
  requestStop(): void;
}

/** All that a daemon has while its store is shut: enough to approve and carry out what opens it again. */
export interface ShutServices extends Basics, Dispatching {
  backups: KeptBackups;
  close(): Promise<void>;
}

/** The parts of a daemon whose store is open. */
export interface Services extends ShutServices {
  startedAt: number;
  /** Notified whenever reading, labelling or a model has moved on. */
  progress: Changes;
  store: Store;
  memory: Memory;
  models: Models;
  index: RecallIndex;
  gate: Gate;
  standing: Standing;
  projections: Projections;
  intake: Intake;
  backfill: Backfill;
  labelling: Labelling;
  erasing: Erasing;
  upgrading: Upgrading;
  reading: Reading;
  watching: Watching;
  backups: Backups;
  syncing: Syncing;
  network: Network;
  connections: Connections;
  budget: Budget;
  laneWork: LaneWork;
  sandboxes: Sandboxes;
  machineBackups: MachineBackups;
  controlAllowances: ControlAllowances;
  page: PageServer;
  remote: RemoteServer;
  /** Starts the background jobs. */
  start(): void;
}

type Parts = Omit<Services, 'runner' | 'start' | 'close'>;

function consentIn(store: Store, clock: Clock): Consent & { shellLogins: Logins } {
  return {
    settings: store,
    clock,
    intents: new Intents(store, clock),
    approver: new Approver(store, clock),
    shellLogins: new Logins(clock),
  };
}

/** Builds the few services of a daemon whose store is shut, over the in-memory store that `Custody.shut` returns. */
export function shutServices(basics: Basics, store: Store): ShutServices {
  const shared = { ...basics, ...consentIn(store, basics.clock) };
  const parts = { ...shared, backups: new KeptBackups(shared) };
  return {
    ...parts,
    runner: verbRunner<Handled<ShutVerb>, typeof parts>(SHUT_HANDLERS, parts),
    close: () => parts.backups.stop().finally(() => store.close()),
  };
}

function partsOver(
  basics: Basics & Pick<Parts, 'progress' | 'models'>,
  store: Store,
  key: Buffer,
  vouch: Vouch,
): Parts {
  const { paths, clock, log, models } = basics;
  const base = {
    ...basics,
    ...consentIn(store, clock),
    store,
    memory: openMemory(store, clock),
  };
  const { memory } = base;
  const gate = new Gate(store, memory, paths.ledgerHead, clock);
  models.onChange = () => labelling.review();
  const index = new RecallIndex(store, memory, models);
  const backfill = new Backfill(memory, clock);
  const core = { ...base, gate, models, index, backfill, intake: new Intake(memory, gate.projects) };
  const labelling: Labelling = new Labelling(core);

  const reading = new Reading({ ...core, labelling });
  const standing = new Standing(core);
  const sandboxes = new Sandboxes({ ...core, openEndpoint: (...given) => openEndpoint(...given, vouch) });
  const jobs = {
    ...{ ...core, labelling, reading, standing },
    projections: new Projections(gate, standing, (error) => log.failure('projection failed', error)),
    erasing: new Erasing({ ...core, standing }),
    watching: new Watching(core, reading),
    backups: new Backups(core, key),
  };
  const syncing = new Syncing(jobs);
  // The register is last, since it may have a new atom take another's place.
  memory.transitions.follow(index, gate.rules, labelling, standing.tasks, core.intake.succession, syncing.register);
  return {
    ...{ ...jobs, syncing },
    startedAt: clock(),
    upgrading: new Upgrading(core),
    network: new Network(store),
    connections: new Connections(store, clock),
    budget: new Budget(store, clock),
    laneWork: new LaneWork(),
    sandboxes,
    machineBackups: new MachineBackups({ ...core, sandboxes }),
    controlAllowances: new ControlAllowances(store, clock),
    page: new PageServer(core, vouch),
    remote: new RemoteServer(core, vouch),
  };
}

function startJobs(parts: Parts, closing: AbortSignal): void {
  const { standing, progress, log } = parts;
  parts.models.start();
  parts.labelling.review();
  parts.backups.start();
  parts.watching.start();
  parts.syncing.start();
  rehearse(parts, standing, closing).catch(
    (error: unknown) => closing.aborted || log.failure('rehearsing a capsule failed', error),
  );
  void standing.tasks.follow(progress, closing, (error) => log.failure('reading tasks failed', error));
  void parts.projections.start(progress);
  parts.sandboxes.start();
  parts.machineBackups.start().catch((error: unknown) => log.failure('machine backups stopped', error));
  parts.clockWatch.look();
  noteIdleness(parts, closing).catch((error: unknown) => log.failure('watching memory failed', error));
  void parts.remote.resume();
  parts.erasing.finish().catch(() => {});
}

async function stopJobs(parts: Parts, closing: AbortController): Promise<void> {
  const { backups, watching, reading, sandboxes, labelling, erasing, models } = parts;
  parts.remote.close();
  await parts.page.close();
  closing.abort();
  await parts.upgrading.stop();
  parts.connections.stop();
  const jobs = [parts.syncing, backups, watching, reading, parts.machineBackups, sandboxes, labelling, erasing, models];
  await Promise.all([...jobs.map((job) => job.stop()), parts.laneWork.settled()]);
  parts.projections.stop();
  parts.gate.ledger.saveHead();
}

/** A verb that may have changed what can be said, or that waited for that, returns only once the projections follow. */
function afterVerb(
  { projections, progress, backups, syncing, upgrading }: Parts,
  verb: DaemonVerb,
  effect: Effect,
): void {
  if (upgrading.isDue) return;
  // A refresh can log an event, which would wake the follower of events for ever.
  if (VERBS[verb].effect !== 'read' || (VERBS[verb].waits && verb !== 'events next')) projections.refresh();
  if (effect !== 'read') progress.notify();
  if (effect === 'read' || effect === 'reveal') return;
  syncing.wake();
  backups.followSoon();
}

function saysNoMemory(verb: DaemonVerb): boolean {
  return verb === 'status' || VERBS[verb].whileShut !== undefined;
}

export function openServices(basics: Basics, store: Store, key: Buffer): Services {
  const progress = new Changes();
  const models = new Models({ ...basics, progress, settings: store });
  // The encoder takes longer to load than memory does, and does so in a process of its own.
  models.preload();
  const vouch: Vouch = (frame, cancel, caller) => answerFrame(services, frame, cancel, caller);
  let parts: Parts;
  try {
    parts = partsOver({ ...basics, progress, models }, store, key, vouch);
  } catch (error) {
    void models.stop();
    throw error;
  }
  const closing = new AbortController();
  const { upgrading, log } = parts;
  let isWaiting = false;
  const upgraded = async (): Promise<void> => {
    await upgrading.finish();
    if (!isWaiting || closing.signal.aborted) return;
    isWaiting = false;
    startJobs(parts, closing.signal);
  };
  const runner = verbRunner<Handled<DaemonVerb>, Parts>(HANDLERS, parts, (verb, effect) =>
    afterVerb(parts, verb, effect),
  );
  const services: Services = {
    ...parts,
    runner: heldBack(runner, (verb) =>
      upgrading.isDue && !saysNoMemory(verb) ? upgrading.finishInTime(upgraded()) : undefined,
    ),
    start() {
      isWaiting = upgrading.isDue;
      if (isWaiting) upgraded().catch((error: unknown) => log.failure('upgrading failed', error));
      else startJobs(parts, closing.signal);
    },
    close: () => stopJobs(parts, closing).finally(() => store.close()),
  };
  return services;
}
