import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { systemCode } from '../contract/errors.ts';
import { type Connectable, clientOf } from '../contract/source-kinds.ts';
import type { Scope } from './scope.ts';

export function homeOf(env: NodeJS.ProcessEnv): string {
  return env.HOME || homedir();
}

/** Where desktop programs keep their settings. */
export function applicationsFolder(env: NodeJS.ProcessEnv): string {
  if (process.platform === 'darwin') return join(homeOf(env), 'Library/Application Support');
  return env.XDG_CONFIG_HOME || join(homeOf(env), '.config');
}

/** The folder in which an assistant keeps its transcripts and settings. */
export function assistantFolder(kind: Connectable, env: NodeJS.ProcessEnv = process.env): string {
  return resolve(clientOf(kind).folder(env, homeOf(env)));
}

/** The database in which an assistant's editor keeps its chats, if it has one. */
export function editorStoreOf(kind: Connectable, env: NodeJS.ProcessEnv = process.env): string | undefined {
  const { editorStore } = clientOf(kind);
  return editorStore && resolve(applicationsFolder(env), editorStore);
}

/** The transcripts in an assistant's folder, and the folders that cannot be opened. Throws if a whole tree cannot. */
export function transcriptsIn(kind: Connectable, root: string, scope?: Scope): { paths: string[]; closed: string[] } {
  const { trees, subfolder, transcript } = clientOf(kind);
  const found = { paths: [] as string[], closed: [] as string[] };
  const walk = (path: string, above: string): void => {
    try {
      for (const entry of readdirSync(path, { withFileTypes: true })) {
        const below = above + entry.name;
        if (scope && !scope.concerns(join(path, entry.name))) continue;
        if (entry.isFile() && transcript.test(below)) found.paths.push(join(path, entry.name));
        else if (entry.isDirectory() && subfolder.test(below)) walk(join(path, entry.name), `${below}/`);
      }
    } catch (error) {
      if (systemCode(error) === 'ENOENT') return;
      if (above === '') throw error;
      found.closed.push(path);
    }
  };
  const present = readdirSync(root);
  for (const tree of trees) if (present.includes(tree)) walk(join(root, tree), '');
  return found;
}
