import type { Answer } from '../contract/verb-table.ts';
import type { Services } from '../daemon/services.ts';
import { diskSpace } from '../platform/disk.ts';
import { logFiles, sizeOf } from '../platform/log-file.ts';
import { childrenBytes, descriptors, threads, watches } from '../platform/resources.ts';
import { atomCount } from './status.ts';

/** Totals only: none of them depends on who asks, or tells one atom from another. */
export async function metricsOf(services: Services): Promise<Answer<'metrics'>> {
  const { store, paths, traffic, allowances, reading, memory, gate, intents, models } = services;
  const count = (query: string): number => store.sql<number>(query).pluck().get() ?? 0;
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
      requests: allowances.open,
      sources: sources.filter(({ id }) => reading.isReading(id)).length,
      labelling: count('SELECT count(*) FROM atoms WHERE due > 0 AND due = 1'),
      relabelling: count('SELECT count(*) FROM atoms WHERE due > 0 AND due = 2'),
      erasing: count('SELECT count(*) FROM atoms WHERE retired = 2'),
      downloads: models.downloads.size,
      intents: intents.listed().length,
    },
    sizes: {
      atoms: atomCount(services),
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
