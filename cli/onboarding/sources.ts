// A source is named by its kind, or by the absolute path of its folder.
import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { DoryError } from '../../src/contract/errors.ts';
import { CONNECTABLE, isConnectable, isService, SERVICES } from '../../src/contract/source-kinds.ts';
import { assistantFolder, editorStoreOf } from '../../src/platform/assistant-folders.ts';
import { realPath } from '../../src/platform/repository.ts';
import type { CliSession } from '../session.ts';

/** The folder that the person typed, or null if there is none. Its links stay, since their names may contain it. */
export function folderNamed(given: string): string | null {
  const path = resolve(given.replace(/^~(?=\/|$)/, homedir()));
  try {
    return statSync(path).isDirectory() ? path : null;
  } catch {
    return null;
  }
}

export function sourceNamed(given: string): string {
  const source = isConnectable(given) || isService(given) ? given : folderNamed(given);
  if (source) return source;
  throw new DoryError(
    'CLI_USAGE',
    `--source takes ${[...CONNECTABLE, ...SERVICES].join(', ')} or a folder that exists.`,
  );
}

/** The test for sources that Dory has already. One that the person paused or disabled stays so. */
export async function connected({ client }: CliSession): Promise<(source: string) => boolean> {
  const kept = (await client.ask('source status', {})).sources.filter(({ state }) => state !== 'removed');
  return (source) =>
    kept.some(({ kind, path }) => {
      if (!isConnectable(source)) return source === kind || (!isService(source) && realPath(source) === path);
      return kind === source && (path === null || path === realPath(assistantFolder(source)));
    });
}

export function askForSource({ client }: CliSession, source: string, skip?: string[]): Promise<unknown> {
  if (isService(source)) return client.ask('source connect', { kind: source });
  if (!isConnectable(source)) return client.ask('source add-root', { folder: source });

  return client.ask('source connect', {
    kind: source,
    path: assistantFolder(source),
    skip,
    editorStore: editorStoreOf(source),
  });
}
