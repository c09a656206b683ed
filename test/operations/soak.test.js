import t from 'tap';
import { soak } from '../support/soak.js';

t.test('a daemon that is killed at work keeps what it acknowledged, and does nothing twice', async (t) => {
  const { acknowledged, problems } = await soak({ kills: 6, seed: 9 });
  t.same(problems, []);
  for (const [what, count] of Object.entries(acknowledged)) t.ok(count > 0, `there were ${what} to hold it to`);
});
