import type { Sharing } from '../contract/answers/fields.ts';
import type { ImportFormat } from '../contract/choices.ts';
import { traitsOf } from '../contract/source-kinds.ts';
import type { Gate } from '../gate/gate.ts';
import { hearsMore } from '../gate/sharing.ts';
import { changeSource, type SourceParts } from '../ingest/source-changes.ts';
import type { Source } from '../memory/sources.ts';
import { isWithin } from '../platform/paths.ts';
import type { Records } from '../sources/libraries/export-format.entry.ts';
import type { Transaction } from '../store/store.ts';

const STATES: Records['source']['state'][] = ['active', 'paused', 'disabled', 'removed'];
/**
 * The switches that restoring would change. One that the person has set here is never widened, and an assistant that
 * the export does not know heard nothing of it.
 */
export function sharingChanges(gate: Gate, exported: Records['sharing'][]): Sharing[] {
  const setHere = gate.permissions.named();
  const theirs = new Map(exported.map((each) => [each.assistant, each]));
  return [...new Set([...theirs.keys(), ...setHere])].flatMap((assistant) => {
    const { domains = [], topics = [] } = theirs.get(assistant) ?? {};
    const now = gate.permissions.of(assistant);
    const free = !setHere.includes(assistant);
    const next = {
      assistant,
      sharing: domains.filter((domain) => free || now.sharing.includes(domain)),
      topics: topics.filter((topic) => free || now.topics.includes(topic)),
    };
    return hearsMore(next, now) || hearsMore(now, next) ? [next] : [];
  });
}

/** A source that is here already takes the stricter of each setting. */
function merged(here: Source, exported: Records['source']): Source {
  const silenced = STATES.indexOf(exported.state) > Math.max(STATES.indexOf(here.state), STATES.indexOf('paused'));
  return {
    ...here,
    contained: here.contained || exported.contained,
    state: silenced ? exported.state : here.state,
    skips: [...new Set([...(here.skips ?? []), ...exported.skips])],
  };
}

/** An export grants no reading, so a source that was being read comes back paused. `earlier` were here before it. */
export function mergeSource(
  tx: Transaction,
  parts: SourceParts,
  exported: Records['source'],
  earlier: Source[],
): Source {
  const { id, kind, path, domain, watched, skips, options, format, account } = exported;
  // A source that is not an import or told to Dory is the only one at its path, so the path identifies it. The others
  // are matched by id alone.
  const isOneAPath = (each: Source): boolean => each.kind !== 'import' && traitsOf(each.kind).medium !== 'told';
  const here =
    earlier.find((each) => each.id === id) ??
    earlier.findLast((each) => isOneAPath(each) && each.kind === kind && each.path === path);
  if (here) {
    const next = merged(here, exported);
    return JSON.stringify(next) === JSON.stringify(here) ? here : changeSource(parts, next, false);
  }
  const inside =
    kind === 'folder' && earlier.some((each) => each.kind === kind && each.contained && isWithin(path, each.path));
  const source = parts.memory.sources.save({
    ...{ id, kind, path, domain, watched, skips, options, addedAt: Date.parse(exported.added_at) },

    contained: exported.contained || inside,
    state: watched && exported.state === 'active' ? 'paused' : exported.state,
  });
  if (format) parts.memory.imports.note(tx, id, { format: format as ImportFormat, account });
  return source;
}
