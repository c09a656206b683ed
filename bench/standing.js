// The daemon's work for the start of a conversation, in the worst case: every atom is in reach and in one project.
// node --import tsx bench/standing.js [atoms] [rounds]
import { mkdirSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { draftOf } from '../src/ingest/drafts.ts';
import { labellerVersion } from '../src/text/labels/labeller.ts';
import { Hosted } from '../test/support/in-process.js';

const [atoms = 100_000, rounds = 30] = process.argv.slice(2).map(Number);

const FORMS = [
  ['person', (part) => `Add retries with backoff to the ${part} client.`],
  ['assistant', (part) => `The ${part} client now retries three times.`],
  ['person', () => 'yes, go on'],
  ['assistant', (part) => `The tests of ${part} pass.`],
  ['person', (part) => `We decided that ${part} uses Postgres.`],
  ['assistant', (part) => `I have moved ${part} to Postgres.`],
  ['person', (part) => `I prefer small commits in ${part}.`],
  ['assistant', () => 'Understood.'],
  ['person', (_part, at) => (at % 500 < 10 ? 'Put that on hold until Monday.' : "That's done.")],
  ['assistant', () => 'Noted.'],
];

const dory = await Hosted.onboarded(null);
try {
  const place = dory.path('shop');
  for (const folder of ['shop/.git', '.claude/projects']) mkdirSync(dory.path(folder), { recursive: true });
  await dory.person('source connect --kind claude-code --domain work');
  const { store, memory, intake, labelling } = dory.services;
  await labelling.stop();
  store.sql('PRAGMA cache_size = -500000').run();
  const [source] = memory.sources.all();
  for (let from = 0; from < atoms; from += 2000) {
    const drafts = Array.from({ length: Math.min(2000, atoms - from) }, (_, offset) => {
      const at = from + offset;
      const [role, form] = FORMS[at % FORMS.length];
      const turn = { role, speaker: null, title: null, place, at: 1.7e12 + at * 1000, ref: `m${at}` };
      return draftOf({
        ...turn,
        text: form(`service${Math.floor(at / 10)}`, at),
        conversation: `c${Math.floor(at / 40)}`,
      });
    });
    store.writeUnsynced((tx) => {
      intake.keep(tx, drafts, { source });
      store.sql('UPDATE atoms SET due = 0, labeller = ? WHERE due > 0').run(labellerVersion(null));
    });
    dory.services.progress.notify();
    await new Promise(setImmediate);
  }
  const client = dory.as('codex', { route: 'hook', folder: place });
  store.setSetting('labeller', labellerVersion(null));

  const measure = async () => {
    // The first round is then the first after a start and its rehearsal. What this process has compiled stays so.
    await dory.restart();
    await dory.as('cli').ask('wait memory', { until: 'idle', timeout: 600 });
    await setTimeout(4000);
    const runs = [];
    for (let round = 0; round < rounds; round++) {
      // As after any new prompt, nothing is cached.
      dory.services.memory.atoms.columns.version++;
      const [cpu, began] = [process.cpuUsage(), performance.now()];
      const { lines } = await client.ask('hook context', { moment: 'start' });
      const { user, system } = process.cpuUsage(cpu);
      runs.push({ cpu: (user + system) / 1000, wall: performance.now() - began, lines: lines.length });
    }
    const at = (key, share) =>
      Math.round(runs.map((run) => run[key]).sort((a, b) => a - b)[Math.floor(share * rounds)]);
    return {
      'CPU ms': at('cpu', 0.5),
      'CPU, first': Math.round(runs[0].cpu),
      'wall ms': at('wall', 0.5),
      lines: at('lines', 0.5),
    };
  };
  const plain = await measure();
  for (let at = 1; at <= 5; at++) await client.ask('question pin', { question: `what does service${at} use?` });
  console.log(`${atoms} atoms, ${rounds} rounds, no model`);
  console.table({ 'no pins': plain, 'five pins': await measure() });
} finally {
  await dory.remove();
}
