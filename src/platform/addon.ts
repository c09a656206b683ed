import { createRequire } from 'node:module';
import { join } from 'node:path';
import { packageRoot } from './package-files.ts';

export interface Addon {
  /** Whether the process at the other end of this Unix socket has our uid. */
  peerIsSelf(fd: number): boolean;
  /** Fills `out` with each row's cosine to the question, or 0 where its bit is not set. See native/scan.h. */
  scan(question: Int8Array, rows: Int8Array, reach: Uint8Array, out: Float32Array): void;
  readonly scanKernel: 'avx2' | 'neon' | 'plain';
}

function load(): Addon | null {
  try {
    return createRequire(join(packageRoot, 'package.json'))('./build/Release/dory.node') as Addon;
  } catch {
    return null;
  }
}

/** Null where the install could not compile it: no compiler, or npm blocked install scripts. */
export const addon: Addon | null = load();
