import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Connectable } from '../../src/contract/source-kinds.ts';
import { assistantFolder, transcriptsIn } from '../../src/platform/assistant-folders.ts';
import { canBeProject, realPath, repositoryOf } from '../../src/platform/repository.ts';

export interface UsedProject {
  root: string;
  conversations: number;
  exists: boolean;
}

const HEAD_BYTES = 1 << 16;
const FOLDER = /"cwd": ?("\/(?:[^"\\\n]|\\["\\/bfnrt]|\\u[0-9a-f]{4}){0,4096}")/;

/** The folder in which a conversation was held. Reading is not approved yet, so nothing else is taken from the file. */
function folderOf(transcript: string, head: Buffer): string | undefined {
  try {
    const fd = openSync(transcript, 'r');
    const length = readSync(fd, head);
    closeSync(fd);
    return JSON.parse(FOLDER.exec(head.toString('utf8', 0, length))?.[1] ?? '');
  } catch {
    return undefined;
  }
}

/**
 * The projects that these assistants' conversations began in, the most used first. Only Claude Code and Codex record
 * that.
 */
export function usedProjects(kinds: Connectable[]): UsedProject[] {
  const head = Buffer.alloc(HEAD_BYTES);
  const byFolder = new Map<string | undefined, number>();
  for (const kind of kinds.filter((each) => each === 'claude-code' || each === 'codex')) {
    // Claude Code keeps a folder for each project, so one of its files speaks for the rest.
    const known = new Map<string, string | undefined>();
    for (const transcript of transcriptsIn(kind, assistantFolder(kind)).paths) {
      const group = kind === 'claude-code' ? dirname(transcript) : transcript;
      const folder = known.get(group) ?? folderOf(transcript, head);
      known.set(group, folder);
      byFolder.set(folder, (byFolder.get(folder) ?? 0) + 1);
    }
  }
  const counts = new Map<string, number>();
  for (const [folder, conversations] of byFolder) {
    const project = folder && (repositoryOf(realPath(folder)) ?? realPath(folder));
    if (project && canBeProject(project)) counts.set(project, (counts.get(project) ?? 0) + conversations);
  }
  const projects = [...counts].map(([root, conversations]) => ({ root, conversations, exists: existsSync(root) }));
  return projects.sort((first, second) => second.conversations - first.conversations);
}
