// node --import tsx bench/memory.js <data folder> [--sample <file>]
// Which of the person's turns are kept as more than a remark, and which statements are superseded.
import { writeFileSync } from 'node:fs';
import { Command } from 'commander';
import { seeded } from '../training/random.js';
import { daemonWith } from './quality/dory.js';
import { readSet } from './quality/sets.js';

const SAMPLE = 50;

const command = new Command('memory')
  .argument('<folder>', 'holds memora.jsonl.gz and locomo.jsonl.gz')
  .option('--sets <names>', 'files of the folder', (value) => value.split(','), ['memora', 'locomo'])
  .option('--sample <file>', `write ${SAMPLE} supersessions to read, those of held-out rows first, as JSON Lines`)
  .parse();
const options = command.opts();

/** The atoms that the messages make in a fresh store, each with the text that supersedes it. */
async function atomsOf(messages) {
  const { client, close } = await daemonWith(messages, { model: true, seconds: 3600 });
  try {
    const atoms = [];
    let cursor;
    do {
      const page = await client.ask('brain list', { limit: 1000, cursor });
      atoms.push(...page.atoms);
      cursor = page.next_cursor;
    } while (cursor);
    for (const atom of atoms.filter(({ status }) => status === 'superseded')) {
      const { superseded_by } = await client.ask('why', { atomId: atom.atom_id });
      atom.successor = atoms.find(({ atom_id }) => atom_id === superseded_by).text;
    }
    return atoms;
  } finally {
    await close();
  }
}

function reportKinds(name, rows) {
  const sum = (count) => rows.reduce((total, row) => total + count(row), 0);
  const right = sum(({ keep, kept }) => keep.filter((id) => kept.has(id)).length);
  const share = (whole) => `${((100 * right) / whole).toFixed(1)}% of ${whole}`;
  console.log(
    `${name}: recall ${share(sum(({ keep }) => keep.length))}, precision ${share(sum(({ kept }) => kept.size))}`,
  );
}

const pairs = [];
for (const set of options.sets) {
  const rows = [];
  let count = 0;
  for (const { messages, keep, heldOut } of readSet(command.args[0], set)) {
    const atoms = await atomsOf(messages);
    count += atoms.length;
    const stating = atoms.filter(({ role, kind }) => role === 'person' && kind !== 'remark');
    if (keep) rows.push({ keep, heldOut, kept: new Set(stating.map(({ origin }) => origin.ref)) });
    for (const { text, role, successor } of atoms)
      if (successor) pairs.push({ set, heldOut, role, earlier: text, later: successor });
  }
  console.log(`${set}: ${pairs.filter((pair) => pair.set === set).length} of ${count} atoms are superseded`);
  if (rows.length === 0) continue;
  reportKinds(`${set}, turns to keep`, rows);
  reportKinds(
    `${set}, held out`,
    rows.filter(({ heldOut }) => heldOut),
  );
}

if (options.sample) {
  const sample = seeded(1)
    .shuffle(pairs)
    .sort((a, b) => b.heldOut - a.heldOut)
    .slice(0, SAMPLE);
  writeFileSync(options.sample, sample.map((pair) => `${JSON.stringify(pair)}\n`).join(''));
}
