import { readdirSync, readlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

/** The kernel follows no more links than this in one path. */
const MOST_LINKS = 40;

/** The path with its first link replaced by that link's target, or null if it has none. */
function throughFirstLink(path: string): string | null {
  const names = path.split('/');
  for (let end = 2; end <= names.length; end++) {
    const step = names.slice(0, end).join('/');
    try {
      return join(resolve(dirname(step), readlinkSync(step)), ...names.slice(end));
    } catch {
      // This step is no link.
    }
  }
  return null;
}

/** Every name that a path has on the way from the one given to its real one. */
export function spellingsOf(given: string): string[] {
  const spellings: string[] = [];
  let path: string | null = resolve(given);
  for (; path !== null && spellings.length <= MOST_LINKS; path = throughFirstLink(path)) spellings.push(path);
  return spellings;
}

/** What `ls` would list, which is nothing in a folder that cannot be read. */
export function visibleNamesIn(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => !name.startsWith('.'));
  } catch {
    return [];
  }
}
