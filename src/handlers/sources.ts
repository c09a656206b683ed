import { closeSync, opendirSync, openSync, statSync } from 'node:fs';
import { DoryError, systemCode } from '../contract/errors.ts';
import { plainJson } from '../contract/plain-text.ts';
import type { Answer, DaemonVerb, Input } from '../contract/verb-table.ts';
import type { Core, Services } from '../daemon/services.ts';
import {
  changeSource,
  describeSettings,
  describeSource,
  planSource,
  type SourcePlan,
  sourceRow,
} from '../ingest/source-changes.ts';
import type { Source } from '../memory/sources.ts';
import { isWithin } from '../platform/paths.ts';
import { refusalOf } from '../platform/refusals.ts';
import { realPath } from '../platform/repository.ts';
import { scrubSecrets } from '../text/secrets/scrub.ts';
import type { Handler, Handlers } from './handler.ts';
import { CONNECTION_HANDLERS } from './source-connections.ts';
import { SOURCE_REPORT_HANDLERS } from './source-reports.ts';

/** From the state that does the most to the one that does the least. */
const STATES: readonly Source['state'][] = ['active', 'paused', 'disabled', 'removed'];

/** The real path of a file or folder that the person wants read. */
export function readablePath({ paths }: Core, given: string, type: 'file' | 'folder'): string {
  const path = realPath(given);
  const refuse = (why: string, hint?: string): never => {
    throw new DoryError('SOURCE_UNREADABLE', `${plainJson(scrubSecrets(given))} ${why}.`, { hint });
  };
  if (isWithin(path, realPath(paths.home))) refuse("lies in Dory's own home");
  try {
    // The privacy settings of macOS show only when it is opened.
    const stats = statSync(path);
    if (type === 'file' && stats.isFile()) closeSync(openSync(path, 'r'));
    else if (type === 'folder' && stats.isDirectory()) opendirSync(path).closeSync();
    else refuse(`is not a ${type}`);
  } catch (error) {
    if (error instanceof DoryError) throw error;
    const { cause, message } = refusalOf(error);
    if (cause === 'missing') refuse('does not exist');
    if (cause === 'blocked') refuse('is blocked by macOS', message);
    refuse(`cannot be read${cause === 'forbidden' ? ': no permission' : ''} (${systemCode(error)})`);
  }
  return path;
}

function planFolder(core: Core, input: Input<'source add-root'>): SourcePlan {
  return planSource(core, 'folder', readablePath(core, input.folder, 'folder'), input);
}

function planSettings(
  { memory }: Core,
  { sourceId, domain, contained }: Input<'source set'>,
): SourcePlan & { now: Source } {
  if (domain === undefined && contained === undefined)
    throw new DoryError('CLI_USAGE', 'Give --domain, --contained or --no-contained.');
  const now = memory.sources.get(sourceId);
  return { now, source: { ...now, domain: domain ?? now.domain, contained: contained ?? now.contained }, notice: null };
}

function connect(services: Services, { source, notice }: SourcePlan): Answer<'source connect'> {
  return { ...sourceRow(changeSource(services, source, true)), notice };
}

/** Anyone may ask for these, so one never takes a source back to a state that does more. */
function quieten(state: Source['state']): Handler<'source pause' | 'source disable' | 'source remove'> {
  return {
    run(services, { input }) {
      const now = services.memory.sources.get(input.sourceId);
      if (state === 'paused' && now.path === '') {
        throw new DoryError(
          'SOURCE_NOT_APPLICABLE',
          'Dory is told what is in this source, so there is no reading to pause.',
        );
      }
      const quieter = STATES.indexOf(state) > STATES.indexOf(now.state);
      return { ...sourceRow(quieter ? changeSource(services, { ...now, state }, false) : now), notice: null };
    },
  };
}

export const SOURCE_HANDLERS: Handlers<Extract<DaemonVerb, `source ${string}`>> = {
  ...CONNECTION_HANDLERS,
  ...SOURCE_REPORT_HANDLERS,

  'source add-root': {
    propose(core, { input }) {
      const plan = planFolder(core, input);
      const what = `Read the Markdown, text, PDF and Word files in ${plainJson(plan.source.path)}, and your own commit messages there, as your words, and keep reading.`;
      return { summary: [what, ...describeSettings(plan)] };
    },
    run: (services, { input }) => connect(services, planFolder(services, input)),
  },

  'source set': {
    narrows(core, { input }) {
      // Either change of domain widens: it hands the atoms to whoever hears the other one.
      const { now, source } = planSettings(core, input);
      return source.domain === now.domain && (source.contained || !now.contained);
    },
    propose(core, { input }) {
      const plan = planSettings(core, input);
      return { summary: [`Change ${describeSource(core, plan.now)}.`, ...describeSettings(plan)] };
    },
    run(services, { input }) {
      const { now, source } = planSettings(services, input);
      return { ...sourceRow(changeSource(services, source, now.contained && !source.contained)), notice: null };
    },
  },

  'source pause': quieten('paused'),
  'source disable': quieten('disabled'),
  'source remove': quieten('removed'),

  'source resume': {
    propose(core, { input }) {
      const source = core.memory.sources.get(input.sourceId);
      const what = `Read ${describeSource(core, source)} again, and say what came from it. It is ${source.state} now.`;
      return { summary: [what, ...describeSettings({ source, notice: null })] };
    },
    run(services, { input }) {
      const source = { ...services.memory.sources.get(input.sourceId), state: 'active' } as const;
      return { ...sourceRow(changeSource(services, source, false)), notice: null };
    },
  },
};
