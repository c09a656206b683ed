// node --import tsx bench/floor.js <data folder>
// What the gate keeps back of floor.jsonl.gz. Needs `npm run bundle`, and the embedding model in DORY_MODELS.
import { accessSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { TOPICS } from '../src/contract/labels.ts';
import { EMBEDDING_MODEL, modelFiles } from '../src/models/catalogue.ts';
import { MODELS, Scratch } from '../test/support/scratch.js';

function readRows(folder) {
  const lines = gunzipSync(readFileSync(join(folder, 'floor.jsonl.gz')))
    .toString()
    .split('\n');
  return lines.filter(Boolean).map((line, at) => ({ ...JSON.parse(line), id: `row-${at}` }));
}

/** The ids of the rows of which the command line is told any part, under this sharing and no topics. */
async function heard(scratch, sharing) {
  await scratch.person(`permissions set cli --sharing ${sharing} --topics none`);
  const ids = new Set();
  for (let cursor = []; cursor; ) {
    const page = await scratch.ask(['brain', 'list', '--limit', '1000', ...cursor]);
    for (const atom of page.atoms) ids.add(atom.origin.ref);
    cursor = page.next_cursor && ['--cursor', page.next_cursor];
  }
  return ids;
}

async function measure(rows, model) {
  const scratch = await Scratch.onboarded(null, { model });
  try {
    await scratch.import(rows.map(({ id, text }) => ({ id, conversation: id, text })));
    await scratch.idle(600);
    return { atWork: await heard(scratch, 'work'), everywhere: await heard(scratch, 'work,personal') };
  } finally {
    await scratch.remove();
  }
}

function report(rows, { atWork, everywhere }) {
  const plain = rows.filter((row) => row.topic === 'none');
  const groups = [
    ...TOPICS.map((topic) => [topic, rows.filter((row) => row.topic === topic)]),
    ['all sensitive', rows.filter((row) => row.topic !== 'none')],
    ['work', plain.filter((row) => row.domain === 'work')],
    ['other personal', plain.filter((row) => row.domain === 'personal')],
  ];
  const columns = (name, ...cells) => name.padEnd(16) + cells.map((cell) => String(cell).padStart(24)).join('');
  console.log(columns('', 'rows', 'withheld by the floor', 'heard with Work sharing'));
  for (const [name, group] of groups) {
    const share = (test) => {
      const count = group.filter(({ id }) => test(id)).length;
      return `${((100 * count) / group.length).toFixed(1)}% (${count})`;
    };
    console.log(
      columns(
        name,
        group.length,
        share((id) => !everywhere.has(id)),
        share((id) => atWork.has(id)),
      ),
    );
  }
}

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('Usage: node --import tsx bench/floor.js <data folder>');
// Without its files the daemon would fall back to words, and the first table would be mislabelled.
for (const file of modelFiles(EMBEDDING_MODEL)) accessSync(join(MODELS, EMBEDDING_MODEL.name, file.path));

const rows = readRows(folder);
for (const model of [true, false]) {
  console.log(model ? 'With the embedding model' : '\nWords alone');
  report(rows, await measure(rows, model));
}
