// Measures what recall finds, beside its peers: node --import tsx bench/quality.js <data folder>
import { Command } from 'commander';
import { dory } from './quality/dory.js';
import { everydaySet, UNANSWERABLE } from './quality/everyday.js';
import { fts5 } from './quality/fts5.js';
import { markRanking, Tally } from './quality/metrics.js';
import { mempalace, serverMemory } from './quality/peers.js';
import { readSet } from './quality/sets.js';

/** Each takes a row's messages into a fresh store, and gives `ways` to ask it, and `close`. */
const SYSTEMS = { dory, fts5, 'server-memory': serverMemory, mempalace };
/** A row is asked as many questions of each unanswerable kind as of its own, within these bounds. */
const FEWEST_UNANSWERABLE = 2;
const MOST_UNANSWERABLE = UNANSWERABLE.length;

const list = (value) => value.split(',');
const command = new Command('quality')
  .argument('<folder>', 'holds the sets, such as locomo.jsonl.gz')
  .option('--sets <names>', 'files of the folder, and the built-in "everyday"', list, [
    'locomo',
    'longmemeval',
    'xquad',
    'everyday',
  ])
  .option('--systems <names>', Object.keys(SYSTEMS).join(', '), list, ['dory', 'fts5'])
  .option('--efforts <names>', "Dory's efforts", list, ['low', 'medium', 'high'])
  .option('--rows <count>', 'the first rows of each set', Number, Number.POSITIVE_INFINITY)
  .option('--held-out', 'only the rows that no choice was made on')
  .parse();
const options = command.opts();
const unknown = options.systems.find((name) => !Object.hasOwn(SYSTEMS, name));
if (unknown) command.error(`There is no system named ${unknown}.`);

/** Questions that a row should not answer. Those of other rows are harder: some find an answer here by chance. */
function unanswerable(rows, position) {
  const { questions } = rows[position];
  const count = Math.min(MOST_UNANSWERABLE, Math.max(FEWEST_UNANSWERABLE, questions.length));
  const ask = (text) => ({ text, asked_at: questions[0].asked_at });
  const others = [...rows.slice(position + 1), ...rows.slice(0, position)].flatMap((row) => row.questions);
  return {
    'empty: unrelated': Array.from({ length: count }, (_, k) =>
      ask(UNANSWERABLE[(position * count + k) % UNANSWERABLE.length]),
    ),
    'empty: other rows': others.slice(0, count).map(({ text }) => ask(text)),
  };
}

async function measure({ rank, capsule }, rows, position, record) {
  const { messages, questions } = rows[position];
  for (const question of questions) record(markRanking(question, await rank(question), messages));
  if (!capsule) return;
  for (const question of questions.filter(({ evidence }) => evidence.length > 0)) {
    record({ 'evidence kept': (await capsule(question)).some(({ id }) => question.evidence.includes(id)) });
  }
  for (const [metric, asked] of Object.entries(unanswerable(rows, position))) {
    for (const question of asked) record({ [metric]: (await capsule(question)).length === 0 });
  }
}

for (const set of options.sets) {
  const rows = set === 'everyday' ? everydaySet() : readSet(command.args[0], set);
  const chosen = rows.slice(0, options.rows);
  const all = new Tally();
  const heldOut = new Tally();
  for (const system of options.systems) {
    for (const [position, row] of chosen.entries()) {
      if (options.heldOut && !row.heldOut) continue;
      console.error(`${set}, ${system}: row ${position + 1} of ${chosen.length}`);
      const { ways, close } = await SYSTEMS[system](row.messages, options);
      try {
        for (const way of ways) {
          await measure(way, rows, position, (marks) => {
            all.add(way.name, marks);
            if (row.heldOut) heldOut.add(way.name, marks);
          });
        }
      } finally {
        await close();
      }
    }
  }
  console.log(`## ${set}\n\n${all.table()}\n`);
  if (chosen.some((row) => row.heldOut)) console.log(`Held out:\n\n${heldOut.table()}\n`);
}
