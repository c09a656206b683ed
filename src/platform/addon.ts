import { createRequire } from 'node:module';
import { join } from 'node:path';
import { packageRoot } from './package-files.ts';

/** The functions of native/interface/dory_mac.h, without their prefix. */
export type MacFunction =
  | 'status'
  | 'create_signing_key'
  | 'create_agreement_key'
  | 'sign'
  | 'agree'
  | 'cancel'
  | 'keychain_read'
  | 'keychain_write'
  | 'keychain_delete';

export interface MacReply {
  outcome: number;
  code: number;
  bytes: Buffer;
}

export interface Addon {
  /** Whether the process at the other end of this Unix socket has our uid. */
  peerIsSelf(fd: number): boolean;
  /** Fills `out` with each row's cosine to the question, or 0 where its bit is not set. See native/scan.h. */
  scan(question: Int8Array, rows: Int8Array, reach: Uint8Array, out: Float32Array): void;
  readonly scanKernel: 'avx2' | 'neon' | 'plain';
  /** Only where the Swift library lies beside the addon. Rejects with the loader's words if it cannot be loaded. */
  callMac?(name: MacFunction, given: readonly Buffer[]): Promise<MacReply>;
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
