import { closeSync, existsSync, openSync, readdirSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { canBeProject, realPath, repositoryOf } from '../../src/platform/repository.ts';

export interface UsedProject {
  root: string;
  conversations: number;
  exists: boolean;
}

export interface History {
  conversations: number;
  /** The most used first. */
  projects: UsedProject[];
}

const HEAD_BYTES = 1 << 16;
const FOLDER = /"cwd": ?("\/(?:[^"\\\n]|\\["\\/bfnrt]|\\u[0-9a-f]{4}){0,4096}")/;

function namesIn(folder: string): { name: string; isFile(): boolean }[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Where a conversation was held. Reading has not been approved yet, so nothing else is taken from the file. */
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

/** Counts Claude Code's transcripts, `<root>/<folder's name>/<session>.jsonl`, by the project that each began in. */
export function surveyHistory(root: string): History {
  const head = Buffer.alloc(HEAD_BYTES);
  const counts = new Map<string, number>();
  let conversations = 0;
  for (const { name } of namesIn(root)) {
    const files = namesIn(join(root, name)).filter((entry) => entry.isFile() && entry.name.endsWith('.jsonl'));
    conversations += files.length;
    let folder: string | undefined;
    for (const file of files) folder ??= folderOf(join(root, name, file.name), head);
    const project = folder && (repositoryOf(realPath(folder)) ?? realPath(folder));
    if (project && canBeProject(project)) counts.set(project, (counts.get(project) ?? 0) + files.length);
  }
  const projects = [...counts].map(([path, count]) => ({ root: path, conversations: count, exists: existsSync(path) }));
  return { conversations, projects: projects.sort((first, second) => second.conversations - first.conversations) };
}
