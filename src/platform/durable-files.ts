import { closeSync, fsyncSync, openSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

function sync(path: string): void {
  const descriptor = openSync(path, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** After a crash or a power cut, `to` is the old file or the whole new one; once this returns, it is the new one. */
export function renameDurably(from: string, to: string): void {
  sync(from);
  renameSync(from, to);
  sync(dirname(to));
}

export function writeDurably(path: string, content: string): void {
  writeFileSync(`${path}.new`, content, { mode: 0o600 });
  renameDurably(`${path}.new`, path);
}
