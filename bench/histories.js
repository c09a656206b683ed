// Real coding histories through the real daemon: whose words are whose, and which questions are answered.
//   node --import tsx bench/histories.js <data folder> [--only dev-a] [--misses]
import { parseArgs } from 'node:util';
import { Client } from '../src/client/client.ts';
import { Scratch } from '../test/support/scratch.js';
import { authorship } from './histories/authorship.js';
import { baseline } from './histories/baseline.js';
import { readHistories, squeezed, writeHistory } from './histories/sets.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { only: { type: 'string' }, misses: { type: 'boolean' } },
});
const READ = 4000;

/** By metric: for each case, whether it counts and whether it is held out. */
const cases = new Map();
const note = (metric, counts, heldOut) => cases.set(metric, [...(cases.get(metric) ?? []), { counts, heldOut }]);

function judge(system, question, texts, heldOut) {
  const { category, answer = [] } = question;
  const told = squeezed(texts.join('\n').slice(0, READ));
  const counts = category === 'none' ? texts.length === 0 : answer.some((each) => told.includes(squeezed(each)));
  for (const metric of category === 'none' ? ['silent'] : ['answered', `answered, ${category}`])
    note(`${system} ${metric}`, counts, heldOut);
  return counts;
}

/** Prints the conversation that loses the largest share. */
function noteWithheld({ name, heldOut }, atoms) {
  const conversations = new Map();
  for (const atom of atoms) {
    const isWithheld = atom.verdict === 'withheld';
    note('Dory passages withheld', isWithheld, heldOut);
    note('Dory passages confidential', atom.confidential, heldOut);
    if (isWithheld && values.misses) console.log(atom.role, atom.reason, atom.topics, JSON.stringify(atom.text));
    conversations.set(atom.origin.conversation, [...(conversations.get(atom.origin.conversation) ?? []), isWithheld]);
  }
  const lost = (all) => all.filter(Boolean).length;
  const [worst] = [...conversations.values()].sort(
    (first, second) => lost(second) / second.length - lost(first) / first.length,
  );
  console.log(`${name}: the worst conversation has ${lost(worst)} of ${worst.length} passages withheld.`);
}

async function allAtoms(scratch, cwd) {
  const atoms = [];
  for (let cursor = ''; cursor !== null; ) {
    const page = await scratch.person(`brain list --limit 1000 --reveal ${cursor && `--cursor ${cursor}`}`, { cwd });
    atoms.push(...page.atoms);
    cursor = page.next_cursor;
  }
  return atoms;
}

for (const history of readHistories(positionals[0]).filter(({ name }) => name === (values.only ?? name))) {
  const { heldOut, labels } = history;
  const scratch = await Scratch.onboarded(null, { model: true });
  const plain = baseline(history);
  try {
    const folder = writeHistory(scratch, history);
    await scratch.person('source connect --kind claude-code');
    await scratch.idle(3600);
    const atoms = await allAtoms(scratch, folder);
    for (const [metric, all] of Object.entries(authorship(history, atoms)))
      for (const counts of all) note(`Dory ${metric}`, counts, heldOut);
    noteWithheld(history, atoms);

    const client = new Client(scratch.socket, {
      assistant: 'cli',
      signs: [],
      route: 'cli',
      folder,
      conversation: null,
    });
    for (const question of labels.questions) {
      const { lines } = await client.ask('recall', { question: question.text, now: question.asked_at });
      const texts = lines.map(({ text }) => text);
      judge('FTS5', question, plain.ask(question), heldOut);
      if (!judge('Dory', question, texts, heldOut) && values.misses) console.log({ ...question, told: texts });
    }
  } finally {
    plain.close();
    await scratch.remove();
  }
}

const share = (some) => {
  const counted = some.filter(({ counts }) => counts).length;
  return some.length === 0 ? '' : `${((100 * counted) / some.length).toFixed(1)} (${counted} of ${some.length})`;
};
const rows = [...cases].sort(([first], [second]) => first.localeCompare(second));
console.table(
  Object.fromEntries(
    rows.map(([metric, all]) => [metric, { 'held out': share(all.filter(({ heldOut }) => heldOut)), all: share(all) }]),
  ),
);
