// Each row measures through the real daemon, and gives [what, figure, unit, target] lines.
import { execFile } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { withStore } from '../../test/support/in-process.js';
import { DORY, MODELS } from '../../test/support/scratch.js';
import { cpuSeconds, median, percentile, residentMegabytes, timed, timeEach } from './measures.js';
import { pageTimes } from './page.js';
import { searchTime } from './server-memory.js';
import { ASSISTANT, homeWith, openHome } from './stores.js';

const ATOMS = 100_000;
const THREADS = availableParallelism();
const STARTS = 3;
const IDLE_SECONDS = 20;
const GIVE_UP_MS = 60_000;

const run = promisify(execFile);
const under = (limit) => ({ words: `under ${limit}`, met: (figure) => figure < limit });
const atLeast = (limit) => ({ words: `at least ${limit}`, met: (figure) => figure >= limit });

async function using(opening, work) {
  const scratch = await opening;
  // The daemon is detached, and would outlive an interrupted run.
  const leave = () => scratch.remove().then(() => process.exit(1));
  process.once('SIGINT', leave).once('SIGTERM', leave);
  try {
    return await work(scratch);
  } finally {
    process.off('SIGINT', leave).off('SIGTERM', leave);
    await scratch.remove();
  }
}

/** Starts the daemon afresh, so that no measured question finds its postings cached by an earlier asking. */
async function restart(scratch, { warmUp }) {
  await scratch.ask('daemon stop');
  let pid;
  const startMs = await timed(async () => {
    ({ pid } = await scratch.ask('daemon start'));
    const { effort } = await scratch.ask(['recall', warmUp[0]]);
    if (effort !== 'medium') throw new Error('The question was not embedded. Are the models there?');
  });
  const client = await scratch.mcp(ASSISTANT);
  const ask = async (question) => {
    const { error, handles } = await client.call('dory_recall', { question });
    if (error) throw new Error(error.message);
    return handles.length;
  };
  for (const question of warmUp) await ask(question);
  return { pid, startMs, ask };
}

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
      ['From `dory daemon start` to the first hybrid answer', median(starts), 's', under(2)],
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

/** A backfill has two phases: reading, which writes a lot, and then embedding what is left. */
function busy(texts) {
  return using(homeWith(texts, ATOMS), async (scratch) => {
    const rows = [];
    const resident = [];
    for (const [phase, messages] of [
      ['labelling', texts.messages.slice(0, 3000)],
      ['reading', texts.messages.slice(3000)],
    ]) {
      const { pid, ask } = await restart(scratch, texts);
      const state = async () => (await scratch.ask('status')).memory;
      await scratch.import(messages, '--no-wait');
      while ((await state()) !== phase) await setTimeout(200);
      const times = [];
      for (let at = 0; at < texts.questions.length; at += 10) {
        times.push(...(await timeEach(texts.questions.slice(at, at + 10), ask)));
        resident.push(residentMegabytes(pid));
      }
      if ((await state()) !== phase) throw new Error(`The backfill finished ${phase} before the questions ended.`);
      rows.push(...latencies(`dory_recall at 100,000 while ${phase}`, times));
    }
    return [...rows, ['Resident during a backfill, highest, with children', Math.max(...resident), 'MB', under(400)]];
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
      ['Backfill over the bare runtime', (rate / bare) * 100, '%', atLeast(80)],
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

export const ROWS = { page, recall, busy, million, backfill, first, cli, idle };
