// From unpacking a release to an assistant's first answer, with the model at hand. It exits 1 at 30 s or more.
// It needs Node 24 and `npm run bundle`.
//   node --import tsx bench/release.js
import { statSync } from 'node:fs';
import { Machine, ON_MAC } from '../test/release/machine.js';

const machine = new Machine();
try {
  const archive = await machine.archive('1.0.0');
  machine.write('notes/stack.md', 'We moved the API to Fastify.\n');
  machine.write('.claude/settings.json', '{}');
  const seconds = {};
  const began = performance.now();
  const step = async (name, work) => {
    const result = await work;
    seconds[name] = Number(((performance.now() - began) / 1000).toFixed(1));
    return result;
  };
  await step('unpacked', machine.run(['tar', '-xzf', archive]));
  const flags = `${ON_MAC ? '' : '--no-service '}--source notes --assistant claude-code`;
  await step('onboarded', machine.person(`onboard --non-interactive ${flags}`));
  await step('read', machine.dory('wait memory --until idle --timeout 120'));
  const server = [`${machine.env.DORY_HOME}/bin/dory`, 'mcp', 'serve', '--assistant', 'claude-code'];
  const told = await step('answered', machine.recall(server, 'Which web framework serves our endpoints?'));
  if (!told.includes('Fastify')) throw new Error(`It answered: ${told}`);
  console.log(`Seconds since the start, from an archive of ${Math.round(statSync(archive).size / 1e6)} MB:`);
  console.table(seconds);
  if (seconds.answered >= 30) process.exitCode = 1;
} finally {
  await machine.remove();
}
