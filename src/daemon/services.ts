import { Approver } from '../consent/approver.ts';
import { Intents } from '../consent/intents.ts';
import type { Caller, Reply } from '../contract/wire.ts';
import { Gate } from '../gate/gate.ts';
import { Erasing } from '../ingest/erasing.ts';
import { Intake } from '../ingest/intake.ts';
import { Labelling } from '../ingest/labelling.ts';
import { type Memory, openMemory } from '../memory/memory.ts';
import { Models } from '../models/models.ts';
import { Changes } from '../platform/changes.ts';
import type { Clock } from '../platform/clock.ts';
import { Log } from '../platform/log.ts';
import type { Paths } from '../platform/paths.ts';
import { RecallIndex } from '../recall/recall-index.ts';
import { Network } from '../store/network.ts';
import type { Store } from '../store/store.ts';
import { answerFrame } from './dispatch.ts';
import { PageServer } from './page-server.ts';
import { type ContinuityPart, openContinuity, startContinuity, stopContinuity } from './parts/continuity.ts';
import { type KeysPart, startKeys, stopKeys } from './parts/keys.ts';
import { type LanesPart, openLanes, stopLanes } from './parts/lanes.ts';
import { type OperationsPart, openOperations, startOperations, stopOperations } from './parts/operations.ts';
import { openSandboxes, type SandboxesPart, startSandboxes, stopSandboxes } from './parts/sandboxes.ts';
import { openSources, type SourcesPart, startSources, stopSources } from './parts/sources.ts';
import { RemoteServer } from './remote-server.ts';

/** What the background jobs and the handlers share. */
export interface Core {
  paths: Paths;
  clock: Clock;
  log: Log;
  store: Store;
  memory: Memory;
  gate: Gate;
  index: RecallIndex;
  models: Models;
  /** Notified whenever reading, labelling or a model has moved on. */
  progress: Changes;
}

/** Asks the dispatcher for a caller whose credential or login the daemon's own server has checked. */
export type Vouch = (frame: string, cancel: AbortSignal, caller: Caller) => Promise<Reply>;

/** What each of the parts in `parts/` is built on. */
export interface Base extends Core {
  startedAt: number;
  intake: Intake;
  labelling: Labelling;
  erasing: Erasing;
  intents: Intents;
  approver: Approver;
  network: Network;
  page: PageServer;
  remote: RemoteServer;
  /** Stops the daemon after the answers that are under way. */
  requestStop(): void;
}

export interface Services
  extends Base,
    KeysPart,
    SourcesPart,
    LanesPart,
    ContinuityPart,
    SandboxesPart,
    OperationsPart {}

export function openServices(
  paths: Paths,
  clock: Clock,
  store: Store,
  requestStop: () => void,
  keys: KeysPart,
): Services {
  const log = new Log(paths.log, clock);
  const progress = new Changes();
  const memory = openMemory(store);
  const gate = new Gate(store, memory, paths.ledgerHead, clock);
  const models = new Models({ paths, store, log, progress }, () => labelling.review());
  const index = new RecallIndex(store, memory.atoms.columns, models);
  const core = { paths, clock, log, store, memory, gate, index, models, progress };
  const labelling: Labelling = new Labelling(core);
  const intake = new Intake(core, labelling);
  const vouch: Vouch = (frame, cancel, caller) => answerFrame(services, frame, cancel, caller);
  const base = {
    ...core,
    startedAt: clock(),
    intake,
    labelling,
    erasing: new Erasing(core, intake),
    intents: new Intents(store, clock),
    approver: new Approver(store, clock),
    network: new Network(store),
    page: new PageServer(core, vouch),
    remote: new RemoteServer(core, vouch),
    requestStop,
  };
  const services: Services = {
    ...base,
    ...keys,
    ...openSources(base),
    ...openLanes(base),
    ...openContinuity(base),
    ...openSandboxes(base, vouch),
    ...openOperations(base),
  };
  return services;
}

export function startJobs(services: Services): void {
  services.models.start();
  services.labelling.review();
  for (const start of [startKeys, startSources, startContinuity, startSandboxes, startOperations]) start(services);
  void services.remote.resume();
  services.erasing.finish().catch(() => {});
}

export async function closeServices(services: Services): Promise<void> {
  const { labelling, erasing, models, projections, gate, store } = services;
  services.remote.close();
  await services.page.close();
  const parts = [stopKeys, stopSources, stopLanes, stopContinuity, stopSandboxes, stopOperations].map((stop) =>
    stop(services),
  );
  await Promise.all([...parts, labelling.stop(), erasing.stop(), models.stop()]);
  projections.stop();
  gate.ledger.saveHead();
  store.close();
}
