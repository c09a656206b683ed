// Starts Dory's own bundles as processes and threads.

import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type ResourceLimits, Worker } from 'node:worker_threads';
import { FIND_NODE } from './launcher.ts';
import { builtFile, bundlePath, isRelease, packageRoot } from './package-files.ts';
import { PROGRAM_FLAG, type Program, type Thread } from './program-names.ts';

/** The Node that runs this process or, once an upgrade has deleted that, the one that the launcher would take. */
export function nodePath(): string {
  if (existsSync(process.execPath)) return process.execPath;
  const { stdout } = spawnSync('/bin/sh', ['-c', `${FIND_NODE}\nprintf %s "$found"`], { encoding: 'utf8' });
  return stdout || process.execPath;
}

/** The executable and its first arguments. A release takes no `nodeFlags`. */
export function commandOf(program: Program, nodeFlags: readonly string[] = []): [command: string, args: string[]] {
  if (isRelease) return [process.execPath, [PROGRAM_FLAG + program]];
  // The daemon's own script loads it ready compiled.
  const script = program === 'doryd' ? join(packageRoot, 'bin', 'doryd.cjs') : bundlePath(program);
  return [nodePath(), [...nodeFlags, script]];
}

export function startThread(thread: Thread, workerData?: unknown, resourceLimits?: ResourceLimits): Worker {
  const options = { workerData, resourceLimits };
  if (!isRelease) return new Worker(bundlePath(thread), { execArgv: [], ...options });
  return new Worker(builtFile('bundles/release.cjs').toString(), { eval: true, argv: [thread], ...options });
}
