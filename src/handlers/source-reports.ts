import { plainJson } from '../contract/plain-text.ts';
import { connecting } from '../contract/source-kinds.ts';
import type { Answer } from '../contract/verb-table.ts';
import type { Audience } from '../gate/audience.ts';
import type { Gate } from '../gate/gate.ts';
import { say } from '../gate/say.ts';
import type { Reading } from '../ingest/reading/reading.ts';
import { sourceRow } from '../ingest/source-changes.ts';
import { MOST_PROBLEMS } from '../memory/files.ts';
import type { Memory } from '../memory/memory.ts';
import type { Source } from '../memory/sources.ts';
import { iso } from '../platform/clock.ts';
import { discover } from '../platform/discovery.ts';
import { scrubSecrets } from '../text/secrets/scrub.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  memory: Memory;
  gate: Gate;
  reading: Reading;
}

type SourceStatus = Answer<'source status'>['sources'][number];
type Period = { from: number; to: number };

/**
 * Gives the period that each source's atoms span. Only atoms in the caller's reach count, since even the dates of a
 * journal are private.
 */
function periodsHeard({ gate, memory }: Needs, audience: Audience): Map<string, Period> {
  const { end, place, saidAt } = memory.atoms.columns;
  const heard = gate.atomsFor(audience);
  const periods = new Map<string, Period>();
  for (let n = 1; n < end; n++) {
    const at = saidAt[n] ?? NaN;
    const source = heard.has(n) && !Number.isNaN(at) && memory.places.get(place[n] ?? 0)?.source;
    if (!source) continue;
    const { from = at, to = at } = periods.get(source) ?? {};
    periods.set(source, { from: Math.min(from, at), to: Math.max(to, at) });
  }
  return periods;
}

function statusOf(needs: Needs, audience: Audience, source: Source, period: Period | undefined): SourceStatus {
  const { gate, memory, reading } = needs;
  const files = memory.files.of(source.id);
  const trouble = reading.troubles.get(source.id);
  const problems = files.flatMap((file) => file.problems.map((problem) => ({ ...problem, path: file.path })));
  const skipped: Record<string, number> = {};
  const reasons = new Map<string, SourceStatus['reasons'][number]>();
  for (const { cause, message } of problems) {
    skipped[cause] = (skipped[cause] ?? 0) + 1;
    reasons.set(message, { cause, message, count: (reasons.get(message)?.count ?? 0) + 1 });
  }
  const unread = new Set([
    ...reading.waiting(source.id),
    ...files.filter(({ stamp }) => stamp === null).map(({ path }) => path),
  ]);
  const read = files.filter(({ path }) => !unread.has(path)).length;

  // The name of a file can give away as much as its text.
  const shown = audience.hearsAll ? problems.slice(0, MOST_PROBLEMS) : [];
  const names = shown.map(({ path }) => ({ text: scrubSecrets(path) }));
  const words = shown.length > 0 ? say(gate, audience, { verb: 'source status', atoms: [], words: names }).words : [];

  const named = audience.hearsAll || gate.mayName(source.path);
  return {
    ...sourceRow(source),
    path: (named && source.path) || null,
    reading: reading.stateOf(source),
    trouble: trouble ? { cause: trouble.cause, message: trouble.message } : null,
    progress: { read, total: read + unread.size },
    covers: period ? { from: iso(period.from), to: iso(period.to) } : null,
    files: files.length,
    atoms: memory.atoms.countIn(source.id),
    skipped,
    reasons: [...reasons.values()],
    problems: shown.map(({ line, cause, message }, at) => ({ file: words[at] ?? null, line, cause, message })),
    added_at: iso(source.addedAt),
  };
}

export const SOURCE_REPORT_HANDLERS: Handlers<'source status' | 'source discover', Needs> = {
  'source status': {
    run(needs, { audience }) {
      const periods = periodsHeard(needs, audience);
      return {
        sources: needs.memory.sources.all().map((source) => statusOf(needs, audience, source, periods.get(source.id))),
        reach: needs.gate.summary(audience),
      };
    },
  },

  'source discover': {
    propose: (_needs, { input }) => ({
      summary: [
        `Look for transcripts, notes vaults and exports in your home folder${input.in ? ` and in ${input.in.map((path) => plainJson(path)).join(', ')}` : ''}, and show their paths.`,
        'Nothing is read or connected.',
      ],
    }),
    async run({ gate, memory }, { input, audience }) {
      const { found, closed } = await discover(process.env, input.in);
      const paths = [...found, ...closed].map(({ path }) => (path === '' ? undefined : { text: path }));
      const { words } = say(gate, audience, { verb: 'source discover', atoms: [], words: paths });
      const sources = memory.sources.own().filter(({ state }) => state !== 'removed');
      return {
        found: found.map(({ kind, what, path, conversations }, at) => ({
          ...{ kind, what, path: words[at] ?? null, conversations },
          source_id: sources.findLast((each) => each.kind === kind && (path === '' || each.path === path))?.id ?? null,
          argv: ['dory', ...connecting({ kind, path: words[at] ?? '' })],
        })),
        closed: closed.map((each, at) => ({ ...each, path: words[found.length + at] ?? null })),
      };
    },
  },
};
