import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';

/** The rows that no choice was made on. They are reported apart. */
const HELD_OUT = {
  locomo: (position) => position >= 3,
  longmemeval: (position) => position % 2 === 1,
  floor: (position) => position % 2 === 1,
  memora: (position) => position >= 2,
};

/** The rows of `<folder>/<name>.jsonl.gz`, each with `messages`, `questions` and `heldOut`. */
export function readSet(folder, name) {
  return gunzipSync(readFileSync(join(folder, `${name}.jsonl.gz`)))
    .toString()
    .trim()
    .split('\n')
    .map((line, position) => ({ ...JSON.parse(line), heldOut: HELD_OUT[name]?.(position) ?? true }));
}
