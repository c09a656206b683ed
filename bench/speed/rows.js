// Each row measures through the real daemon, and gives [what, figure, unit, target] lines.

import { execFile } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { withStore } from '../../test/support/in-process.js';
import { DORY, MODELS } from '../../test/support/scratch.js';
import { documents } from './documents.js';
import { history, upgrade, year } from './histories.js';
import { jobs, spaced } from './jobs.js';
import { cpuSeconds, median, percentile, residentMegabytes, timed, timeEach } from './measures.js';
import { pageTimes } from './page.js';
import { ATOMS, atLeast, restart, under, using } from './running.js';
import { searchTime } from './server-memory.js';
import { homeWith, openHome } from './stores.js';
import { sync } from './sync.js';

const THREADS = availableParallelism();
const STARTS = 3;
const IDLE_SECONDS = 20;
const GIVE_UP_MS = 60_000;

const run = promisify(execFile);

function latencies(what, times) {
  return [
    [`${what}, median`, median(times), 'ms'],
    [`${what}, p95`, percentile(times, 0.95), 'ms'],
    [`${what}, p95 over median`, percentile(times, 0.95) / median(times), 'times', under(3)],
  ];
}

let peerMs;
async function peerTime(texts) {
  peerMs ??= await using(homeWith(texts, ATOMS), (scratch) => searchTime(scratch, texts.questions));
  return peerMs;
}

async function recall(texts) {
  const peer = await peerTime(texts);
  return using(homeWith(texts, ATOMS), async (scratch) => {
    const [starts, times, lines] = [[], [], []];
    for (let pass = 0; pass < STARTS; pass++) {
      const { startMs, ask } = await restart(scratch, texts);
      starts.push(startMs / 1000);
      times.push(...(await timeEach(texts.questions, async (question) => lines.push(await ask(question)))));
    }
    return [
      ['server-memory search_nodes at 100,000, median', peer, 'ms'],
      ...latencies('dory_recall at 100,000', times),
      ['Lines in a capsule, median', median(lines), 'lines'],
      ['Faster than server-memory', peer / median(times), 'times', atLeast(8)],
      ['From `dory daemon start` to the first hybrid answer', median(starts), 's', under(1.5)],
    ];
  });
}

async function million(texts) {
  const peer = await peerTime(texts);
  return using(homeWith(texts, 1_000_000), async (scratch) => {
    const { pid, startMs, ask } = await restart(scratch, texts);
    const times = await timeEach(texts.questions, ask);
    return [
      ...latencies('dory_recall at 1,000,000', times),
      ['Faster than server-memory at 100,000', peer / median(times), 'times', atLeast(1)],
      ['Start to first answer at 1,000,000', startMs / 1000, 's'],
      ['Resident at 1,000,000', residentMegabytes(pid), 'MB'],
    ];
  });
}

function idle(texts) {
  return using(homeWith(texts, ATOMS), async (scratch) => {
    const { pid, ask } = await restart(scratch, texts);
    for (const question of texts.questions) await ask(question);
    const resident = residentMegabytes(pid);
    await setTimeout(IDLE_SECONDS * 1000);
    const before = cpuSeconds(pid);
    await setTimeout(IDLE_SECONDS * 1000);
    return [
      ['Resident at 100,000 after the questions, with children', resident, 'MB', under(400)],
      ['CPU when idle', ((cpuSeconds(pid) - before) / IDLE_SECONDS) * 100, '%', under(0.5)],
    ];
  });
}

function cli(texts) {
  return using(homeWith(texts, ATOMS), async (scratch) => {
    await restart(scratch, texts);
    const node = (...args) => timed(() => run(process.execPath, args, { env: scratch.env, cwd: scratch.home }));
    const [bare, whole] = [[], []];
    for (const question of texts.questions.slice(0, 41)) {
      bare.push(await node('-e', '0'));
      whole.push(await node(DORY, 'recall', question));
    }
    return [
      ['`node -e 0`, median', median(bare), 'ms'],
      ['`dory recall` at 100,000, whole process, median', median(whole), 'ms'],
      ['`dory recall` over `node -e 0`', median(whole) / median(bare), 'times', under(2)],
    ];
  });
}

/** The runtime gets exactly the passages that Dory embedded. Dory's time is that of the whole `dory import`. */
function backfill({ messages }) {
  return using(openHome(), async (scratch) => {
    const importMs = await timed(() => scratch.import(messages.slice(0, 1500)));
    await scratch.ask('daemon stop');
    const embedded = withStore(scratch, (store) =>
      store.sql('SELECT text FROM passages JOIN vectors USING (atom)').pluck().all(),
    );
    const texts = scratch.write('embedded.json', JSON.stringify(embedded));
    const rate = (embedded.length / importMs) * 1000;
    const program = join(import.meta.dirname, 'bare-runtime.js');
    const { stdout } = await run(process.execPath, ['--import', 'tsx', program, MODELS, texts, THREADS]);
    const bare = JSON.parse(stdout).passages_a_second;
    return [
      ['First backfill', rate, 'passages/s'],
      [`Bare runtime on every core (${THREADS})`, bare, 'passages/s'],
      ['Backfill over the bare runtime', (rate / bare) * 100, '%', atLeast(85)],
    ];
  });
}

function first({ messages }) {
  return using(openHome(), async (scratch) => {
    const [{ id, conversation, text }] = messages;
    const file = scratch.write('all.jsonl', messages.map((message) => `${JSON.stringify(message)}\n`).join(''));
    const isFirst = ({ origin }) => origin.ref === id && origin.conversation === conversation;
    const began = performance.now();
    await scratch.person(`import ${file} --no-wait`);
    while (!(await scratch.ask(['recall', text.slice(0, 200)])).lines.some(isFirst)) {
      if (performance.now() - began > GIVE_UP_MS) throw new Error('The first message was not recalled in a minute.');
      await setTimeout(200);
    }
    const what = `From importing ${messages.length.toLocaleString('en')} messages to recalling the first`;
    return [[what, (performance.now() - began) / 1000, 's', under(10)]];
  });
}

function page(texts) {
  return using(homeWith(texts, ATOMS), async (scratch) => {
    await restart(scratch, texts);
    return pageTimes(scratch, texts.questions[0]);
  });
}

export const ROWS = {
  page,
  recall,
  jobs,
  spaced,
  documents,
  million,
  history,
  upgrade,
  backfill,
  year,
  sync,
  first,
  cli,
  idle,
};
