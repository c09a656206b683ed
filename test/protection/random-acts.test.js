// bench/protection.js runs the same property with fresh seeds.
import t from 'tap';
import { runSeed } from './acts.js';

const SEEDS = [1, 2, 3, 4, 5, 6, 7, 8];

t.test('no sequence of ordinary acts lets out what is withheld, keeps what is erased or loses the rest', async (t) => {
  const total = { withheld: 0, heard: 0, erased: 0, kept: 0 };
  for (const seed of SEEDS) {
    const checked = await runSeed(seed, 40);
    for (const name of Object.keys(total)) total[name] += checked[name];
  }
  for (const [name, count] of Object.entries(total)) t.ok(count > 200, `${count} checks of what is ${name}`);
});
