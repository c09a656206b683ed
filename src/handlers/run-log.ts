import type { RunRow } from '../contract/answers/runs.ts';
import { DoryError } from '../contract/errors.ts';
import { KINDS, type Kind, ROLES } from '../contract/labels.ts';
import { localDay } from '../contract/plain-text.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import { inPlaceOf } from '../gate/audience.ts';
import { openCursor, sealCursor } from '../gate/cursor.ts';
import type { Gate } from '../gate/gate.ts';
import { say } from '../gate/say.ts';
import type { AtomColumns } from '../memory/atom-columns.ts';
import type { AtomSet } from '../memory/atom-set.ts';
import type { Memory } from '../memory/memory.ts';
import { noSuchRun, type Run } from '../memory/runs.ts';
import { type Clock, DAY, iso } from '../platform/clock.ts';
import type { Store } from '../store/store.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  clock: Clock;
  store: Store;
  memory: Memory;
  gate: Gate;
}

/** A run with those of its atoms that the caller may hear, and the few that are shown. */
interface HeardRun {
  run: Run;
  heard: number[];
  shown: number[];
}

interface Page {
  entries: HeardRun[];
  next: string | null;
}

const SAMPLES = 3;

/** Picks the few atoms that show what a run added. Remarks come last, and people's words come before assistants'. */
function samples({ kind, role }: AtomColumns, atoms: number[]): number[] {
  const rank = (n: number): number =>
    Number(KINDS[kind[n] ?? 0] === 'remark') * 2 + Number(ROLES[role[n] ?? 0] === 'assistant');
  return atoms.toSorted((first, second) => rank(first) - rank(second)).slice(0, SAMPLES);
}

/**
 * Leaves out a run that added only atoms which the caller may not hear. A reverted run is always listed, since the
 * revert itself is no secret.
 */
function* audible({ memory }: Needs, runs: Iterable<Run>, reach: AtomSet): Generator<Omit<HeardRun, 'shown'>> {
  for (const run of runs) {
    const heard = memory.runs.atoms(run, (n) => reach.has(n));
    if (heard.length > 0 || run.reverted) yield { run, heard };
  }
}

function oneRun(needs: Needs, { run: id = '', cursor, limit = 100 }: Input<'log'>, reach: AtomSet): Page {
  const { store, memory } = needs;
  const [entry] = audible(needs, [memory.runs.withId(id)], reach);
  if (!entry) throw noSuchRun();
  const from = cursor ? openCursor(store, 'run', cursor) : 0;
  const rest = entry.heard.filter((n) => n >= from);
  const next = rest[limit];
  return { entries: [{ ...entry, shown: rest.slice(0, limit) }], next: next ? sealCursor(store, 'run', next) : null };
}

function manyRuns(needs: Needs, { cursor, limit = 20 }: Input<'log'>, reach: AtomSet, since: number): Page {
  const { store, memory } = needs;
  const runs = memory.runs.newestFirst(since, cursor ? openCursor(store, 'runs', cursor) : undefined);
  const entries: HeardRun[] = [];
  for (const entry of audible(needs, runs, reach)) {
    if (entries.length === limit) return { entries, next: sealCursor(store, 'runs', entry.run.n) };
    entries.push({ ...entry, shown: samples(memory.atoms.columns, entry.heard) });
  }
  return { entries, next: null };
}

function daysOf(needs: Needs, reach: AtomSet, since: number): Answer<'log'>['days'] {
  const days = new Map<string, { day: string; runs: number; added: number }>();
  for (const { run, heard } of audible(needs, needs.memory.runs.newestFirst(since), reach)) {
    const day = localDay(run.startedAt);
    const { runs = 0, added = 0 } = days.get(day) ?? {};
    days.set(day, { day, runs: runs + 1, added: added + heard.length });
  }
  return [...days.values()];
}

function outline({ memory }: Needs, { run, heard }: HeardRun): Omit<RunRow, 'allowed' | 'messages' | 'atoms'> {
  const source = run.kind === 'distillation' ? null : memory.sources.get(run.origin);
  const kinds: Record<string, number> = {};
  for (const n of heard) {
    const kind = KINDS[memory.atoms.columns.kind[n] ?? 0] as Kind;
    kinds[kind] = (kinds[kind] ?? 0) + 1;
  }
  return {
    run_id: run.id,
    kind: run.kind,
    source_id: source?.id ?? null,
    source_kind: source?.kind ?? null,
    lane_id: source ? null : run.origin,
    started_at: iso(run.startedAt),
    reverted: Boolean(run.reverted),
    added: heard.length,
    kinds,
  };
}

export const RUN_LOG_HANDLERS: Handlers<'log', Needs> = {
  log: {
    run(needs, { input, audience }) {
      const { gate, clock } = needs;
      if ([input.run, input.since, input.week].filter(Boolean).length > 1)
        throw new DoryError('CLI_USAGE', 'Give at most one of --run, --since, --week.');
      const reach = gate.atomsFor(audience);
      const since = input.week ? clock() - 7 * DAY : input.since ? Date.parse(input.since) : 0;
      const { entries, next } = input.run ? oneRun(needs, input, reach) : manyRuns(needs, input, reach, since);

      const { ref, rows } = say(gate, audience, { verb: 'log', atoms: entries.flatMap(({ shown }) => shown) });
      const subject = inPlaceOf(audience, input.for);
      const judge = input.for || audience.hearsAll ? gate.reach(subject) : undefined;
      return {
        runs: entries.map((entry) => ({
          ...outline(needs, entry),
          allowed: judge ? entry.heard.filter((n) => judge.allows(n)).length : null,
          messages: audience.hearsAll ? entry.run.messages : null,
          atoms: entry.shown.flatMap((n) => {
            const row = rows.get(n);
            return row ? [{ ...row, ...judge?.verdict(n) }] : [];
          }),
        })),
        days: input.week ? daysOf(needs, reach, since) : null,
        next_cursor: next,
        for: judge ? subject.name : null,
        disclosure_ref: ref,
        reach: gate.summary(audience),
      };
    },
  },
};
