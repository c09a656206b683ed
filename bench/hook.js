// The hook's whole process against `node -e 0`, in interleaved rounds, with a warm daemon and the embedding model.
// node --import tsx bench/hook.js [atoms] [rounds]
import { spawnSync } from 'node:child_process';
import { DORY, Scratch } from '../test/support/scratch.js';

const [atoms = 3000, rounds = 60] = process.argv.slice(2).map(Number);

const SERVICES = 'billing search mailer gateway ledger importer scheduler renderer uploader notifier'.split(' ');
const PARTS = 'cache queue schema deploy index config worker client logger parser'.split(' ');
const TOOLS = 'Postgres Redis Kafka Fastify Terraform SQLite Nginx Vitest Docker Grafana'.split(' ');
const FORMS = [
  (subject, tool) => `We decided that the ${subject} uses ${tool}.`,
  (subject, tool) => `I prefer ${tool} when I work on the ${subject}.`,
  (subject, tool) => `The ${subject} broke after the last ${tool} upgrade.`,
];
const pick = (list, at) => list[Math.floor(at) % list.length];
const subject = (at) => `${pick(SERVICES, at)} ${pick(PARTS, at / 10)}`;

const scratch = await Scratch.onboarded(null, { model: true });
try {
  const messages = Array.from({ length: atoms }, (_, at) => ({
    conversation: `c${Math.floor(at / 20)}`,
    text: pick(FORMS, at / 1000)(subject(at), pick(TOOLS, at / 100)),
  }));
  await scratch.import(messages, '--domain work');
  await scratch.idle(600);

  const hook = [DORY, 'hook', '--assistant', 'claude-code'];
  const prompt = (words) => ({ hook_event_name: 'UserPromptSubmit', prompt: words });
  const cases = {
    'node -e 0': () => [['-e', '0']],
    'session start': () => [hook, { hook_event_name: 'SessionStart', source: 'startup' }],
    'prompt, lines found': (round) => [hook, prompt(`What broke the ${subject(round)} after the upgrade?`)],
    'prompt, nothing found': () => [hook, prompt('Write a limerick about otters')],
    'daemon stopped': () => [hook, prompt('What broke?'), { DORY_HOME: scratch.path('absent') }],
  };
  const runs = Object.fromEntries(Object.keys(cases).map((name) => [name, []]));
  for (let round = -3; round < rounds; round++) {
    for (const [name, make] of Object.entries(cases)) {
      const [args, event, env] = make(Math.abs(round));
      const input = JSON.stringify({ ...event, cwd: scratch.home, session_id: `${name} ${round}` });
      const began = performance.now();
      const { stdout } = spawnSync(process.execPath, args, { input, env: { ...scratch.env, ...env } });
      if (round >= 0) runs[name].push({ ms: performance.now() - began, said: stdout.length > 0 });
    }
  }

  const at = (list, share) => list.map(({ ms }) => ms).sort((a, b) => a - b)[Math.floor(share * list.length)];
  const row = (list) => ({
    'median ms': Number(at(list, 0.5).toFixed(1)),
    'p95 ms': Number(at(list, 0.95).toFixed(1)),
    ratio: Number((at(list, 0.5) / at(runs['node -e 0'], 0.5)).toFixed(2)),
    answered: list.filter(({ said }) => said).length,
  });
  console.log(`${atoms} atoms, ${rounds} rounds, model ${(await scratch.ask('status')).model}`);
  console.table(Object.fromEntries(Object.entries(runs).map(([name, list]) => [name, row(list)])));
} finally {
  await scratch.remove();
}
