// What it costs a second machine to join a large memory, and the folder to carry one more prompt.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { PASSPHRASE, Scratch } from '../../test/support/scratch.js';
import { cpuSeconds, median, timed } from './measures.js';
import { ATOMS, under, using } from './running.js';
import { homeWith } from './stores.js';
import { sentencesIn } from './texts.js';

/** Reading all of them afresh is slow, so every so many is read, and the time is scaled. */
const SAMPLED_EVERY = 50;
const PROMPTS = 20;

/** The CPU time of the daemon and its model processes. */
async function costOf(s, work) {
  const { pid } = await s.ask('status');
  const before = cpuSeconds(pid);
  const ms = await timed(work);
  return { cpu: cpuSeconds(pid) - before, seconds: ms / 1000 };
}

function readingAfresh({ messages }) {
  const sample = sentencesIn(messages, ATOMS).filter((_, at) => at % SAMPLED_EVERY === 0);
  return using(Scratch.onboarded(null, { model: true }), async (s) => {
    await s.import([sample[0]]);
    return (await costOf(s, () => s.import(sample.slice(1)))).cpu * SAMPLED_EVERY;
  });
}

export async function sync(texts) {
  const afresh = await readingAfresh(texts);
  return using(homeWith(texts, ATOMS), (desk) =>
    using(Scratch.onboarded(null, { model: true }), async (laptop) => {
      const folder = desk.path('carried');
      const sizes = () => new Map(readdirSync(folder).map((name) => [name, statSync(join(folder, name)).size]));
      const bytesBeyond = (earlier) =>
        [...sizes()].reduce((sum, [name, size]) => sum + (earlier.has(name) ? 0 : size), 0);
      await desk.ask('daemon start');
      const writing = await costOf(desk, () => desk.person(`sync start ${folder}`).then(() => desk.ask('sync now')));
      const whole = bytesBeyond(new Map());
      const { code } = await desk.person('sync invite');
      const joining = await costOf(laptop, async () => {
        await laptop.ask(`sync join ${folder} --passphrase-stdin`, { input: `${PASSPHRASE}\n${code}\n` });
        await laptop.ask('sync now');
        await laptop.idle(3600);
      });
      const [sent, held] = [(await desk.ask('status')).atoms, (await laptop.ask('status')).atoms];
      if (held !== sent) throw new Error(`${held} of ${sent} atoms arrived.`);

      const added = [];
      for (const text of texts.questions.slice(0, PROMPTS)) {
        const earlier = sizes();
        await desk.import([text]);
        for (const each of [desk, laptop]) await each.ask('sync now');
        added.push(bytesBeyond(earlier) / 1000);
      }
      return [
        [`Reading ${ATOMS} atoms afresh, scaled from one in ${SAMPLED_EVERY}`, afresh, 'CPU s'],
        [`Joining them, in ${joining.seconds.toFixed(0)} s`, joining.cpu, 'CPU s'],
        ['The one over the other', joining.cpu / afresh, 'times', under(0.2)],
        [`Writing them first, as ${(whole / 1e6).toFixed(0)} MB`, writing.cpu, 'CPU s'],
        [`New files for a prompt and its confirmation, median of ${PROMPTS}`, median(added), 'kB'],
        ['The most', Math.max(...added), 'kB'],
      ];
    }),
  );
}
