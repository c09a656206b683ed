// `node --import tsx bench/load.js [--clients 50] [--seconds 60] [--no-model]`: many callers at once, none of which
// pauses. It exits 1 on any error but a rate limit, or if the daemon's descriptors or memory grow.
import { setTimeout } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Client } from '../src/client/client.ts';
import { Scratch } from '../test/support/scratch.js';
import { median, percentile } from './speed/measures.js';

const { values } = parseArgs({
  options: {
    clients: { type: 'string', default: '50' },
    seconds: { type: 'string', default: '60' },
    'no-model': { type: 'boolean', default: false },
  },
});
const [clients, seconds] = [Number(values.clients), Number(values.seconds)];
/** Caches fill and the compiler warms up in this time. What comes after it is growth. */
const WARM_SECONDS = 20;
/** A collected heap goes up and down by about this much. */
const NOISE = 0.1;

const PARTS = ['parser', 'gateway', 'scheduler', 'billing job', 'search index', 'mailer', 'importer', 'dashboard'];
const TOOLS = ['Postgres', 'Redis', 'Fastify', 'Kafka', 'SQLite', 'nginx', 'esbuild'];
const part = (n) => PARTS[n % PARTS.length];
const REQUESTS = [
  (n) => ['recall', { question: `what does the ${part(n)} of service ${n % 500} use?` }],
  (n) => ['recall', { question: `${TOOLS[n % TOOLS.length]} in the ${part(n)}`, effort: 'low' }],
  (n) => ['hook context', { moment: 'prompt', prompt: `please speed up the ${part(n)}` }],
  () => ['brain list', { limit: 20 }],
  () => ['status', {}],
];

const scratch = await Scratch.onboarded(null, { model: !values['no-model'] });
const caller = { assistant: 'claude-code', signs: [], route: 'mcp', folder: null, conversation: null };
const client = new Client(scratch.socket, caller);

async function load(count, forSeconds, requests = REQUESTS) {
  const [times, errors, end] = [[], {}, performance.now() + forSeconds * 1000];
  const loop = async (_, first) => {
    for (let n = first; performance.now() < end; n++) {
      const began = performance.now();
      await client.ask(...requests[n % requests.length](n)).then(
        () => times.push(performance.now() - began),
        ({ body }) => {
          errors[body.code] = (errors[body.code] ?? 0) + 1;
          return setTimeout(body.retry_after_ms ?? 0);
        },
      );
    }
  };
  await Promise.all(Array.from({ length: count }, loop));
  const [p50, p99] = [median(times), percentile(times, 0.99)].map((ms) => Number(ms.toFixed(1)));
  return { answers: times.length, a_second: Math.round(times.length / forSeconds), p50, p99, errors };
}

async function resources() {
  const { descriptors, memory } = await client.ask('metrics', {});
  const megabytes = (bytes) => Math.round(bytes / 1e6);
  return {
    descriptors: descriptors.open,
    resident_mb: megabytes(memory.rss_bytes),
    heap_mb: megabytes(memory.heap_bytes),
  };
}

try {
  const said = Array.from({ length: 500 }, (_, n) => `The ${part(n)} of service ${n} uses ${TOOLS[n % TOOLS.length]}.`);
  await scratch.import(said, '--domain work');
  const runs = {
    'one caller, status': await load(1, 5, REQUESTS.slice(-1)),
    'warm-up': await load(clients, WARM_SECONDS),
  };
  const before = await resources();
  runs[`${clients} callers`] = await load(clients, seconds);
  const after = await resources();
  console.table(runs);
  console.table({ before, after });
  const failed = Object.values(runs).some(({ errors }) => Object.keys(errors).some((code) => code !== 'RATE_LIMITED'));
  const grew = after.descriptors > before.descriptors || after.resident_mb > before.resident_mb * (1 + NOISE);
  process.exitCode = failed || grew ? 1 : 0;
} finally {
  await scratch.remove();
}
