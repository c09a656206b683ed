// Runs the protection property with fresh seeds, for a number of minutes or for the seeds that are given.
//   node --import tsx bench/protection.js --minutes 60
//   node --import tsx bench/protection.js --seeds 17,18
import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { runSeed } from '../test/protection/acts.js';

const options = {
  minutes: { type: 'string', default: '1' },
  seeds: { type: 'string' },
  steps: { type: 'string', default: '40' },
};
const { minutes, seeds, steps } = parseArgs({ options }).values;

function* fresh() {
  for (const end = Date.now() + minutes * 60_000; Date.now() < end; ) yield randomInt(2 ** 31);
}

const total = { runs: 0, failed: 0, acts: 0, withheld: 0, heard: 0, erased: 0, kept: 0 };
for (const seed of seeds?.split(',').map(Number) ?? fresh()) {
  total.runs++;
  try {
    const { acts, ...checked } = await runSeed(seed, Number(steps));
    for (const [name, count] of Object.entries({ ...checked, acts: acts.length })) total[name] += count;
  } catch (error) {
    total.failed++;
    console.log(`${error.message}\n`);
  }
}
console.log(JSON.stringify(total));
process.exitCode = total.failed > 0 ? 1 : 0;
