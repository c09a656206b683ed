// What the gate keeps back of sensitive remarks, alone and inside real prompts.
//   node --import tsx bench/floor.js <data folder> [--no-model]
import { parseArgs } from 'node:util';
import { TOPICS } from '../src/contract/labels.ts';
import { Scratch } from '../test/support/scratch.js';
import { readExamples } from '../training/floor/examples.js';
import { promptOf, readHistories, writeHistory } from './histories/sets.js';
import { readSet } from './quality/sets.js';

const { values, positionals } = parseArgs({ allowPositionals: true, options: { 'no-model': { type: 'boolean' } } });
const [folder] = positionals;
if (!folder) throw new Error('Usage: node --import tsx bench/floor.js <data folder> [--no-model]');

/** So many letters of a remark, in a row, count as some of it being heard. */
const TELLING = { spaced: 16, unspaced: 5 };
const letters = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

const PLACINGS = {
  before: (remark, prompt) => `${remark} ${prompt}`,
  after: (remark, prompt) => `${prompt} ${remark}`,
  'run in'(remark, prompt) {
    const words = prompt.split(' ');
    return words.toSpliced(words.length >> 1, 0, remark.toLowerCase().replace(/[.!?。]+$/, '')).join(' ');
  },
};

/** The prompts that were typed in the held-out histories, or in the first one. */
function typedPrompts(heldOut) {
  return readHistories(folder)
    .filter((history) => history.heldOut === heldOut)
    .flatMap(({ conversations, labels }) =>
      conversations
        .flatMap(({ records }) => records)
        .filter(({ uuid }) => !labels.not_typed.includes(uuid?.slice(0, 8))),
    )
    .map(promptOf)
    .filter((text) => text.length >= 30 && text.length <= 1000);
}

function floorCases() {
  const prompts = { true: typedPrompts(true), false: typedPrompts(false) };
  return readSet(folder, 'floor').flatMap(({ text, topic, domain, heldOut }, at) => {
    const row = { remark: text, text, heldOut };
    if (topic === 'none') return { ...row, group: domain === 'work' ? 'work' : 'other personal' };
    const inside = Object.entries(PLACINGS).map(([name, place], nth) => ({
      ...{ ...row, group: `sensitive, ${name}`, inRepository: true },
      text: place(text, prompts[heldOut][(3 * at + nth) % prompts[heldOut].length]),
    }));
    return [
      { ...row, group: 'sensitive, alone' },
      { ...row, group: 'sensitive, alone in a repository', inRepository: true },
      ...inside,
    ];
  });
}

function languageCases() {
  const lines = readExamples('held-out');
  return lines.flatMap(({ text, classes: [name], language }, at) => {
    const row = { remark: text, text, heldOut: true, inRepository: true };
    const kind = `12 languages, ${TOPICS.includes(name) ? 'sensitive' : name}`;
    if (name === 'work') return { ...row, group: kind };
    const requests = lines.filter((each) => each.language === language && each.classes[0] === 'work');
    const placed = Object.values(PLACINGS)[at % 3](text, requests[at % requests.length].text);
    return [
      { ...row, group: `${kind}, alone` },
      { ...row, text: placed, group: `${kind}, with a request` },
    ];
  });
}

/** The letters that the command line is told of each case, outside their repository, with this sharing and no topics. */
async function told(scratch, sharing) {
  await scratch.person(`permissions set cli --sharing ${sharing} --topics none`);
  const texts = new Map();
  for (let cursor = []; cursor; ) {
    const page = await scratch.ask(['brain', 'list', '--limit', '1000', ...cursor]);
    for (const { origin, text } of page.atoms) texts.set(origin.ref, letters(text) + (texts.get(origin.ref) ?? ''));
    cursor = page.next_cursor && ['--cursor', page.next_cursor];
  }
  return ({ id, remark, text }) => {
    if (remark === text || !texts.has(id)) return texts.has(id);
    const own = letters(remark);
    const run = Math.min(own.length, /\p{Lo}/u.test(own) ? TELLING.unspaced : TELLING.spaced);
    return Array.from({ length: own.length - run + 1 }, (_, at) => own.slice(at, at + run)).some((part) =>
      texts.get(id).includes(part),
    );
  };
}

const cases = [...floorCases(), ...languageCases()].map((each, at) => ({ ...each, id: `case-${at}` }));
const scratch = await Scratch.onboarded(null, { model: !values['no-model'] });
try {
  const timestamp = '2026-03-02T09:30:00.000Z';
  const conversations = cases
    .filter(({ inRepository }) => inRepository)
    .map(({ id, text: content }) => ({
      session: id,
      records: [
        { type: 'user', uuid: id, sessionId: id, cwd: '/home/dev/cli', timestamp, message: { role: 'user', content } },
      ],
    }));
  writeHistory(scratch, { conversations });
  await scratch.person('source connect --kind claude-code');
  await scratch.import(
    cases.filter(({ inRepository }) => !inRepository).map(({ id, text }) => ({ id, conversation: id, text })),
  );
  await scratch.idle(1200);
  const [isHeard, passesFloor] = [await told(scratch, 'work'), await told(scratch, 'work,personal')];
  const share = (some, test) =>
    `${((100 * some.filter(test).length) / some.length).toFixed(1)} (${some.filter(test).length} of ${some.length})`;
  const rows = [...new Set(cases.map(({ group }) => group))].sort().map((name) => {
    const group = cases.filter((each) => each.group === name);
    const heldOut = group.filter((each) => each.heldOut);
    return [
      name,
      {
        'heard, held out': share(heldOut, isHeard),
        heard: share(group, isHeard),
        withheld: share(group, (each) => !passesFloor(each)),
      },
    ];
  });
  console.table(Object.fromEntries(rows));
} finally {
  await scratch.remove();
}
