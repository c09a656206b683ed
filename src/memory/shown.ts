import { ROLES } from '../contract/labels.ts';
import { isWithin } from '../platform/paths.ts';
import { realPath } from '../platform/repository.ts';
import type { Shown } from '../sources/message.ts';
import type { Store } from '../store/store.ts';
import { CONTAINED } from '../text/labels/bits.ts';
import type { Memory } from './memory.ts';

// What each transcript's assistant was shown. It is kept, since a reply may come long after the tool call, and a
// folder may be contained long after both. All of these belong inside a transaction.

/** Returns whether a path that is new here is contained. */
export function noteShown(store: Store, { places }: Memory, file: number, { paths, disclosures }: Shown): boolean {
  const known = store.sql('SELECT 1 FROM shown WHERE file = ? AND name = ?');
  const add = store.sql('INSERT OR IGNORE INTO shown VALUES (?, ?, (SELECT ifnull(max(n), 0) FROM atoms), ?)');
  for (const ref of disclosures) add.run(file, ref, 0);
  let any = false;
  for (const path of paths.filter((path) => !known.get(file, path)).map(realPath)) {
    const contained = places.isContainedPath(path);
    add.run(file, path, Number(contained));
    any ||= contained;
  }
  return any;
}

export function shownIn(store: Store, file: number): { contained: boolean; disclosures: string[] } {
  return {
    contained: store.sql('SELECT 1 FROM shown WHERE file = ? AND contained').get(file) !== undefined,
    disclosures: store.sql<string>("SELECT name FROM shown WHERE file = ? AND name GLOB 'dis_*'").pluck().all(file),
  };
}

/** Contains the replies that followed a tool's look at something in this folder that is contained by now. */
export function containRepliesAfter(store: Store, { places, atoms }: Memory, folder: string): void {
  const rows = store
    .sql<{ file: number; name: string; after: number }>(
      'SELECT * FROM shown WHERE NOT contained AND instr(name, ?) = 1',
    )
    .all(folder);
  const replies = store.sql<number>('SELECT n FROM atoms WHERE file = ? AND n > ? AND role = ? AND NOT inherited & ?');
  for (const { file, name, after } of rows) {
    if (!isWithin(name, folder) || !places.isContainedPath(name)) continue;
    store.sql('UPDATE shown SET contained = 1 WHERE file = ? AND name = ?').run(file, name);
    for (const n of replies.pluck().all(file, after, ROLES.indexOf('assistant'), CONTAINED))
      atoms.tighten(n, CONTAINED);
  }
}
