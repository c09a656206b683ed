import { DoryError } from '../contract/errors.ts';
import { plainJson } from '../contract/plain-text.ts';
import { isConnectable } from '../contract/source-kinds.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import type { Gate } from '../gate/gate.ts';
import { changeTranscripts, startsActions } from '../ingest/connecting.ts';
import type { Reading } from '../ingest/reading/reading.ts';
import type { Watching } from '../ingest/reading/watching.ts';
import {
  afresh,
  changeSource,
  describeSettings,
  openedIf,
  planSource,
  READS_ACTIONS,
  readablePath,
  type SourcePlan,
  sourceRow,
} from '../ingest/source-changes.ts';
import { overruledContainment, readAgain, sourceDetails } from '../ingest/source-details.ts';
import type { Memory } from '../memory/memory.ts';
import type { Source } from '../memory/sources.ts';
import type { Clock } from '../platform/clock.ts';
import type { Log } from '../platform/log.ts';
import type { Paths } from '../platform/paths.ts';
import type { Store } from '../store/store.ts';
import type { Handler, Handlers } from './handler.ts';

interface Needs {
  paths: Paths;
  clock: Clock;
  log: Log;
  store: Store;
  memory: Memory;
  gate: Gate;
  reading: Reading;
  watching: Watching;
}

/** From the state that does the most to the one that does the least. */
const STATES: readonly Source['state'][] = ['active', 'paused', 'disabled', 'removed'];

function planFolder(needs: Needs, input: Input<'source add-root'>): SourcePlan {
  return planSource(needs, 'folder', readablePath(needs.paths, input.folder, 'folder'), input, input.folder);
}

function planSettings(
  { memory }: Needs,
  { sourceId, domain, contained, actions }: Input<'source set'>,
): SourcePlan & { now: Source } {
  if (domain === undefined && contained === undefined && actions === undefined)
    throw new DoryError('CLI_USAGE', 'Give --domain, --contained, --no-contained, --actions or --no-actions.');
  const now = memory.sources.get(sourceId);
  if (actions !== undefined && (!isConnectable(now.kind) || now.options?.machine))
    throw new DoryError(
      'SOURCE_NOT_APPLICABLE',
      "Only an assistant's transcripts on this machine have actions to read.",
    );
  const kept = actions === undefined ? now.options : ({ ...now.options, actions: actions ? 'yes' : 'no' } as const);
  const options =
    now.kind === 'folder' && contained === !now.contained
      ? { machine: now.options?.machine, ...openedIf(!contained) }
      : kept;
  return {
    now,
    source: { ...now, options, domain: domain ?? now.domain, contained: contained ?? now.contained },
    notice: null,
  };
}

function connect(needs: Needs, { source, notice }: SourcePlan): Answer<'source connect'> {
  return { ...sourceRow(changeSource(needs, source, true)), notice };
}

/** Anyone may ask for these, so one never takes a source back to a state that does more. */
function quieten(state: Source['state']): Handler<'source pause' | 'source disable' | 'source remove', Needs> {
  return {
    run(needs, { input }) {
      const now = needs.memory.sources.get(input.sourceId);
      if (state === 'paused' && (now.path === '' || now.options?.machine)) {
        throw new DoryError(
          'SOURCE_NOT_APPLICABLE',
          'Dory is told what is in this source, so there is no reading to pause.',
        );
      }
      const quieter = STATES.indexOf(state) > STATES.indexOf(now.state);
      return { ...sourceRow(quieter ? changeSource(needs, { ...now, state }, false) : now), notice: null };
    },
  };
}

export const SOURCE_HANDLERS: Handlers<
  `source ${'add-root' | 'set' | 'pause' | 'disable' | 'remove' | 'resume'}`,
  Needs
> = {
  'source add-root': {
    propose(needs, { input }) {
      const plan = planFolder(needs, input);
      const what = `Read the Markdown, text, PDF and Word files in ${plainJson(plan.source.path)}, and your own commit messages there, as your words, and keep reading.`;
      return {
        summary: [what, ...readAgain(needs.memory, plan), ...overruledContainment(plan), ...describeSettings(plan)],
        details: (person) => sourceDetails(needs.gate, person, plan),
      };
    },
    run: (needs, { input }) => connect(needs, planFolder(needs, input)),
  },

  'source set': {
    narrows(needs, { input }) {
      // Either change of domain widens: it hands the atoms to whoever hears the other one.
      const plan = planSettings(needs, input);
      const { now, source } = plan;
      return source.domain === now.domain && (source.contained || !now.contained) && !startsActions(needs.memory, plan);
    },
    propose(needs, { input }) {
      const plan = planSettings(needs, input);
      return {
        summary: [
          `Change ${needs.gate.describeSource(plan.now)}.`,
          ...(startsActions(needs.memory, plan) ? [READS_ACTIONS] : []),
          ...describeSettings(plan),
        ],
        details: (person) => [...overruledContainment(plan), ...sourceDetails(needs.gate, person, plan)],
      };
    },
    run(needs, { input }) {
      const plan = planSettings(needs, input);
      const { now, source } = plan;
      const lifts = now.contained && !source.contained;
      const changed =
        input.actions === undefined ? changeSource(needs, source, lifts) : changeTranscripts(needs, plan, lifts);
      return { ...sourceRow(changed), notice: null };
    },
  },

  'source pause': quieten('paused'),
  'source disable': quieten('disabled'),
  'source remove': quieten('removed'),

  'source resume': {
    propose(needs, { input }) {
      const source = needs.memory.sources.get(input.sourceId);
      const what = `Read ${needs.gate.describeSource(source)} again, and say what came from it. It is ${source.state} now.`;
      const plan = { source: { ...source, state: 'active' as const }, notice: null };
      return {
        summary: [what, ...readAgain(needs.memory, plan), ...describeSettings(plan)],
        details: (person) => [...overruledContainment(plan), ...sourceDetails(needs.gate, person, plan)],
      };
    },
    run(needs, { input }) {
      const { memory, clock } = needs;
      const now = memory.sources.get(input.sourceId);
      // An erased source may have been connected afresh already.
      const latest = now.state === 'removed' && now.watched ? (memory.sources.find(now.kind, now.path) ?? now) : now;
      const source = { ...afresh(memory, latest, clock()), state: 'active' } as const;
      return { ...sourceRow(changeSource(needs, source, false)), notice: null };
    },
  },
};
