// `node --import tsx bench/soak.js [--kills 200] [--seed N] [--no-model]`. It exits 1 if a promise was broken.
import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { soak } from '../test/support/soak.js';

const { values } = parseArgs({
  options: {
    kills: { type: 'string', default: '200' },
    seed: { type: 'string', default: String(randomInt(1, 1e9)) },
    'no-model': { type: 'boolean', default: false },
  },
});
const [kills, seed] = [Number(values.kills), Number(values.seed)];
console.log(`${kills} kills, seed ${seed}`);
const { acknowledged, problems } = await soak({ kills, seed, model: !values['no-model'] });
console.table(acknowledged);
console.log(problems.join('\n') || 'Nothing acknowledged was lost, unrecorded or done twice, and the ledger verifies.');
process.exitCode = problems.length > 0 ? 1 : 0;
