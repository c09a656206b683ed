import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { systemCode } from '../contract/errors.ts';
import type { Connectable } from '../contract/verbs/sources.ts';

interface Layout {
  /** The folders that hold transcripts. New ones are written to the first. */
  trees: [string, ...string[]];
  /** Patterns for a path below a tree, which leave sub-agents out. */
  folder: RegExp;
  transcript: RegExp;
}

export const TRANSCRIPT_LAYOUTS: Record<Connectable, Layout> = {
  'claude-code': { trees: ['projects'], folder: /^[^/]+$/, transcript: /^[^/]+\/[^/]+\.jsonl$/ },
  codex: {
    trees: ['sessions', 'archived_sessions'],
    folder: /^\d+(\/\d+){0,2}$/,
    transcript: /(^|\/)rollout-[^/]+\.jsonl(\.zst)?$/,
  },
  'gemini-cli': { trees: ['tmp'], folder: /^[^/]+(\/chats)?$/, transcript: /\/chats\/session-[^/]+\.jsonl?$/ },
  cursor: {
    trees: ['projects'],
    folder: /^[^/]+(\/agent-transcripts(\/(?!subagents$)[^/]+)?)?$/,
    transcript: /\/agent-transcripts\/.+\.jsonl$/,
  },
};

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
  const usual = {
    'claude-code': env.CLAUDE_CONFIG_DIR || join(homeOf(env), '.claude'),
    codex: env.CODEX_HOME || join(homeOf(env), '.codex'),
    'gemini-cli': join(env.GEMINI_CLI_HOME || homeOf(env), '.gemini'),
    cursor: join(homeOf(env), '.cursor'),
  };
  return resolve(usual[kind]);
}

/** The database in which Cursor's editor keeps its chats. */
export function cursorStore(env: NodeJS.ProcessEnv = process.env): string {
  return resolve(applicationsFolder(env), 'Cursor/User/globalStorage/state.vscdb');
}

/** The transcripts in an assistant's folder, and the folders that cannot be opened. Throws if a whole tree cannot. */
export function transcriptsIn(kind: Connectable, root: string): { paths: string[]; closed: string[] } {
  const { trees, folder, transcript } = TRANSCRIPT_LAYOUTS[kind];
  const found = { paths: [] as string[], closed: [] as string[] };
  const walk = (path: string, above: string): void => {
    try {
      for (const entry of readdirSync(path, { withFileTypes: true })) {
        const below = above + entry.name;
        if (entry.isFile() && transcript.test(below)) found.paths.push(join(path, entry.name));
        else if (entry.isDirectory() && folder.test(below)) walk(join(path, entry.name), `${below}/`);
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
