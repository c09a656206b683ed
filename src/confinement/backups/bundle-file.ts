// A bundle is one file: MAGIC, frames, a label, and the label's length. A frame is a length and then some entries,
// deflated and under AES-256-GCM with the frame's number as its nonce. The label is encrypted too. It holds the frames'
// key, which no other bundle has, and says where they end, so none can be changed, moved or cut off unnoticed.

import { createCipheriv, createDecipheriv } from 'node:crypto';
import { appendFileSync, closeSync, constants, fstatSync, openSync, readSync, writeFileSync } from 'node:fs';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { BundleReason, LeftOut } from '../../contract/sandbox-words.ts';
import { unwrap, wrap } from '../../custody/cards/wrapping.ts';
import type { Sandbox } from '../records.ts';

const MAGIC = Buffer.from('dory-machine-backup/1\n');
const FRAME_BYTES = 1 << 20;
/** No frame or label that Dory writes comes near this, so a longer one is damage. */
const LONGEST = 8 << 20;
const TAG = 16;
/** Opening a named pipe would otherwise wait for its writer. */
const READING = constants.O_RDONLY | constants.O_NONBLOCK;

/** Paths are relative to the home. They and links' targets are bytes read as Latin-1, since a name need not be UTF-8. */
export type Entry =
  | { type: 'folder'; path: string; mode: number; modified: number }
  | { type: 'file'; path: string; mode: number; modified: number; size: number }
  | { type: 'link' | 'hard link'; path: string; target: string }
  /** A piece of the latest file. What no piece covers is zeros. */
  | { type: 'data'; at: number; data: Buffer };

export interface Contents {
  entries: number;
  /** The bytes of the files, without their runs of zeros. */
  dataBytes: number;
  leftOut: Partial<Record<LeftOut, number>>;
  /** Two homes with the same names, modes and bytes have the same digest. Times are left out, since a restore rounds them. */
  digest?: string;
}

/** What it takes to read a bundle's entries. */
export interface Frames {
  /** In hexadecimal. */
  key: string;
  end: number;
}

export interface Label extends Contents {
  /** It counts up through the home's bundles, and so orders them whatever the clock showed. */
  number: number;
  createdAt: number;
  reason: BundleReason;
  sandbox: Sandbox;
  /** How long the ledger was. The sandbox's files cannot hold what it was told later. */
  disclosures: number;
  frames: Frames;
}

export function failure(code: 'BUNDLE_DAMAGED' | 'HOME_CHANGED' | 'TOO_MANY_FILES' | 'ENOSPC' | 'EACCES'): Error {
  return Object.assign(new Error(code), { code });
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

function nonceOf(frame: number): Buffer {
  return Buffer.concat([Buffer.alloc(8), uint32(frame)]);
}

function bytesAt(descriptor: number, at: number, length: number): Buffer {
  if (at < 0 || length > LONGEST) throw failure('BUNDLE_DAMAGED');
  const bytes = Buffer.alloc(length);
  if (readSync(descriptor, bytes, 0, length, at) < length) throw failure('BUNDLE_DAMAGED');
  return bytes;
}

/** An entry is the length of its JSON, the length of its data, and then the two. */
function* batches(entries: Iterable<Entry>): Generator<Buffer> {
  let [parts, length]: [Buffer[], number] = [[], 0];
  for (const entry of entries) {
    const json = Buffer.from(JSON.stringify({ ...entry, data: undefined }));
    const data = entry.type === 'data' ? entry.data : Buffer.alloc(0);
    parts.push(uint32(json.length), uint32(data.length), json, data);
    length += json.length + data.length;
    if (length < FRAME_BYTES) continue;
    yield Buffer.concat(parts);
    [parts, length] = [[], 0];
  }
  yield Buffer.concat(parts);
}

/** Writes a new file of at most `room` bytes, which lacks only its label. */
export function writeFrames(path: string, key: string, entries: Iterable<Entry>, room: number): Frames {
  const descriptor = openSync(path, 'wx', 0o600);
  try {
    writeFileSync(descriptor, MAGIC);
    let [end, frame] = [MAGIC.length, 0];
    for (const batch of batches(entries)) {
      const cipher = createCipheriv('aes-256-gcm', Buffer.from(key, 'hex'), nonceOf(frame++));
      const deflated = deflateRawSync(batch, { level: 1 });
      const sealed = Buffer.concat([cipher.update(deflated), cipher.final(), cipher.getAuthTag()]);
      end += 4 + sealed.length;
      if (end > room) throw failure('ENOSPC');
      writeFileSync(descriptor, Buffer.concat([uint32(sealed.length), sealed]));
    }
    return { key, end };
  } finally {
    closeSync(descriptor);
  }
}

function openFrame(sealed: Buffer, key: string, frame: number): Buffer {
  try {
    const decipher = createDecipheriv('aes-256-gcm', Buffer.from(key, 'hex'), nonceOf(frame), { authTagLength: TAG });
    decipher.setAuthTag(sealed.subarray(-TAG));
    return inflateRawSync(Buffer.concat([decipher.update(sealed.subarray(0, -TAG)), decipher.final()]));
  } catch {
    throw failure('BUNDLE_DAMAGED');
  }
}

/** No entry is given out before its frame has been authenticated. */
export function* readEntries(path: string, { key, end }: Frames): Generator<Entry> {
  const descriptor = openSync(path, READING);
  try {
    if (!bytesAt(descriptor, 0, MAGIC.length).equals(MAGIC)) throw failure('BUNDLE_DAMAGED');
    for (let at = MAGIC.length, frame = 0; at < end; frame++) {
      const length = bytesAt(descriptor, at, 4).readUInt32BE();
      let batch = openFrame(bytesAt(descriptor, at + 4, length), key, frame);
      at += 4 + length;
      while (batch.length > 0) {
        const dataAt = 8 + batch.readUInt32BE(0);
        const next = dataAt + batch.readUInt32BE(4);
        const entry = JSON.parse(batch.toString('utf8', 8, dataAt)) as Entry;
        yield entry.type === 'data' ? { ...entry, data: batch.subarray(dataAt, next) } : entry;
        batch = batch.subarray(next);
      }
    }
  } finally {
    closeSync(descriptor);
  }
}

/** The label opens only under the bundle's own id, so one file cannot be passed off as another. */
export function appendLabel(path: string, id: string, key: Buffer, label: Label): void {
  const wrapped = Buffer.from(wrap(key, Buffer.from(JSON.stringify(label)), id), 'base64');
  appendFileSync(path, Buffer.concat([wrapped, uint32(wrapped.length)]), { flush: true });
}

/** Null for a file that is damaged or cut short, or that another store wrote. */
export function readLabel(path: string, id: string, key: Buffer): Label | null {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, READING);
    const last = fstatSync(descriptor).size - 4;
    const length = bytesAt(descriptor, last, 4).readUInt32BE();
    const json = unwrap(key, bytesAt(descriptor, last - length, length).toString('base64'), id);
    const label = json && (JSON.parse(json.toString()) as Label);
    return label?.frames.end === last - length ? label : null;
  } catch {
    return null;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
