import { once } from 'node:events';
import type { Traces } from '../../memory/forgotten.ts';
import { startThread } from '../../platform/programs.ts';

export interface Keyed {
  path: string;
  key: Uint8Array;
}

/** What a copy was found to hold, once every page of it had been read. */
export interface Contents {
  format: number;
  atoms: number;
  rules: number;
  disclosures: number;
}

export interface CopierTasks {
  copy(from: Keyed, to: Keyed): Contents;
  inspect(file: Keyed): Contents;
  /** What a restore would not find whole in the store at this path, which may be missing or under none of the keys. */
  unreadable(path: string, keys: Uint8Array[]): string[];
  /** Says for each backup whether it holds anything that was erased. A backup that cannot be read counts as a yes. */
  holding(files: Keyed[], traces: Traces): boolean[];
  /** Whether the live store has narrowed or erased anything that each backup has yet to take on. */
  behind(live: Keyed, backups: (Keyed & { narrowings?: string })[]): boolean[];
  /** Changes a backup's bare database in place, and makes `earlier`, of an earlier format, hold the same. */
  takeOn(live: Keyed, copy: Keyed, earlier: string | null): Contents & { narrowings: string };
}

export type CopierReply = { result: unknown } | { code: string };

/** Work on whole databases, on a thread of its own so that no request waits for it. */
export async function offThread<Name extends keyof CopierTasks>(
  task: Name,
  ...given: Parameters<CopierTasks[Name]>
): Promise<ReturnType<CopierTasks[Name]>> {
  const worker = startThread('copier', { task, given });
  const [[reply]] = (await Promise.all([once(worker, 'message'), once(worker, 'exit')])) as [[CopierReply], unknown];
  if ('code' in reply) throw Object.assign(new Error(`${task} failed`), reply);
  return reply.result as ReturnType<CopierTasks[Name]>;
}
