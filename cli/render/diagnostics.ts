import type { DIAGNOSTIC_ANSWERS, LoggedEvent } from '../../src/contract/answers/diagnostics.ts';
import type { Answers } from '../../src/contract/answers/index.ts';
import type { Remedy } from '../../src/contract/errors.ts';
import { commandText, counted } from '../../src/contract/plain-text.ts';
import { day, facts, paragraphs, type Renderers, table } from './layout.ts';

const RUNS = { person: 'You run', agent: 'Anyone may run', dory: 'It passes by itself. To wait' };

function megabytes(bytes: number | null): string {
  return bytes === null ? 'unknown' : `${(bytes / 1e6).toLocaleString('en', { maximumFractionDigits: 1 })} MB`;
}

function outOf(used: number | null, limit: number | null): string | null {
  return used === null ? null : `${used}${limit === null ? '' : ` of ${limit}`}`;
}

function pairs(record: Record<string, unknown>): string {
  return Object.entries(record)
    .map(([key, value]) => `${key}=${typeof value === 'object' ? JSON.stringify(value) : value}`)
    .join(' ');
}

function eventLine({ at, level, event, facts: given }: LoggedEvent): string {
  const time = `${day(at)} ${new Date(at).toTimeString().slice(0, 8)}`;
  return `${time} ${level === 'incident' ? '!' : ' '} ${event}  ${pairs(given)}`.trimEnd();
}

function steps(remediation: Remedy[], lead: string): string[] {
  return remediation.map(({ argv }) => `${lead}: ${commandText(argv)}`);
}

function metricsText(metrics: Answers['dory-cli-metrics/1']): string {
  const { latency, sizes, memory, descriptors, watchers, disk } = metrics;
  return paragraphs(
    latency.length > 0 &&
      table(
        ['VERB', 'COUNT', 'P50 MS', 'P95 MS', 'P99 MS', 'MAX MS'],
        latency.map((row) => [row.verb, row.count, row.p50_ms, row.p95_ms, row.p99_ms, row.max_ms]),
      ),
    facts([
      ['Running', `${Math.round(metrics.uptime_ms / 1000)} s, with ${(metrics.cpu_ms / 1000).toFixed(1)} s of CPU`],
      ['Errors', pairs(metrics.errors)],
      ['Queues', pairs(metrics.queues)],
      ['Holds', `${counted(sizes.atoms, 'atom')}, ${counted(sizes.disclosures, 'disclosure')}`],
      ['Store', `${megabytes(sizes.store_bytes + sizes.store_log_bytes)}; ${megabytes(disk.free_bytes)} free`],
      ['Memory', `${megabytes(memory.rss_bytes)}; the models take ${megabytes(memory.models_rss_bytes)}`],
      ['Open files', outOf(descriptors.open, descriptors.limit)],
      ['Watches', outOf(watchers.watches, watchers.limit)],
    ]),
  );
}

export const DIAGNOSTIC_RENDERERS: Renderers<keyof typeof DIAGNOSTIC_ANSWERS> = {
  'dev.dory.agent.guide/1': ({ release, commands, safety, recovery_loop, mcp_tools, unsupported }) =>
    paragraphs(
      `Dory ${release} has ${commands.length} commands. With --json this guide has their flags, effects and schemas.`,
      safety.rules.map((rule) => `- ${rule}`).join('\n'),
      table(
        ['WHEN IT DOES NOT WORK', 'TO'],
        recovery_loop.map(({ argv, why }) => [commandText(argv), why]),
      ),
      table(
        ['MCP TOOL', 'CHANGES', 'SERVER'],
        mcp_tools.map(({ name, read_only, server }) => [name, read_only ? 'no' : 'yes', commandText(server)]),
      ),
      ...unsupported,
    ),
  'dev.dory.readiness/1': ({ state, stages }) =>
    paragraphs(
      state === 'degraded' ? 'Dory is usable, though degraded.' : `Dory is ${state}.`,
      table(
        null,
        stages.flatMap(({ name, state: word, detail, owner, remediation }) => [
          [word, name, detail],
          ...steps(remediation, RUNS[owner ?? 'agent']).map((step) => ['', '', step]),
        ]),
      ),
    ),
  'dev.dory.compat/1': ({ components }) =>
    table(
      ['PART', 'STATE', 'HERE', 'EXPECTED', ''],
      components.flatMap(({ name, state, found, expected, detail, remediation }) => [
        [name, state, found, expected, detail],
        ...steps(remediation, 'Run').map((step) => ['', '', '', '', step]),
      ]),
    ),
  'dev.dory.repair/1': ({ target, needed, applied, found, actions }) =>
    needed
      ? paragraphs(
          found,
          [applied ? 'Done:' : 'The repair would:', ...actions.map((action) => `- ${action}`)].join('\n'),
          !applied && `Nothing was changed. To make it: dory repair ${target} --apply`,
        )
      : `${found} There is nothing to repair.`,
  'dev.dory.event/1': eventLine,
  'dev.dory.events/1': ({ events, missed }) =>
    paragraphs(missed > 0 && `Too old to show: ${counted(missed, 'event')}.`, events.map(eventLine).join('\n')) ||
    'There are no new events.',
  'dev.dory.support.bundle/1': ({ path, bytes }) =>
    `Wrote ${path} (${Math.ceil(bytes / 1000)} kB).\nIt holds counts, times and closed words: no memory and no paths.`,
  'dory-cli-metrics/1': metricsText,
};
