import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Connectable } from '../contract/verbs/sources.ts';

/** The folder in which an assistant keeps its transcripts and settings. */
export function assistantFolder(kind: Connectable, env: NodeJS.ProcessEnv = process.env): string {
  const usual = { 'claude-code': env.CLAUDE_CONFIG_DIR || join(env.HOME || homedir(), '.claude') };
  return resolve(usual[kind]);
}
