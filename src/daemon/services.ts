import { Intents } from '../consent/intents.ts';
import { PassphraseApprover } from '../consent/passphrase-approver.ts';
import { Gate } from '../gate/gate.ts';
import { type Memory, openMemory } from '../memory/memory.ts';
import { Changes } from '../platform/changes.ts';
import type { Clock } from '../platform/clock.ts';
import type { Paths } from '../platform/paths.ts';
import { Projections } from '../projections/projections.ts';
import { RecallIndex } from '../recall/recall-index.ts';
import { Store } from '../store/store.ts';
import { storeKey } from '../store/store-key.ts';
import { Intake } from './intake.ts';
import { Erasing } from './jobs/erasing.ts';
import { Labelling } from './jobs/labelling.ts';
import { Models } from './jobs/models.ts';
import { Reading } from './jobs/reading.ts';
import { Watching } from './jobs/watching.ts';
import { Log } from './log.ts';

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

export interface Services extends Core {
  startedAt: number;
  intake: Intake;
  reading: Reading;
  watching: Watching;
  labelling: Labelling;
  erasing: Erasing;
  projections: Projections;
  intents: Intents;
  approver: PassphraseApprover;
  /** Stops the daemon after the answers that are under way. */
  requestStop(): void;
}

export function openServices(paths: Paths, clock: Clock, requestStop: () => void): Services {
  const log = new Log(paths.log, clock);
  const store = new Store(paths.store, storeKey(paths));
  const progress = new Changes();
  const memory = openMemory(store);
  const gate = new Gate(store, memory, paths.ledgerHead, clock);
  const models = new Models({ paths, store, log, progress }, () => labelling.review());
  const index = new RecallIndex(store, memory.atoms.columns, models);
  const core = { paths, clock, log, store, memory, gate, index, models, progress };
  const labelling: Labelling = new Labelling(core);
  const intake = new Intake(core, labelling);
  const reading = new Reading(core, intake);
  return {
    ...core,
    startedAt: clock(),
    intake,
    reading,
    watching: new Watching(core, reading),
    labelling,
    erasing: new Erasing(core, intake),
    projections: new Projections(gate, (error) => log.failure('projection failed', error)),
    intents: new Intents(store, clock),
    approver: new PassphraseApprover(store, clock),
    requestStop,
  };
}

export function startJobs({ models, labelling, watching, erasing, projections, progress }: Services): void {
  void projections.start(progress);
  models.start();
  labelling.review();
  watching.start();
  erasing.finish().catch(() => {});
}

export async function closeServices(services: Services): Promise<void> {
  const { watching, reading, labelling, erasing, models, projections, gate, store } = services;
  await Promise.all([watching.stop(), reading.stop(), labelling.stop(), erasing.stop(), models.stop()]);
  projections.stop();
  gate.ledger.saveHead();
  store.close();
}
