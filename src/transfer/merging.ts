import type { Sharing } from '../contract/answers/fields.ts';
import type { ImportFormat } from '../contract/verbs/imports.ts';
import type { Core, Services } from '../daemon/services.ts';
import { hearsMore } from '../gate/sharing.ts';
import { changeSource } from '../ingest/source-changes.ts';
import { noteImport } from '../memory/imports.ts';
import type { Source } from '../memory/sources.ts';
import { isWithin } from '../platform/paths.ts';
import type { Records } from '../sources/libraries/export-format.entry.ts';

const STATES: Records['source']['state'][] = ['active', 'paused', 'disabled', 'removed'];
/** There may be many of these at one path, so only the id tells that one is the same. */
const MANY_A_PATH = ['import', 'remembered', 'notes'];

/**
 * The switches that restoring would change. One that the person has set here is never widened, and an assistant that
 * the export does not know heard nothing of it.
 */
export function sharingChanges({ gate, store }: Core, exported: Records['sharing'][]): Sharing[] {
  const setHere = store.sql<string>('SELECT assistant FROM sharing').pluck().all();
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
export function mergeSource(services: Services, exported: Records['source'], earlier: Source[]): Source {
  const { id, kind, path, domain, watched, skips, options, format, account } = exported;
  const here =
    earlier.find((each) => each.id === id) ??
    earlier.findLast((each) => !MANY_A_PATH.includes(kind) && each.kind === kind && each.path === path);
  if (here) {
    const next = merged(here, exported);
    return JSON.stringify(next) === JSON.stringify(here) ? here : changeSource(services, next, false);
  }
  const inside =
    kind === 'folder' && earlier.some((each) => each.kind === kind && each.contained && isWithin(path, each.path));
  const source = services.memory.sources.save({
    ...{ id, path, domain, watched, skips, options, addedAt: Date.parse(exported.added_at) },
    kind: kind as Source['kind'],
    contained: exported.contained || inside,
    state: watched && exported.state === 'active' ? 'paused' : exported.state,
  });
  if (format) noteImport(services, id, { format: format as ImportFormat, account });
  return source;
}
