import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';

/** LongMemEval's rows: long histories of chat with an assistant, each with one question. */
export function readHistories(dataDir) {
  const lines = gunzipSync(readFileSync(join(dataDir, 'longmemeval.jsonl.gz')));
  return lines
    .toString()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}
