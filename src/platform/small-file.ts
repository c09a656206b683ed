import { readFileSync, statSync } from 'node:fs';
import { systemCode } from '../contract/errors.ts';

/** The bytes of a file of at most `mebibytes`. `refusal` makes the error from why it cannot be had, as in "It …". */
export function readSmallFile(path: string, mebibytes: number, refusal: (why: string) => Error): Buffer {
  try {
    const stats = statSync(path);
    if (stats.isFile() && stats.size <= mebibytes << 20) return readFileSync(path);
  } catch (error) {
    throw refusal(`cannot be read (${systemCode(error)})`);
  }
  throw refusal(`must be a file of at most ${mebibytes} MiB`);
}
