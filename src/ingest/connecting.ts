import { DoryError } from '../contract/errors.ts';
import { spelling } from '../contract/parameters.ts';
import { isService, type KindOf, traitsOf } from '../contract/source-kinds.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import { SOURCE_VERBS } from '../contract/verbs/sources.ts';
import type { Memory } from '../memory/memory.ts';
import type { Source } from '../memory/sources.ts';
import { assistantFolder, editorStoreOf } from '../platform/assistant-folders.ts';
import type { Clock } from '../platform/clock.ts';
import { realPath } from '../platform/repository.ts';
import { ServiceFailure } from '../sources/reader.ts';
import { SERVICE_READERS } from '../sources/service-readers.ts';
import { changeSource, planSource, type SourceParts, type SourcePlan, sourceRow } from './source-changes.ts';

type Connect = Input<'source connect'>;

const CHECK_MS = 30_000;

function refuseStrayFlags(input: Connect): void {
  const { client } = traitsOf(input.kind);
  const applies = {
    path: client,
    skip: client,
    skipNone: client,
    actions: client,
    editorStore: client?.editorStore,
    baseUrl: !client,
    workspace: !client,
  };
  for (const key of Object.keys(applies) as (keyof typeof applies)[]) {
    if (applies[key] || input[key] === undefined) continue;
    throw new DoryError(
      'CLI_USAGE',
      `${spelling(key, SOURCE_VERBS['source connect'].parameters[key])} does not apply to ${input.kind}.`,
    );
  }
}

export function planConnection(parts: { memory: Memory; clock: Clock }, input: Connect): SourcePlan {
  const { kind } = input;
  refuseStrayFlags(input);
  if (isService(kind))
    return planSource(parts, kind, SERVICE_READERS[kind].address(input.baseUrl, input.workspace), input);
  const { source, notice } = planSource(parts, kind, realPath(input.path ?? assistantFolder(kind)), input);
  const skips = input.skip?.map(realPath) ?? (input.skipNone ? [] : source.skips);
  const editorStore = input.editorStore ?? editorStoreOf(kind);
  const actions = input.actions === undefined ? (source.options?.actions ?? 'yes') : input.actions ? 'yes' : 'no';
  const options = { actions, ...(editorStore && { editorStore: realPath(editorStore) }) } as const;
  return { source: { ...source, skips, options }, notice };
}

/** The projects that the source skips now, and would no longer. */
export function unskipped(memory: Memory, { source }: SourcePlan): string[] {
  return memory.sources.find(source.kind, source.path)?.skips?.filter((root) => !source.skips?.includes(root)) ?? [];
}

/** Whether the source would read actions that it does not read now. */
export function startsActions(memory: Memory, { source }: SourcePlan): boolean {
  return source.options?.actions === 'yes' && (!source.id || memory.sources.get(source.id).options?.actions !== 'yes');
}

/** Stores a source of transcripts, and has it read what it had left out. */
export function changeTranscripts(parts: SourceParts & { clock: Clock }, plan: SourcePlan, lifts: boolean): Source {
  const { store, memory, reading, clock } = parts;
  const { id } = plan.source;
  return store.write((tx) => {
    const addsActions = startsActions(memory, plan);
    if (id && addsActions) memory.mends.noteReadUntil(tx, clock());
    if (id) reading.interrupt(id);
    // What was left out lies behind the bookmarks.
    if (id && (addsActions || unskipped(memory, plan).length > 0))
      for (const { path } of memory.files.of(id)) memory.files.rewind(id, path);
    return changeSource(parts, plan.source, lifts);
  });
}

/** Tries the token first, so that a bad one changes nothing. Another workspace's would have every page seem deleted. */
export async function connectService(
  parts: SourceParts,
  plan: () => SourcePlan,
  token: string,
  cancel: AbortSignal,
): Promise<Answer<'source connect'>> {
  const { store, memory, reading } = parts;
  const { kind, path } = plan().source;
  const { name } = traitsOf(kind);
  const patience = AbortSignal.any([cancel, AbortSignal.timeout(CHECK_MS)]);
  const workspace = await SERVICE_READERS[kind as KindOf<'service'>]
    .workspaceOf(path, token, patience)
    .catch((error: unknown) => {
      if (!(error instanceof ServiceFailure)) throw error;
      if (error.problem.cause !== 'unauthorized') throw new DoryError('SOURCE_UNREACHABLE', error.problem.message);
      throw new DoryError('SOURCE_UNAUTHORIZED', `${name} did not accept the token. Nothing was changed.`, {
        hint: `Copy it again from the settings of the connection in ${name}, and repeat the command.`,
      });
    });
  // The source may have changed while the service was asked.
  const { source: planned, notice } = plan();
  if (workspace && planned.options?.workspace && workspace !== planned.options.workspace) {
    throw new DoryError('SOURCE_UNAUTHORIZED', 'The token is for another workspace. Nothing was changed.', {
      hint: `Connect that one with \`dory source connect --kind ${kind} --workspace <name>\`.`,
    });
  }
  return store.write(() => {
    const source = changeSource(parts, { ...planned, options: { workspace } }, false);
    memory.sources.keepToken(source.id, token);
    reading.interrupt(source.id);
    return { ...sourceRow(source), notice };
  });
}
