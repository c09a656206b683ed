import type { SourceRow } from '../contract/answers/sources.ts';
import type { Domain } from '../contract/labels.ts';
import { plainJson } from '../contract/plain-text.ts';
import { isConnectable } from '../contract/verbs/sources.ts';
import type { Core, Services } from '../daemon/services.ts';
import { containedByDefault } from '../memory/containment.ts';
import { containRepliesAfter } from '../memory/shown.ts';
import type { Source } from '../memory/sources.ts';
import { isWithin } from '../platform/paths.ts';

/** A source as it would be after a change, with what Dory decided by itself. */
export interface SourcePlan {
  source: Omit<Source, 'id'> & { id?: string };
  notice: string | null;
}

interface SourceFlags {
  domain?: Domain;
  contained?: boolean;
}

/** Why a new source is contained unless the person says otherwise. */
function likenessOf({ places }: Core['memory'], kind: Source['kind'], path: string): string | false {
  if (isConnectable(kind)) return false;
  if (kind === 'notion') return 'a workspace of notes';
  return containedByDefault(path) ?? (places.isContainedPath(path) && 'part of a contained folder');
}

/** Settings that are not given stay as they were at this path, or are decided from the path if it is new. */
export function planSource(
  { memory, clock }: Core,
  kind: Source['kind'],
  path: string,
  flags: SourceFlags,
): SourcePlan {
  const earlier = memory.sources.find(kind, path);
  const undecided = !earlier || (kind === 'folder' && earlier.state === 'removed' && !earlier.contained);
  const likeness = flags.contained === undefined && undecided && likenessOf(memory, kind, path);
  const source = {
    ...{ addedAt: clock(), watched: kind !== 'import', ...earlier },
    ...{ kind, path, state: 'active' as const },
    domain: flags.domain ?? earlier?.domain ?? null,
    contained: flags.contained ?? Boolean(earlier?.contained || likeness),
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
  const inside = kind === 'folder' ? ' A journal or a notes vault inside it is contained.' : '';
  return [`${labelled}, and assistants hear it as their sharing allows.${inside}`];
}

/** For an intent's summary, which any caller can list. */
export function describeSource({ gate }: Core, { id, kind, path }: Source): string {
  return path !== '' && gate.mayName(path) ? `source ${id} (${plainJson(path)})` : `source ${id} (${kind})`;
}

export function sourceRow({ id, kind, domain, contained, state }: Source): SourceRow {
  return { source_id: id, kind, domain, contained, state };
}

/** Stores a source and makes the gate and the readers follow it. Only an approved change may lift containment. */
export function changeSource(
  { store, memory, watching, reading, log }: Services,
  planned: SourcePlan['source'],
  approved: boolean,
): Source {
  return store.write(() => {
    const source = memory.sources.save(planned);
    memory.places.review(source, approved);
    if (source.kind === 'folder') containRepliesAfter(store, memory, source.path);
    if (planned.id) memory.atoms.refreshAll();
    store.afterCommit(() => {
      log.note('source changed', { source: source.id, kind: source.kind, state: source.state });
      if (source.state !== 'active') reading.interrupt(source.id);
      watching.follow(source);
      // A folder around this one gives up the files that are now this one's.
      for (const outer of memory.sources.all()) {
        if (outer.kind === 'folder' && outer.id !== source.id && isWithin(source.path, outer.path))
          reading.scan(outer.id);
      }
    });
    return source;
  });
}
