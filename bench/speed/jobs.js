// Real hooks and recalls, while the daemon is at one long job after another.
import { setTimeout } from 'node:timers/promises';
import { withStore } from '../../test/support/in-process.js';
import { PASSPHRASE } from '../../test/support/scratch.js';
import { median, percentile, residentMegabytes, timed } from './measures.js';
import { ATOMS, atLeast, restart, under, using } from './running.js';
import { ASSISTANT, homeWith, openHome } from './stores.js';

const HOLD = 'waiting for the sandbox keys';
const FACT = 'The staging cluster runs in Frankfurt on four nodes.';
const PROMPT = 'where does the staging cluster run?';
/** A job that lasts longer is cut off, and one that ends sooner is sampled for no longer than it lasts. */
const SAMPLED_MS = 20_000;
const PAUSE_MS = 20;
/** After this long without a question, a job has gone back to its long slices. */
const QUIET_MS = 2100;

const sourceOf = async (s) => (await s.ask('source status')).sources.find(({ kind }) => kind === 'import').source_id;

/** A new home, beside a running one that has written the large store into a folder. */
function invited(texts, work) {
  return using(homeWith(texts, ATOMS), async (desk) => {
    const folder = desk.path('carried');
    await desk.ask('daemon start');
    await desk.person(`sync start ${folder}`);
    await desk.ask('sync now');
    const { code } = await desk.person('sync invite');
    return using(openHome(), (s) => work(Object.assign(s, { invitation: { folder, code } })));
  });
}

const large = (texts, work) => using(homeWith(texts, ATOMS), work);

/** `before` changes the stopped daemon's store, and `within` gives another home than the large one. */
const JOBS = {
  'no job': { run: () => setTimeout(SAMPLED_MS / 2) },
  'a backfill': { run: (s, { messages }) => s.import(messages.slice(0, 20_000)) },
  'long messages': {
    run: (s, { messages }) => {
      const all = messages.map(({ text }) => text).join('\n\n');
      return s.import(Array.from({ length: 8 }, (_, at) => ({ text: all.slice(at * 900_000, (at + 1) * 900_000) })));
    },
  },
  export: { run: (s) => s.person('export all.jsonl') },
  'forget --source': { run: async (s) => s.person(`forget --source ${await sourceOf(s)}`) },
  'a new rule': { run: (s) => s.ask(['rule', 'add', '--name', 'Project Heron']) },
  relabelling: {
    before: (store) => {
      store.sql("UPDATE atoms SET labeller = 'earlier+' WHERE n <= ?").run(ATOMS);
      store.setSetting('labeller', 'earlier+');
    },
    run: (s) => s.idle(3600),
  },
  'the first sync': { run: (s) => s.person('sync start carried').then(() => s.ask('sync now')) },
  'joining a sync': {
    within: invited,
    async run(s) {
      const { folder, code } = s.invitation;
      await s.ask(`sync join ${folder} --passphrase-stdin`, { input: `${PASSPHRASE}\n${code}\n` });
      await s.ask('sync now');
    },
  },
  'rebuilding the keyword index': {
    before: (store) => store.sql("INSERT INTO postings (rowid, terms) VALUES (9999999, 'stray')").run(),
    run: (s) => s.ask('repair indexes --apply'),
  },
  'a backup': { run: (s) => s.ask('backup create') },
};

/** Repeats `round` while the job runs. */
async function sample(s, { before, run }, texts, round) {
  const cwd = s.path('shop');
  s.write('shop/.git/HEAD', 'ref: refs/heads/main\n');
  await s.ask('daemon start');
  await s.person(['remember', FACT, '--domain', 'work'], { cwd });
  await s.ask(['task', 'start', 'Move the checkout to the new payments API'], { cwd });
  await s.ask(['task', 'hold', HOLD], { cwd });
  await s.ask('daemon stop');
  if (before) withStore(s, before);
  const { pid, ask } = await restart(s, { warmUp: texts.warmUp.slice(0, 30) });

  let conversations = 0;
  const isTold = async (words, event) => {
    const input = JSON.stringify({ ...event, cwd, session_id: `conversation-${++conversations}` });
    return (await s.dory(`hook --assistant ${ASSISTANT}`, { input })).stdout.includes(words);
  };
  const seen = { openings: [], prompts: [], recalls: [], resident: [] };
  const probes = {
    opening: async () => seen.openings.push(await isTold(HOLD, { hook_event_name: 'SessionStart' })),
    prompt: async () => seen.prompts.push(await isTold(FACT, { hook_event_name: 'UserPromptSubmit', prompt: PROMPT })),
    recall: async () =>
      seen.recalls.push(await timed(() => ask(texts.questions[seen.recalls.length % texts.questions.length]))),
    memory: () => seen.resident.push(residentMegabytes(pid)),
  };
  let isOver = false;
  const job = run(s, texts).finally(() => {
    isOver = true;
  });
  job.catch(() => {});
  for (let count = 0, began = performance.now(); !isOver && performance.now() - began < SAMPLED_MS; count++)
    await round(probes, count, () => isOver);
  if (isOver) await job;
  return seen;
}

function during(job, texts, round) {
  return (job.within ?? large)(texts, (s) => sample(s, job, texts, round));
}

const share = (told) => (100 * told.filter(Boolean).length) / told.length;

async function withoutPause({ opening, prompt, recall, memory }) {
  await opening();
  for (let turn = 0; turn < 4; turn++) {
    await prompt();
    await setTimeout(PAUSE_MS);
    await recall();
  }
  memory();
}

async function afterQuiet({ opening, prompt }, count, isOver) {
  await setTimeout(QUIET_MS);
  if (!isOver()) await (count % 5 === 1 ? opening() : prompt());
}

/** Hooks that come seconds apart, as a person's do. One job gives few, so all are counted together. */
export async function spaced(texts) {
  const seen = [];
  for (const [name, job] of Object.entries(JOBS)) seen.push({ name, ...(await during(job, texts, afterQuiet)) });
  const row = (what, field, target) => {
    const all = seen.flatMap((each) => each[field]);
    const lostIn = seen.filter((each) => each[field].includes(false)).map(({ name }) => name);
    return [
      `After a quiet spell: ${what}, of ${all.length}; lost during ${lostIn.join(', ') || 'none'}`,
      share(all),
      '%',
      target,
    ];
  };
  return [row('opening capsules', 'openings', atLeast(100)), row('prompts answered', 'prompts', atLeast(99))];
}

export async function jobs(texts) {
  const rows = [];
  for (const [name, job] of Object.entries(JOBS)) {
    const { openings, prompts, recalls, resident } = await during(job, texts, withoutPause);
    const [middle, high] = [median(recalls), percentile(recalls, 0.95)];
    rows.push(
      [`During ${name}: opening capsules, of ${openings.length}`, share(openings), '%', atLeast(100)],
      [`During ${name}: prompts answered, of ${prompts.length}`, share(prompts), '%', atLeast(99)],
      [`During ${name}: recall's p95 over its median of ${middle.toFixed(0)} ms`, high / middle, 'times', under(3)],
      [`During ${name}: resident, highest`, Math.max(...resident), 'MB', under(600)],
    );
  }
  return rows;
}
