// Reads a sandbox's home, in which an untrusted agent chose every name, link and size. No command runs meanwhile, but
// nothing here relies on that: on macOS a process can outlive its command.

import { createHash } from 'node:crypto';
import {
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readdirSync,
  readlinkSync,
  readSync,
  type BigIntStats as Stats,
} from 'node:fs';
import { systemCode } from '../../contract/errors.ts';
import type { LeftOut } from '../../contract/sandbox-words.ts';
import { ON_LINUX } from '../../sandbox/places.ts';
import { type Contents, type Entry, failure } from './bundle-file.ts';

/** These two bound the memory that a list of all the paths takes. */
const MOST_ENTRIES = 1_000_000;
const MOST_PATH_BYTES = 200 << 20;
const DEEPEST = 128;
/** This leaves room within the system's limit for the path of the folder that a restore writes to. */
const LONGEST_PATH = ON_LINUX ? 3800 : 760;
/** Holes cost their maker nothing, but have to be read like any other bytes. */
const MOST_HOLES = 16 * 2 ** 30;
const ZEROS = Buffer.alloc(64 << 10);

/** With this flag, macOS refuses a link in any part of a path. Node has no name for it. */
const O_NOFOLLOW_ANY = 0x2000_0000;
const READING = constants.O_RDONLY | constants.O_NONBLOCK | (ON_LINUX ? constants.O_NOFOLLOW : O_NOFOLLOW_ANY);

interface Found {
  path: string;
  /** The path by which to reach it, which is good until the walk goes on. */
  at: Buffer;
  stats: Stats;
}
type Step = Found | LeftOut;

/** Opens the very file that was found, or gives null if its owner may not read it. */
function opened({ at, stats }: Found): number | null {
  let descriptor: number;
  try {
    descriptor = openSync(at, READING);
  } catch (error) {
    if (systemCode(error) === 'EACCES') return null;
    throw error;
  }
  const { dev, ino } = fstatSync(descriptor, { bigint: true });
  if (dev === stats.dev && ino === stats.ino) return descriptor;
  closeSync(descriptor);
  throw failure('HOME_CHANGED');
}

function* walk(at: Buffer, path: string, depth: number): Generator<Step> {
  if (depth > DEEPEST || path.length > LONGEST_PATH) return yield 'too_deep';
  const found = { path, at, stats: lstatSync(at, { bigint: true }) };
  if (!found.stats.isDirectory()) return yield found;
  const descriptor = (found.stats.mode & 0o500n) === 0o500n ? opened(found) : null;
  if (descriptor === null && depth === 0) throw failure('EACCES');
  if (descriptor === null) return yield 'unreadable';
  try {
    yield found;
    // Through its descriptor, a folder stays the same folder even if a link takes its place.
    const folder = ON_LINUX ? Buffer.from(`/proc/self/fd/${descriptor}`) : at;
    for (const name of readdirSync(folder, 'latin1').sort()) {
      const inner = Buffer.concat([folder, Buffer.from(`/${name}`, 'latin1')]);
      yield* walk(inner, path ? `${path}/${name}` : name, depth + 1);
    }
  } finally {
    closeSync(descriptor);
  }
}

function* stepsThrough(home: string): Generator<Step> {
  if (!lstatSync(home).isDirectory()) throw failure('HOME_CHANGED');
  yield* walk(Buffer.from(home), '', 0);
}

interface Survey {
  /** It differs after any write, rename or new link, since each of these sets a change time that nobody can set back. */
  digest: string;
  /** How many names the home has for each file that has several. */
  names: Map<bigint, bigint>;
  bytes: number;
}

export function survey(home: string): Survey {
  const [hash, names] = [createHash('sha256'), new Map<bigint, bigint>()];
  let [entries, pathBytes, bytes] = [0, 0, 0];
  for (const step of stepsThrough(home)) {
    if (++entries > MOST_ENTRIES || pathBytes > MOST_PATH_BYTES) throw failure('TOO_MANY_FILES');
    if (typeof step === 'string') continue;
    pathBytes += step.path.length;
    const { ino, nlink, size, blocks, ctimeNs } = step.stats;
    hash.update(`${step.path}\0${ino} ${size} ${ctimeNs}\0`);
    if (!step.stats.isFile()) continue;
    if (!names.has(ino)) bytes += Math.min(Number(size), Number(blocks) * 512);
    if (nlink > 1) names.set(ino, (names.get(ino) ?? 0n) + 1n);
  }
  return { digest: hash.digest('hex'), names, bytes };
}

function* piecesOf(descriptor: number, size: number): Generator<Entry & { type: 'data' }> {
  for (let at = 0; at < size; at += ZEROS.length) {
    const data = Buffer.allocUnsafe(Math.min(ZEROS.length, size - at));
    if (readSync(descriptor, data, 0, data.length, at) < data.length) throw failure('HOME_CHANGED');
    if (!data.equals(ZEROS.subarray(0, data.length))) yield { type: 'data', at, data };
  }
}

/** One reading of a home. `contents` is complete once all the entries have been taken. */
export class Packing {
  readonly contents: Contents = { entries: 0, dataBytes: 0, leftOut: {} };
  readonly #home: string;
  readonly #before: Survey;
  readonly #firstNames = new Map<bigint, string>();
  #holes = 0;

  constructor(home: string, before: Survey) {
    this.#home = home;
    this.#before = before;
  }

  /** Fails at the end if anything has changed since the survey, so a bundle is always the home of one moment. */
  *entries(): Generator<Entry> {
    const { contents } = this;
    const hash = createHash('sha256');
    for (const step of stepsThrough(this.#home)) {
      for (const entry of typeof step === 'string' ? [step] : this.#entriesOf(step)) {
        if (typeof entry === 'string') contents.leftOut[entry] = (contents.leftOut[entry] ?? 0) + 1;
        else {
          if (entry.type === 'data') contents.dataBytes += entry.data.length;
          else contents.entries++;
          const data = entry.type === 'data' ? entry.data : '';
          hash.update(JSON.stringify({ ...entry, modified: undefined, data: data.length })).update(data);
          yield entry;
        }
      }
    }
    contents.digest = hash.digest('hex');
    if (survey(this.#home).digest !== this.#before.digest) throw failure('HOME_CHANGED');
  }

  *#entriesOf(found: Found): Generator<Entry | LeftOut> {
    const { path, at, stats } = found;
    const common = { path, mode: Number(stats.mode & 0o777n), modified: Number(stats.mtimeMs) };
    if (stats.isDirectory()) return yield { type: 'folder', ...common };
    if (stats.isSymbolicLink()) return yield { type: 'link', path, target: readlinkSync(at, 'latin1') };
    if (!stats.isFile()) return yield 'special';
    // A file with a name outside the home may be the host's.
    if (stats.nlink > 1 && this.#before.names.get(stats.ino) !== stats.nlink) return yield 'linked_outside';
    const target = this.#firstNames.get(stats.ino);
    if (target !== undefined) return yield { type: 'hard link', path, target };

    const size = Number(stats.size);
    const holes = Math.max(0, size - Number(stats.blocks) * 512);
    if (this.#holes + holes > MOST_HOLES) return yield 'too_sparse';
    const descriptor = stats.mode & 0o400n ? opened(found) : null;
    if (descriptor === null) return yield 'unreadable';
    this.#holes += holes;
    if (stats.nlink > 1) this.#firstNames.set(stats.ino, path);
    try {
      yield { type: 'file', ...common, size };
      yield* piecesOf(descriptor, size);
    } finally {
      closeSync(descriptor);
    }
  }
}
