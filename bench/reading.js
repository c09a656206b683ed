// Reading transcripts through the real daemon, against a bare line split and JSON.parse of the same files.
// node --import tsx bench/reading.js [megabytes] [percent of them in 20 MB lines]
import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Client } from '../src/client/client.ts';
import { Scratch } from '../test/support/scratch.js';
import { promptLine, writeTranscripts } from './reading/transcripts.js';

const [megabytes = 1000, giants = 20] = process.argv.slice(2).map(Number);
const PROMPTS = 20;

const clientOf = ({ socket }) =>
  new Client(socket, { assistant: 'cli', signs: [], route: 'cli', folder: null, conversation: null });
const rounded = (value) => Number(value.toFixed(2));

/** A process's CPU seconds and peak memory, where /proc gives them. */
function usageOf(pid) {
  if (!existsSync('/proc')) return { cpu: NaN, peak: NaN };
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11).map(Number);
  const peak = Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);
  return { cpu: (user + system) / 100, peak: Math.round(peak / 1024) };
}

async function untilRead(scratch) {
  const client = clientOf(scratch);
  for (;;) {
    const status = await client.ask('status', {});
    if (status.memory !== 'reading') return status;
    await setTimeout(100);
  }
}

/** A daemon that has had the embedding model and lost it neither embeds nor labels, which leaves the reading alone. */
async function withoutEmbedding() {
  const scratch = await Scratch.onboarded(null, { model: true });
  await scratch.import(['A first statement.']);
  await scratch.stop();
  scratch.env.DORY_MODELS = scratch.path('no-models');
  await scratch.ask('daemon start');
  return scratch;
}

async function backfill(size) {
  const scratch = await withoutEmbedding();
  try {
    const folder = scratch.path('.claude/projects');
    const { bytes, prose } = writeTranscripts(folder, size, giants / 100);
    const bare = JSON.parse(execFileSync(process.execPath, [join(import.meta.dirname, 'reading/bare.js'), folder]));
    const { pid } = await untilRead(scratch);
    const before = usageOf(pid);
    await scratch.person('source connect --kind claude-code --domain work');
    const began = performance.now();
    const { atoms } = await untilRead(scratch);
    const seconds = (performance.now() - began) / 1000;
    const after = usageOf(pid);

    await scratch.ask('daemon restart');
    const restarted = await untilRead(scratch);
    const reread = existsSync('/proc')
      ? /rchar: (\d+)/.exec(readFileSync(`/proc/${restarted.pid}/io`, 'utf8'))[1]
      : NaN;
    return {
      MB: Math.round(bytes / 1e6),
      'prose %': rounded((100 * prose) / bytes),
      atoms,
      'bare s': rounded(bare.seconds),
      'Dory s': rounded(seconds),
      'share of bare speed': rounded(bare.seconds / seconds),
      'bare CPU s': rounded(bare.cpu),
      'Dory CPU s': rounded(after.cpu - before.cpu),
      'peak MB': after.peak,
      'restart: MB read in all': Math.round(reread / 1e6),
      'restart: new atoms': restarted.atoms - atoms,
    };
  } finally {
    await scratch.remove();
  }
}

/** From the write of a prompt to the first recall that returns it, with the embedding model. */
async function freshness() {
  const scratch = await Scratch.onboarded(null, { model: true });
  try {
    writeTranscripts(scratch.path('.claude/projects'), 2, 0);
    await scratch.person('source connect --kind claude-code --domain work');
    await scratch.idle(600);
    const client = clientOf(scratch);
    const times = [];
    for (let round = 0; round < PROMPTS; round++) {
      const question = `The deploy script lives in tools/release${round}.`;
      const session = `live${round >> 1}`;
      const began = performance.now();
      appendFileSync(scratch.path(`.claude/projects/p0/${session}.jsonl`), promptLine(session, question));
      while (!(await client.ask('recall', { question })).lines.some(({ text }) => text === question))
        await setTimeout(25);
      times.push(Math.round(performance.now() - began));
    }
    times.sort((first, second) => first - second);
    return { prompts: PROMPTS, 'median ms': times[PROMPTS / 2], 'slowest ms': times.at(-1) };
  } finally {
    await scratch.remove();
  }
}

console.table([await freshness()]);
const [tenth, whole] = [await backfill(megabytes / 10), await backfill(megabytes)];
console.table(Object.fromEntries(Object.keys(whole).map((key) => [key, { tenth: tenth[key], whole: whole[key] }])));
