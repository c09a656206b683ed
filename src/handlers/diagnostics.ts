import type { Intents } from '../consent/intents.ts';
import { counted } from '../contract/plain-text.ts';
import { type Diagnosis, repaired } from '../contract/repairs.ts';
import type { Answer } from '../contract/verb-table.ts';
import type { Gate } from '../gate/gate.ts';
import type { Erasing } from '../ingest/erasing.ts';
import { indexFaults, mendIndexes } from '../ingest/index-repair.ts';
import type { Labelling } from '../ingest/labelling.ts';
import type { Reading } from '../ingest/reading/reading.ts';
import type { Memory } from '../memory/memory.ts';
import type { Models } from '../models/models.ts';
import type { ClockWatch } from '../platform/clock-watch.ts';
import { diskSpace } from '../platform/disk.ts';
import { logFiles, sizeOf } from '../platform/log.ts';
import type { Paths } from '../platform/paths.ts';
import { childrenBytes, descriptors, threads, watches } from '../platform/resources.ts';
import type { RecallIndex } from '../recall/recall-index.ts';
import type { Store } from '../store/store.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  paths: Paths;
  store: Store;
  memory: Memory;
  models: Models;
  index: RecallIndex;
  gate: Gate;
  labelling: Labelling;
  erasing: Erasing;
  reading: Reading;
  intents: Intents;
  rateLimits: { open: number };
  traffic: Pick<Answer<'metrics'>, 'latency' | 'errors'>;
  clockWatch: ClockWatch;
}

/** Totals only: none of them depends on who asks, or tells one atom from another. */
async function metricsOf(needs: Needs): Promise<Answer<'metrics'>> {
  const { paths, traffic, rateLimits, reading, memory, gate, intents, models } = needs;

  const [files, watched, disk] = [await descriptors(), watches(), diskSpace(paths.home)];
  const { rss, heapUsed, external } = process.memoryUsage();
  const { user, system } = process.cpuUsage();
  const sources = memory.sources.all().filter(({ state }) => state === 'active');
  return {
    uptime_ms: Math.round(process.uptime() * 1000),
    cpu_ms: Math.round((user + system) / 1000),
    latency: traffic.latency,
    errors: traffic.errors,
    queues: {
      requests: rateLimits.open,
      sources: sources.filter(({ id }) => reading.isReading(id)).length,
      labelling: memory.labelQueue.waiting('label'),
      relabelling: memory.labelQueue.waiting('relabel'),
      erasing: memory.atoms.countCondemned(),
      downloads: models.downloads.size,
      intents: intents.listed().length,
    },
    sizes: {
      atoms: memory.atoms.count,
      disclosures: gate.ledger.length,
      store_bytes: sizeOf(paths.store),
      store_log_bytes: sizeOf(`${paths.store}-wal`),
      log_bytes: logFiles(paths.log).reduce((sum, file) => sum + sizeOf(file), 0),
    },
    descriptors: { open: files.used, limit: files.limit },
    threads: threads(),
    disk: { free_bytes: disk.freeBytes, total_bytes: disk.totalBytes },
    watchers: {
      sources: sources.filter((source) => source.watched).length,
      watches: watched.used,
      limit: watched.limit,
    },
    memory: { rss_bytes: rss, heap_bytes: heapUsed, buffer_bytes: external, models_rss_bytes: await childrenBytes() },
  };
}

async function diagnoseIndexes(needs: Needs, cancel: AbortSignal): Promise<Diagnosis> {
  const faults = await indexFaults(needs);
  const { postings, vectors, strayVectors } = faults;
  const wrong = postings === null ? 'cannot be read' : `is wrong for ${counted(postings, 'atom')}`;
  const steps = [
    postings !== 0 && [`The keyword index ${wrong}.`, 'Make the keyword index again from the stored text.'],
    vectors.length > 0 && [`The vector is missing for ${counted(vectors.length, 'atom')}.`, 'Embed those again.'],
    strayVectors.length > 0 && [
      `There is no atom for ${counted(strayVectors.length, 'vector')}.`,
      'Delete those vectors.',
    ],
  ].filter((step) => step !== false);
  return {
    found: steps.map(([found]) => found).join(' ') || 'The indexes match the stored text.',
    actions: steps.map(([, action]) => action as string),
    mend: () => mendIndexes(needs, faults, cancel),
  };
}

function diagnoseClock({ clockWatch }: Needs): Diagnosis {
  const fault = clockWatch.look();
  if (!fault) return { found: 'The clock has not been set back.', actions: [] };
  const actions = ['Take the present time as right. What is dated later keeps its date.'];
  return { found: fault.message, actions, mend: () => clockWatch.accept() };
}

export const DIAGNOSTIC_HANDLERS: Handlers<'metrics' | 'repair indexes' | 'repair clock', Needs> = {
  metrics: { run: metricsOf },
  'repair indexes': {
    run: async (needs, { input, cancel }) => repaired('indexes', await diagnoseIndexes(needs, cancel), input.apply),
  },
  'repair clock': { run: (needs, { input }) => repaired('clock', diagnoseClock(needs), input.apply) },
};
