// Runs texts through the encoder that Dory ships, and keeps the states of their tokens for fit.py.
import { hash } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EMBEDDING_MODEL } from '../src/models/catalogue.ts';
import { featuresOf } from '../src/models/heads.ts';
import { loadEncoder } from '../test/support/encoder.js';

export const CACHE = join(import.meta.dirname, '../.cache/training');
const [STATES, INDEX] = [join(CACHE, 'states.bf16'), join(CACHE, 'states.index')];

function toBfloat16(values) {
  return Uint16Array.from(
    new Uint32Array(values.buffer, values.byteOffset, values.length),
    (bits) => (bits + 0x8000) >>> 16,
  );
}

/** The mean of the unit vectors of every tenth example. */
export async function centreOf(examples) {
  const encoder = await loadEncoder((_graph, states) => [states.at(-1)]);
  const some = examples.filter(({ validates }) => validates);
  const sum = Array(EMBEDDING_MODEL.dimensions).fill(0);
  for (const { text } of some) {
    const [[states]] = await encoder.read(text);
    const length = Math.hypot(...states.subarray(0, sum.length));
    for (const at of sum.keys()) sum[at] += states[at] / length;
  }
  return sum.map((value) => Number((value / some.length).toFixed(5)));
}

/** Writes `<name>.json`, with each row's place in the file of states and the tokens of its remark. States are kept between runs. */
export async function writeStates(name, rows) {
  const encoder = await loadEncoder((graph, states) => [featuresOf(graph, states)]);
  mkdirSync(CACHE, { recursive: true });
  const lines = existsSync(INDEX) ? readFileSync(INDEX, 'utf8').trim().split('\n') : [];
  const known = new Map(lines.map((line) => JSON.parse(line)));
  const placed = [];
  for (const row of rows) {
    const key = hash('sha256', row.text).slice(0, 20);
    if (!known.has(key)) {
      const [[states]] = await encoder.read(row.text);
      known.set(key, { offset: existsSync(STATES) ? statSync(STATES).size / 2 : 0, size: states.length });
      appendFileSync(STATES, toBfloat16(states));
      appendFileSync(INDEX, `${JSON.stringify([key, known.get(key)])}\n`);
    }
    const span =
      row.isMixed && [row.start, row.end].map((at) => encoder.tokenizer.encode(row.text.slice(0, at)).length);
    placed.push({ ...row, ...known.get(key), span });
  }
  writeFileSync(join(CACHE, `${name}.json`), JSON.stringify(placed));
}
