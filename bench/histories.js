// Real coding histories through the real daemon: whose words are whose, what is said unasked, and which questions are answered.
//   node --import tsx bench/histories.js <data folder> [--only dev-a] [--misses] [--unasked FILE]
// That file gets the standing capsule at ten points of each history, the suggestions and the supersessions, to be read.
import { appendFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { capsuleText } from '../src/contract/capsule-text.ts';
import { Hosted } from '../test/support/in-process.js';
import { authorship } from './histories/authorship.js';
import { baseline } from './histories/baseline.js';
import { readHistories, squeezed, startOf, writeHistory } from './histories/sets.js';
import { checkOut, hookOf, lastingKinds, openingLines, promptHook, worthKeeping } from './histories/unasked.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { only: { type: 'string' }, misses: { type: 'boolean' }, unasked: { type: 'string' } },
});
const READ = 4000;
const POINTS = 10;
const show = (text) => values.unasked && appendFileSync(values.unasked, `${text}\n\n`);

/** By metric: for each case, whether it counts and whether it is held out. */
const cases = new Map();
const note = (metric, counts, heldOut) => cases.set(metric, [...(cases.get(metric) ?? []), { counts, heldOut }]);

function noteAll({ heldOut }, counts) {
  for (const [metric, all] of Object.entries(counts)) for (const each of all) note(`Dory ${metric}`, each, heldOut);
}

/** Reads the history in steps. After each, the clock and the branch are those of the next conversation's start. */
async function readInSteps(scratch, history) {
  const { name, conversations } = history;
  const points = Array.from({ length: POINTS }, (_, at) => Math.ceil(((at + 1) * conversations.length) / POINTS));
  const mostOfIt = Math.floor(0.75 * conversations.length);
  let [folder, read] = ['', 0];
  for (const point of [...new Set([...points, mostOfIt])].sort((a, b) => a - b)) {
    const next = conversations[point];
    const last = conversations
      .slice(0, point)
      .flatMap(({ records }) => records.flatMap(({ timestamp }) => Date.parse(timestamp) || []));
    scratch.now = Math.max(
      next ? Date.parse(startOf(next)) : 0,
      last.reduce((a, b) => Math.max(a, b)),
    );
    folder = writeHistory(scratch, { conversations: conversations.slice(read, point) });
    if (read === 0) await scratch.person('source connect --kind claude-code');
    await scratch.restart();
    await scratch.idle(3600);
    read = point;
    if (point === mostOfIt) noteAll(history, await promptHook(scratch, folder, history, conversations.slice(0, point)));
    if (!points.includes(point)) continue;
    checkOut(folder, next?.records.find(({ gitBranch }) => gitBranch)?.gitBranch);
    const capsule = await hookOf(scratch, folder, `point ${point}`).ask('hook context', { moment: 'start' });
    show(`${name}, after ${point} conversations\n${capsuleText(capsule)}`);
    if (!next) noteAll(history, { 'opening precision': worthKeeping(history, openingLines(capsule.lines)) });
  }
  return folder;
}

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
  const scratch = await Hosted.onboarded(null, { model: true });
  const plain = baseline(history);
  try {
    const folder = await readInSteps(scratch, history);
    const atoms = await allAtoms(scratch, folder);
    noteAll(history, { ...authorship(history, atoms), ...lastingKinds(history, atoms) });
    noteWithheld(history, atoms);

    const client = scratch.as('cli', { route: 'cli', folder });
    const { suggestions } = await client.ask('suggestion list', { limit: 10 });
    noteAll(history, { 'first ten suggestions': worthKeeping(history, suggestions) });
    show(suggestions.map(({ text }) => `Suggested: ${JSON.stringify(text)}`).join('\n'));
    noteAll(history, { 'passages superseded': atoms.map(({ status }) => status === 'superseded') });
    for (const { atom_id, text } of atoms.filter(({ status }) => status === 'superseded')) {
      const { superseded_by } = await scratch.person(`why ${atom_id} --reveal`);
      show(`Superseded: ${JSON.stringify([text, atoms.find((each) => each.atom_id === superseded_by).text])}`);
    }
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
