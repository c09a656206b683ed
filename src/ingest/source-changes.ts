import { closeSync, opendirSync, openSync, statSync } from 'node:fs';
import type { SourceRow } from '../contract/answers/sources.ts';
import { DoryError, systemCode } from '../contract/errors.ts';
import type { Domain } from '../contract/labels.ts';
import { plainJson } from '../contract/plain-text.ts';
import { isConnectable, traitsOf } from '../contract/source-kinds.ts';
import { containedByDefault } from '../memory/containment.ts';
import type { Memory } from '../memory/memory.ts';
import type { Source } from '../memory/sources.ts';
import type { Clock } from '../platform/clock.ts';
import { spellingsOf } from '../platform/links.ts';
import type { Log } from '../platform/log.ts';
import { isWithin, type Paths } from '../platform/paths.ts';
import { refusalOf } from '../platform/refusals.ts';
import { realPath } from '../platform/repository.ts';
import type { SourceOptions } from '../sources/reader.ts';
import type { Store } from '../store/store.ts';
import { scrubSecrets } from '../text/secrets/scrub.ts';
import type { Reading } from './reading/reading.ts';
import type { Watching } from './reading/watching.ts';

/** A source as it would be after a change, with what Dory decided by itself. */
export interface SourcePlan {
  source: Omit<Source, 'id'> & { id?: string };
  notice: string | null;
}

export interface SourceParts {
  store: Store;
  memory: Memory;
  watching: Watching;
  reading: Reading;
  log: Log;
}

interface SourceFlags {
  domain?: Domain;
  contained?: boolean;
}

export const READS_ACTIONS =
  'Keep the commands that the assistant ran and their errors, the names of the files that it edited, its commits and plans, and the short code in its replies.';

/** The options of a folder, once the person has said whether it is contained. */
export function openedIf(opened: boolean): SourceOptions {
  return opened ? { opened: 'yes' } : {};
}

/** A source that the person had erased is read again as a new one, since its old id keeps its words out. */
export function afresh(memory: Memory, source: Source, now: number): SourcePlan['source'] {
  const wasErased = !source.options?.machine && memory.forgotten.hasEnded(source);
  return wasErased ? { ...source, id: undefined, addedAt: now } : source;
}

/** Why a new source is contained unless the person says otherwise. */
function likenessOf({ boundaries }: Memory, kind: Source['kind'], names: string[]): string | false {
  if (isConnectable(kind)) return false;
  const { containedAs } = traitsOf(kind);
  if (containedAs) return containedAs;
  const likeness = names.map(containedByDefault).find(Boolean);
  return likeness ?? (names.some((name) => boundaries.isContainedPath(name)) && 'part of a contained folder');
}

/**
 * Settings that are not given stay as they were at this path. If it is new they are decided from the path, and from the
 * links by which `given` leads to it.
 */
export function planSource(
  { memory, clock }: { memory: Memory; clock: Clock },
  kind: Source['kind'],
  path: string,
  flags: SourceFlags,
  given: string = path,
): SourcePlan {
  const earlier = memory.sources.find(kind, path);
  const undecided = !earlier || (kind === 'folder' && earlier.state === 'removed' && !earlier.contained);
  const likeness =
    flags.contained === undefined && undecided && likenessOf(memory, kind, [path, ...spellingsOf(given)]);
  const source = {
    ...{ addedAt: clock(), watched: kind !== 'import', ...(earlier && afresh(memory, earlier, clock())) },
    ...{ kind, path, state: 'active' as const },
    domain: flags.domain ?? earlier?.domain ?? null,
    contained: flags.contained ?? Boolean(earlier?.contained || likeness),
    ...(kind === 'folder' && flags.contained !== undefined && { options: openedIf(!flags.contained) }),
  };
  return {
    source,
    notice: likeness ? `It looks like ${likeness}, so Dory contains it. --no-contained overrules that.` : null,
  };
}

export function describeSettings({ source: { kind, contained, domain }, notice }: SourcePlan): string[] {
  if (contained) return ['It is contained: Dory knows it, and says it to no assistant.', ...(notice ? [notice] : [])];
  const labelled = domain ? `All of it counts as ${domain}` : 'Each statement is labelled work or personal';
  // Any caller can read this, so it does not say whether there is one.
  const inside =
    kind === 'folder'
      ? ' Only a subfolder or file that itself looks like a journal or a notes vault stays contained.'
      : '';
  return [`It is not contained. ${labelled}, and assistants hear it as their sharing allows.${inside}`];
}

export function sourceRow({ id, kind, domain, contained, state, options }: Source): SourceRow {
  const actions = isConnectable(kind) ? options?.actions === 'yes' : null;
  return { source_id: id, kind, domain, contained, state, actions };
}

/** Stores a source and makes the gate and the readers follow it. Only an approved change may lift containment. */
export function changeSource(
  { store, memory, watching, reading, log }: SourceParts,
  planned: SourcePlan['source'],
  approved: boolean,
): Source {
  return store.write((tx) => {
    const before = planned.id ? memory.sources.get(planned.id) : undefined;
    const source = memory.sources.save(planned);
    memory.places.review(tx, source, approved);
    if (source.kind === 'folder') memory.sightings.containRepliesAfter(tx, source.path);
    if (before && before.domain !== source.domain) memory.atoms.refreshLabels(tx, source.id);
    tx.afterCommit(() => {
      log.note('source changed', { source: source.id, kind: source.kind, state: source.state });
      if (source.state !== 'active') reading.interrupt(source.id);
      watching.follow(source);
      // A folder around this one gives up the files that are now this one's.
      for (const outer of memory.sources.own()) {
        if (outer.kind === 'folder' && outer.id !== source.id && isWithin(source.path, outer.path))
          reading.scan(outer.id);
      }
    });
    return source;
  });
}

/** The real path of a file or folder that the person wants read. */
export function readablePath(paths: Paths, given: string, type: 'file' | 'folder'): string {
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
