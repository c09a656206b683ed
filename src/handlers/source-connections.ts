import { DoryError } from '../contract/errors.ts';
import { spelling } from '../contract/parameters.ts';
import { counted, plainJson } from '../contract/plain-text.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import { SOURCE_VERBS } from '../contract/verbs/sources.ts';
import type { Core, Services } from '../daemon/services.ts';
import { changeSource, describeSettings, planSource, type SourcePlan, sourceRow } from '../ingest/source-changes.ts';
import type { Source } from '../memory/sources.ts';
import { assistantFolder, cursorStore } from '../platform/assistant-folders.ts';
import { realPath } from '../platform/repository.ts';
import { NOTION_URL, NotionApi, NotionFailure, notionAddress } from '../sources/notion/api.ts';
import type { Call, Handlers } from './handler.ts';

type Connect = Input<'source connect'>;

const TOKEN = 'the Notion token';
const CHECK_MS = 30_000;

function refuseStrayFlags(input: Connect): void {
  const notion = input.kind === 'notion';
  const applies = {
    path: !notion,
    skip: !notion,
    skipNone: !notion,
    editorStore: input.kind === 'cursor',
    baseUrl: notion,
    workspace: notion,
  };
  for (const key of Object.keys(applies) as (keyof typeof applies)[]) {
    if (applies[key] || input[key] === undefined) continue;
    throw new DoryError(
      'CLI_USAGE',
      `${spelling(key, SOURCE_VERBS['source connect'].parameters[key])} does not apply to ${input.kind}.`,
    );
  }
}

function planConnection(core: Core, input: Connect): SourcePlan {
  const { kind } = input;
  refuseStrayFlags(input);
  if (kind === 'notion') return planSource(core, kind, notionAddress(input.baseUrl, input.workspace), input);
  const { source, notice } = planSource(core, kind, realPath(input.path ?? assistantFolder(kind)), input);
  const skips = input.skip?.map(realPath) ?? (input.skipNone ? [] : source.skips);
  const options = kind === 'cursor' ? { editorStore: realPath(input.editorStore ?? cursorStore()) } : {};
  return { source: { ...source, skips, options }, notice };
}

/** The projects that the source skips now, and would no longer. */
function unskipped({ memory }: Core, { source }: SourcePlan): string[] {
  return memory.sources.find(source.kind, source.path)?.skips?.filter((root) => !source.skips?.includes(root)) ?? [];
}

function describeTranscripts(core: Core, plan: SourcePlan): string[] {
  const { kind, path, options, skips = [] } = plan.source;
  const where = [path, options?.editorStore].filter(Boolean).map((each) => plainJson(each));
  const again = unskipped(core, plan).length;
  return [
    `Read what you typed to ${kind} and its replies, in ${where.join(' and ')}, and keep reading.`,
    ...(skips.length > 0 ? [`Leave out the conversations in ${counted(skips.length, 'project')}.`] : []),
    ...(again > 0 ? [`Read ${counted(again, 'project')} that it has skipped until now.`] : []),
  ];
}

function describeServer(path: string): string {
  const [server] = path.split('#');
  if (server === NOTION_URL) return `The token is kept in Dory's encrypted store, and sent only to ${NOTION_URL}.`;
  return `The token is sent to ${plainJson(server)}, which is NOT Notion's server. Approve only if you chose it.`;
}

/** Tries the token first, so that a bad one changes nothing. Another workspace's would have every page seem deleted. */
async function connectNotion(
  services: Services,
  plan: () => SourcePlan,
  { secret = '', cancel }: Pick<Call<'source connect'>, 'secret' | 'cancel'>,
): Promise<Answer<'source connect'>> {
  const { store, memory, reading } = services;
  const api = new NotionApi(plan().source.path, secret, AbortSignal.any([cancel, AbortSignal.timeout(CHECK_MS)]));
  const { workspace } = await api.whoAmI().catch((error: unknown) => {
    if (!(error instanceof NotionFailure)) throw error;
    if (error.problem.cause !== 'unauthorized') throw new DoryError('SOURCE_UNREACHABLE', error.problem.message);
    throw new DoryError('SOURCE_UNAUTHORIZED', 'Notion did not accept the token. Nothing was changed.', {
      hint: 'Copy it again from the settings of the connection in Notion, and repeat the command.',
    });
  });
  const { source: planned, notice } = plan();
  if (workspace && planned.options?.workspace && workspace !== planned.options.workspace) {
    throw new DoryError('SOURCE_UNAUTHORIZED', 'The token is for another workspace. Nothing was changed.', {
      hint: 'Connect that one with `dory source connect --kind notion --workspace <name>`.',
    });
  }
  return store.write(() => {
    const source = changeSource(services, { ...planned, options: { workspace } }, false);
    memory.sources.keepToken(source.id, secret);
    reading.interrupt(source.id);
    return { ...sourceRow(source), notice };
  });
}

function notionSource({ memory }: Core, id: string): Source {
  const source = memory.sources.get(id);
  if (source.kind === 'notion' && source.state !== 'removed') return source;
  throw new DoryError('SOURCE_NOT_APPLICABLE', 'Only a Notion source that has not been removed takes a token.');
}

export const CONNECTION_HANDLERS: Handlers<'source connect' | 'source authorize'> = {
  'source connect': {
    propose(core, { input }) {
      const plan = planConnection(core, input);
      if (input.kind !== 'notion') return { summary: [...describeTranscripts(core, plan), ...describeSettings(plan)] };
      const named = input.workspace ? ` in the workspace ${plainJson(input.workspace)}` : '';
      const what = `Read the Notion pages that your token opens${named}, and keep reading.`;
      return { summary: [what, describeServer(plan.source.path), ...describeSettings(plan)], secret: TOKEN };
    },
    run(services, call) {
      if (call.input.kind === 'notion')
        return connectNotion(services, () => planConnection(services, call.input), call);
      const { store, memory, reading } = services;
      const plan = planConnection(services, call.input);
      const { id } = plan.source;
      return store.write(() => {
        // What was skipped lies behind the bookmarks.
        if (id && unskipped(services, plan).length > 0) {
          reading.interrupt(id);
          for (const { path } of memory.files.of(id)) memory.files.rewind(id, path);
        }
        return { ...sourceRow(changeSource(services, plan.source, true)), notice: plan.notice };
      });
    },
  },

  'source authorize': {
    propose(core, { input }) {
      const { id, path } = notionSource(core, input.sourceId);
      return { summary: [`Give the Notion source ${id} a new token.`, describeServer(path)], secret: TOKEN };
    },
    run: (services, call) =>
      connectNotion(services, () => ({ source: notionSource(services, call.input.sourceId), notice: null }), call),
  },
};
