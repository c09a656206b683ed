// A source of many small files, where each is a place of its own. The large store has one place for all its atoms.
import { execFile } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Scratch } from '../../test/support/scratch.js';
import { cpuSeconds, timed } from './measures.js';
import { using } from './running.js';
import { sentencesIn } from './texts.js';

const FILES = 20_000;
const FOLDERS = 200;
const SEALS = 50;
const SETTLE_MS = 2000;

/** The longest that a request waits for the thread while `job` runs. */
async function longestWait(s, job) {
  let [isOver, longest] = [false, 0];
  const running = job().finally(() => {
    isOver = true;
  });
  running.catch(() => {});
  for (; !isOver; await setTimeout(20))
    longest = Math.max(longest, await timed(() => s.raw({ verb: 'daemon status' })));
  await running;
  return longest;
}

export function documents({ messages }) {
  return using(Scratch.onboarded(null), async (s) => {
    for (const [at, { text }] of sentencesIn(messages, FILES).entries()) s.write(`docs/${at % FOLDERS}/${at}.md`, text);
    const { source_id: id } = await s.person('source add-root docs --domain work');
    await s.idle(3600);
    for (let at = 0; at < SEALS; at++) {
      s.write(`clients/${at}/.git/HEAD`, 'ref: refs/heads/main\n');
      await s.ask(['project', 'seal', s.path(`clients/${at}`)]);
    }
    await setTimeout(SETTLE_MS);
    const { pid } = await s.ask('status');
    const before = cpuSeconds(pid);
    for (let at = 0; at < 10; at++) s.write(`docs/${at}/main.o`, 'object code');
    await setTimeout(SETTLE_MS);
    const rows = [[`Ten object files among ${FILES} documents`, (cpuSeconds(pid) - before) * 1000, 'CPU ms']];

    const jobs = {
      [`a new document and a recall, under ${SEALS} seals`]: async () => {
        s.write('docs/new.md', 'The staging cluster runs in Frankfurt on four nodes.');
        await setTimeout(SETTLE_MS);
        await s.ask('recall staging');
      },
      'a change to every file': async () => {
        await promisify(execFile)('find', [s.path('docs'), '-type', 'f', '-exec', 'touch', '{}', '+']);
        await setTimeout(SETTLE_MS);
        await s.idle(3600);
      },
      'containing the source': () => s.ask(`source set ${id} --contained`),
      'opening it': () => s.person(`source set ${id} --no-contained`),
      '`forget --source`': () => s.person(`forget --source ${id}`),
    };
    for (const [name, job] of Object.entries(jobs))
      rows.push([`The longest wait during ${name}`, await longestWait(s, job), 'ms']);
    return rows;
  });
}
