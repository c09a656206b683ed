import { basename, dirname, join } from 'node:path';
import { isRelease, loadModule, packageRoot, VERSION } from './package-files.ts';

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
  /**
   * This exists only where the Swift library lies beside the addon. It rejects with the loader's message if the library
   * cannot be loaded.
   */
  callMac?(name: MacFunction, given: readonly Buffer[]): Promise<MacReply>;
}

/** As scripts/package-addons.js names it. */
const PREBUILT = `dory-addon-${process.platform}-${process.arch}${process.platform === 'linux' ? '-gnu' : ''}`;

/**
 * The folder of the prebuilt addon, if one of this very version is installed inside or beside Dory. Not found by
 * Node's own search, which NODE_PATH could point at any library.
 */
export function prebuiltFolder(): string | null {
  if (isRelease) return null;
  const places = [join(packageRoot, 'node_modules'), dirname(packageRoot)];
  const folders = places.filter((place) => basename(place) === 'node_modules').map((place) => join(place, PREBUILT));
  return folders.find((folder) => load<{ version: string }>(join(folder, 'package.json'))?.version === VERSION) ?? null;
}

function load<Module>(path: string | null): Module | null {
  try {
    return path === null ? null : loadModule<Module>(path);
  } catch {
    return null;
  }
}

/**
 * The native addon. Null where none is prebuilt and the install compiled none, for want of a compiler or because npm
 * blocked install scripts.
 */
export const addon: Addon | null = load<Addon>(prebuiltFolder()) ?? load<Addon>('./build/Release/dory.node');
