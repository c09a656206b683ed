// What a backup, a key rotation and a restore take, and a recall's time with and without a backup under way.
// node --import tsx bench/backups.js [atoms]
import { Client } from '../src/client/client.ts';
import { Scratch } from '../test/support/scratch.js';
import { median, percentile, timed, timeEach } from './speed/measures.js';

const [atoms = 20_000] = process.argv.slice(2).map(Number);
const QUESTIONS = Array.from({ length: 60 }, (_, at) => `What did we decide about service${at}?`);

const scratch = await Scratch.onboarded(null);
try {
  const messages = Array.from({ length: atoms }, (_, at) => ({
    conversation: `c${Math.floor(at / 20)}`,
    text: `We decided that service${at % 997} moves to cluster${at % 991} in sprint ${at}.`,
  }));
  await scratch.import(messages, '--domain work');
  await scratch.idle(600);

  const client = new Client(scratch.socket, { assistant: 'codex', signs: [], route: 'mcp' });
  const recalls = async (name) => {
    const times = await timeEach(QUESTIONS, (question) => client.ask('recall', { question }));
    console.log(`${name}: median ${median(times).toFixed(1)} ms, p95 ${percentile(times, 0.95).toFixed(1)} ms`);
  };
  await timeEach(QUESTIONS, (question) => client.ask('recall', { question }));
  await recalls('recall alone');
  let recalling = true;
  const backingUp = (async () => {
    while (recalling) await client.ask('backup create', {});
  })();
  await recalls('recall during backups');
  recalling = false;
  await backingUp;

  const [{ bytes }] = (await client.ask('backup list', {})).backups;
  console.log(`${atoms} atoms, ${(bytes / 1e6).toFixed(1)} MB a backup`);
  for (const [name, work] of Object.entries({
    'backup create': () => scratch.ask('backup create'),
    'keys rotate': () => scratch.person('keys rotate'),
    'backup restore': () => scratch.person('backup restore'),
  }))
    console.log(`${name}: ${((await timed(work)) / 1000).toFixed(2)} s`);
} finally {
  await scratch.remove();
}
