import { accessSync, constants, statSync } from 'node:fs';
import { join } from 'node:path';
import { DoryError, systemCode } from '../../contract/errors.ts';
import { counted, plainJson } from '../../contract/plain-text.ts';
import type { Answer, Input } from '../../contract/verb-table.ts';
import type { Audience } from '../../gate/audience.ts';
import { say } from '../../gate/say.ts';
import { MOST_PROBLEMS } from '../../memory/files.ts';
import { scrubSecrets } from '../../memory/secrets/scrub.ts';
import type { Source } from '../../memory/sources.ts';
import { assistantFolder } from '../../platform/assistant-folders.ts';
import { iso } from '../../platform/clock.ts';
import { isWithin } from '../../platform/paths.ts';
import { realPath } from '../../platform/repository.ts';
import type { Handlers } from '../handler.ts';
import type { Core, Services } from '../services.ts';
import { changeSource, describeSettings, describeSource, type Plan, planSource, sourceRow } from '../source-changes.ts';

type SourceStatus = Answer<'source status'>['sources'][number];

/** The real path of a file or folder that the person wants read. */
export function readablePath({ paths }: Core, given: string, type: 'file' | 'folder'): string {
  const path = realPath(given);
  const refuse = (why: string): never => {
    throw new DoryError('SOURCE_UNREADABLE', `${plainJson(scrubSecrets(given))} ${why}.`);
  };
  if (isWithin(path, realPath(paths.home))) refuse("lies in Dory's own home");
  try {
    accessSync(path, constants.R_OK);
  } catch (error) {
    refuse(/^ENO/.test(systemCode(error)) ? 'does not exist' : `cannot be read: no permission (${systemCode(error)})`);
  }
  const stats = statSync(path);
  return (type === 'file' ? stats.isFile() : stats.isDirectory()) ? path : refuse(`is not a ${type}`);
}

function planTranscripts(core: Core, input: Input<'source connect'>): Plan {
  const path = realPath(join(realPath(input.path ?? assistantFolder(input.kind)), 'projects'));
  const { source, notice } = planSource(core, input.kind, path, input);
  const skips = input.skip?.map(realPath) ?? (input.skipNone ? [] : source.skips);
  return { source: { ...source, skips }, notice };
}

/** The projects that the source skips now, and would no longer. */
function unskipped({ memory }: Core, { source }: Plan): string[] {
  return memory.sources.find(source.kind, source.path)?.skips?.filter((root) => !source.skips?.includes(root)) ?? [];
}

function describeSkips(core: Core, plan: Plan): string[] {
  const [skipped, again] = [plan.source.skips?.length ?? 0, unskipped(core, plan).length];
  return [
    ...(skipped > 0 ? [`Leave out the conversations in ${counted(skipped, 'project')}.`] : []),
    ...(again > 0 ? [`Read ${counted(again, 'project')} that it has skipped until now.`] : []),
  ];
}

function planFolder(core: Core, input: Input<'source add-root'>): Plan {
  return planSource(core, 'folder', readablePath(core, input.folder, 'folder'), input);
}

function planSettings({ memory }: Core, { sourceId, domain, contained }: Input<'source set'>): Plan & { now: Source } {
  if (domain === undefined && contained === undefined)
    throw new DoryError('CLI_USAGE', 'Give --domain, --contained or --no-contained.');
  const now = memory.sources.get(sourceId);
  return { now, source: { ...now, domain: domain ?? now.domain, contained: contained ?? now.contained }, notice: null };
}

function connect(services: Services, { source, notice }: Plan): Answer<'source connect'> {
  return { ...sourceRow(changeSource(services, source, true)), notice };
}

function statusOf({ gate, memory, reading, store }: Services, audience: Audience, source: Source): SourceStatus {
  const files = memory.files.of(source.id);
  const trouble = reading.troubles.get(source.id);
  const problems = files.flatMap((file) => file.problems.map((problem) => ({ ...problem, path: file.path })));
  const skipped: Record<string, number> = {};
  for (const { cause } of problems) skipped[cause] = (skipped[cause] ?? 0) + 1;

  // The name of a file can give away as much as its text.
  const shown = audience.hearsAll ? problems.slice(0, MOST_PROBLEMS) : [];
  const names = shown.map(({ path }) => ({ text: scrubSecrets(path) }));
  const words = shown.length > 0 ? say(gate, audience, { verb: 'source status', atoms: [], words: names }).words : [];
  const atoms = store
    .sql<number>('SELECT count(*) FROM places JOIN atoms ON place = places.n WHERE source = ?')
    .pluck();
  const named = audience.hearsAll || gate.mayName(source.path);
  const settled = source.watched && source.state === 'active' ? 'watching' : 'done';
  return {
    ...sourceRow(source),
    path: (named && source.path) || null,
    reading: reading.isReading(source.id) ? 'reading' : ((trouble?.cause as SourceStatus['reading']) ?? settled),
    files: files.length,
    atoms: atoms.get(source.id) ?? 0,
    skipped,
    problems: shown.map(({ line, cause, message }, at) => ({ file: words[at] ?? null, line, cause, message })),
    added_at: iso(source.addedAt),
  };
}

export const SOURCE_HANDLERS: Handlers<
  'source connect' | 'source add-root' | 'source set' | 'source remove' | 'source status'
> = {
  'source connect': {
    propose(core, { input }) {
      const plan = planTranscripts(core, input);
      const what = `Read what you typed to ${input.kind}, in ${plainJson(plan.source.path)}, and keep reading.`;
      return { summary: [what, ...describeSkips(core, plan), ...describeSettings(plan)] };
    },
    run(services, { input }) {
      const plan = planTranscripts(services, input);
      const { files } = services.memory;
      const { id } = plan.source;
      return services.store.write(() => {
        // What was skipped lies behind the bookmarks.
        if (id && unskipped(services, plan).length > 0) for (const { path } of files.of(id)) files.rewind(id, path);
        return connect(services, plan);
      });
    },
  },

  'source add-root': {
    propose(core, { input }) {
      const plan = planFolder(core, input);
      const what = `Read the Markdown and text in ${plainJson(plan.source.path)} as your words, and keep reading.`;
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

  'source remove': {
    run(services, { input }) {
      const source = { ...services.memory.sources.get(input.sourceId), state: 'removed' } as const;
      return { ...sourceRow(changeSource(services, source, false)), notice: null };
    },
  },

  'source status': {
    run: (services, { audience }) => ({
      sources: services.memory.sources.all().map((source) => statusOf(services, audience, source)),
      reach: services.gate.summary(audience),
    }),
  },
};
