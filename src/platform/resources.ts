import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';

/** A share of a limit past which it is worth a warning. */
const PRESSED = 0.8;

/** Null where this system does not tell. */
export interface Use {
  used: number | null;
  limit: number | null;
}

function told(read: () => number): number | null {
  try {
    const value = read();
    return Number.isInteger(value) ? value : null;
  } catch {
    return null;
  }
}

/** Empty if the program fails. */
export async function printed(program: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(program, args, { timeout: 5000 }).catch(() => ({ stdout: '' }))).stdout;
}

export function isPressed({ used, limit }: Use): boolean {
  return used !== null && limit !== null && used > limit * PRESSED;
}

let descriptorLimit: Promise<string> | undefined;

export async function descriptors(): Promise<Use> {
  descriptorLimit ??= printed('/bin/sh', '-c', 'ulimit -n');
  const limit = Number.parseInt(await descriptorLimit, 10) || null;
  return { used: told(() => readdirSync('/dev/fd').length), limit };
}

export function threads(): number | null {
  return told(() => readdirSync('/proc/self/task').length);
}

/** Linux takes one watch for each folder, from a limit that all of the user's programs share. macOS has no limit. */
export function watches(): Use {
  const heldBy = (fd: string): number =>
    told(() => readFileSync(`/proc/self/fdinfo/${fd}`, 'utf8').match(/^inotify /gm)?.length ?? 0) ?? 0;
  return {
    used: told(() => readdirSync('/proc/self/fdinfo').reduce((sum, fd) => sum + heldBy(fd), 0)),
    limit: told(() => Number(readFileSync('/proc/sys/fs/inotify/max_user_watches', 'utf8'))),
  };
}

/** The resident memory of the processes that run the models. */
export async function childrenBytes(): Promise<number | null> {
  const rows = [...(await printed('ps', '-A', '-o', 'ppid=,rss=,comm=')).matchAll(/^ *(\d+) +(\d+) +(.*)$/gm)];
  const ours = rows.filter(([, parent, , name]) => Number(parent) === process.pid && !/(^|\/)ps$/.test(name ?? ''));
  return rows.length > 0 ? ours.reduce((sum, [, , kilobytes]) => sum + Number(kilobytes) * 1024, 0) : null;
}
