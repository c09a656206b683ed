// Runs a head's fit, and puts its weights among the encoder's. PYTHON names an interpreter that has PyTorch.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE, writeStates } from './states.js';

const SOURCE = join(import.meta.dirname, '../src');
const ENCODER = 'models/encoder.weights.json';

export function writeWeights(path, weights) {
  writeFileSync(join(SOURCE, path), `${JSON.stringify(weights)}\n`);
}

export function addToEncoder(weights) {
  writeWeights(ENCODER, { ...JSON.parse(readFileSync(join(SOURCE, ENCODER), 'utf8')), ...weights });
}

/** Returns the rows that were kept out of the fit, each with its odds as bytes. */
export async function fitHead(name, rows, outputs) {
  const cached = (part) => JSON.parse(readFileSync(join(CACHE, `${name}.${part}.json`), 'utf8'));
  await writeStates(name, rows);
  execFileSync(
    process.env.PYTHON ?? 'python3',
    [join(import.meta.dirname, name, 'fit.py'), CACHE, outputs.join(), name],
    {
      stdio: 'inherit',
      env: { ...process.env, PYTHONPATH: import.meta.dirname, PYTHONDONTWRITEBYTECODE: '1' },
    },
  );
  addToEncoder({ [name]: cached('head') });
  return cached('odds');
}
