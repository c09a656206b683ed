import { readSync } from 'node:fs';
import { Decompress } from 'fzstd';
import { Unreadable } from './message.ts';

/** Four bytes can unpack to 128 KiB, so little is fed at a time. */
const FED = 1024;
const LARGEST = 1 << 30;

function* piecesOf(fd: number): Generator<Uint8Array> {
  const pieces: Uint8Array[] = [];
  const stream = new Decompress((piece) => pieces.push(piece));
  for (let position = 0, total = 0, length = FED; length > 0; position += length) {
    const bytes = Buffer.alloc(FED);
    length = readSync(fd, bytes, 0, FED, position);
    let isDamaged = false;
    try {
      stream.push(bytes.subarray(0, length), length === 0);
    } catch {
      isDamaged = true;
    }
    for (const piece of pieces.splice(0)) {
      total += piece.length;
      if (total > LARGEST) throw new Unreadable('too_large', 'A compressed transcript may unpack to 1 GiB.');
      if (piece.length > 0) yield piece;
    }
    if (isDamaged) throw new Unreadable('damaged', 'It cannot be unpacked: it is cut short, damaged or not Zstandard.');
  }
}

/** Makes a function that puts the next unpacked bytes of a Zstandard file into a buffer, and returns how many. */
export function unpacking(fd: number): (into: Buffer) => number {
  const pieces = piecesOf(fd);
  let rest: Uint8Array = new Uint8Array();
  return (into) => {
    if (rest.length === 0) rest = pieces.next().value ?? rest;
    const taken = rest.subarray(0, into.length);
    into.set(taken);
    rest = rest.subarray(taken.length);
    return taken.length;
  };
}
