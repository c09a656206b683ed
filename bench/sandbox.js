// `dory sandbox run -- true` against the engine's own `srt true`, whole processes in interleaved rounds.
// node --import tsx bench/sandbox.js [rounds]
import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { DORY, Scratch } from '../test/support/scratch.js';

const rounds = Number(process.argv[2] ?? 20);
const SRT = createRequire(import.meta.url).resolve('@anthropic-ai/sandbox-runtime/dist/cli.js');
const RUN = [DORY, 'sandbox', 'run'];
const CASES = {
  'srt true': [SRT],
  'no grants': [...RUN, '--'],
  'a mount, an assistant and a proxy': [...RUN, '--mount', '.:rw', '--assistant', 'bot', '--network', 'outbound', '--'],
};

const scratch = await Scratch.onboarded(null);
try {
  const cwd = scratch.path('project');
  mkdirSync(cwd);
  const times = Object.fromEntries(Object.keys(CASES).map((name) => [name, []]));
  for (let round = -1; round < rounds; round++) {
    for (const [name, args] of Object.entries(CASES)) {
      const began = performance.now();
      const { status, stderr } = spawnSync(process.execPath, [...args, 'true'], { cwd, env: scratch.env });
      if (status !== 0) throw new Error(`${name} failed: ${stderr}`);
      if (round >= 0) times[name].push(performance.now() - began);
    }
  }
  const median = (name) => times[name].toSorted((a, b) => a - b)[Math.floor(rounds / 2)];
  const row = (name) => ({
    'median ms': Math.round(median(name)),
    'least ms': Math.round(Math.min(...times[name])),
    ratio: Number((median(name) / median('srt true')).toFixed(2)),
  });
  console.log(`${rounds} rounds`);
  console.table(Object.fromEntries(Object.keys(CASES).map((name) => [name, row(name)])));
} finally {
  await scratch.remove();
}
