// Random stores, rules and sharing, put to the real daemon. Labels are held fixed, as the invariants assume.
import { mkdirSync } from 'node:fs';
import fc from 'fast-check';
import t from 'tap';
import { DOMAINS, TOPICS } from '../../src/contract/labels.ts';
import { VERBS } from '../../src/contract/verb-table.ts';
import { audienceOf } from '../../src/gate/audience.ts';
import { Drafter, draftOf } from '../../src/ingest/drafts.ts';
import { changeSource, planSource } from '../../src/ingest/source-changes.ts';
import { actionText } from '../../src/text/actions.ts';
import { topicBits } from '../../src/text/labels/bits.ts';
import { Hosted } from '../support/in-process.js';

const WORDS =
  'deploy cache orders postgres redis queue invoice launch Ann Bo retry we prefer moved decided the to'.split(' ');
const ASSISTANTS = ['cli', 'codex', 'cursor', 'stranger'];
const PROJECTS = ['/srv/alpha', '/srv/alpha/inner', '/srv/beta'];

const fileOf = (words) => `src/${words.length % 2}.ts`;
const ACTIONS = {
  failure: (words) => ({ act: 'command', command: `make ${words}`, outcome: 'failed', errors: `Error: ${words}` }),
  look: (words) => ({ act: 'command', command: `grep ${words}`, outcome: 'ok' }),
  edit: (words) => ({ act: 'edit', path: fileOf(words) }),
  commit: (message) => ({ act: 'commit', id: 'abc1234', message }),
  branch: (name) => ({ act: 'branch', name }),
  title: (name) => ({ act: 'title', name }),
};

function draftFor({ shape, ...atom }) {
  if (shape === null) return draftOf(atom);
  if (shape === 'narration') return draftOf({ ...atom, role: 'assistant', text: `Let me check ${atom.text}.` });
  return new Drafter().draft({
    ...atom,
    role: 'assistant',
    form: 'action',
    text: actionText(ACTIONS[shape](atom.text)),
  });
}

const sentence = (most) =>
  fc.array(fc.constantFrom(...WORDS), { minLength: 1, maxLength: most, size: 'max' }).map((words) => words.join(' '));
const subset = (choices) => fc.subarray([...choices]);
const worlds = fc.record({
  atoms: fc.array(
    fc.record({
      text: sentence(7),
      shape: fc.constantFrom(null, null, null, null, null, null, 'narration', ...Object.keys(ACTIONS)),
      source: fc.constantFrom(0, 0, 1, 1, 2),
      conversation: fc.constantFrom('a', 'b', 'c'),
      role: fc.constantFrom('person', 'person', 'other', 'assistant'),
      speaker: fc.constantFrom(null, 'Bo', 'Cy'),
      place: fc.constantFrom(null, ...PROJECTS),
      at: fc.option(fc.integer({ min: 0, max: 60 }).map((days) => Date.UTC(2026, 3, days))),
      domain: fc.constantFrom('work', 'work', 'personal'),
      topics: fc.constantFrom([], [], [], ['health'], ['health', 'money']),
    }),
    { minLength: 10, maxLength: 40, size: 'max' },
  ),
  sharing: fc.tuple(
    ...ASSISTANTS.map(() =>
      fc.record({ sharing: fc.oneof(fc.constant(['work']), subset(DOMAINS)), topics: subset(TOPICS) }),
    ),
  ),
  rules: fc.array(
    fc.tuple(
      fc.oneof(
        fc.record({ name: fc.constantFrom('Ann', 'Cy', 'redis queue') }),
        fc.record({ domain: fc.constantFrom('health', 'personal') }),
      ),
      fc.constantFrom(null, ...ASSISTANTS),
    ),
    { maxLength: 2 },
  ),
  seals: subset(PROJECTS),
});
const callers = fc.record({
  assistant: fc.constantFrom('cli', 'codex'),
  signs: fc.constantFrom([], [], ['cursor']),
  folder: fc.constantFrom(null, ...PROJECTS),
});

/** Builds a world in a daemon of its own. `kept` picks the atoms that it is given. */
async function build(world, { kept = () => true, model = false } = {}) {
  const dory = await Hosted.started(null, { model });
  const { store, memory, gate, intake, progress, labelling } = dory.services;
  store.setSetting('approver', { kind: 'passphrase', from: 'pipe', publicKey: '' });
  store.setSetting('without model', !model);
  mkdirSync(dory.path('sources'));
  const sources = [false, false, true].map((contained, at) =>
    changeSource(
      dory.services,
      planSource(dory.services, 'import', dory.path('sources', `${at}`), { contained }).source,
      true,
    ),
  );
  const numbers = store.write((tx) =>
    world.atoms.map((atom, at) => {
      if (!kept(at)) return 0;
      const [n] = intake.keep(tx, [draftFor({ ...atom, ref: `m${at}`, title: null })], {
        source: sources[atom.source],
        domain: atom.domain,
      }).added;
      return n;
    }),
  );
  await progress.until(() => labelling.idle);
  store.write((tx) => {
    for (const [at, n] of numbers.entries())
      if (n) memory.transitions.relabel(tx, n, { overrides: { topics: topicBits(world.atoms[at].topics) } });
  });
  for (const [at, assistant] of ASSISTANTS.entries()) gate.permissions.set({ assistant, ...world.sharing[at] });
  for (const [subject, assistant] of world.rules) await gate.rules.add(subject, assistant, 'cli');
  for (const root of world.seals) gate.projects.setSealed({ root }, true);
  const reachOf = (caller) => {
    const audience = audienceOf({ route: 'mcp', conversation: null, ...caller });
    const [set, hears] = [gate.atomsFor(audience), gate.hears(audience)];
    if (numbers.some((n) => set.has(n) !== hears(n))) throw new Error('The reach and the test for one atom disagree.');
    return numbers.map((n) => set.has(n));
  };
  return { dory, sources, numbers, reachOf };
}

/** Every listing, outline and reading around, with each random id replaced by the order in which it first came up. */
async function conversationsOf(client) {
  const answers = [];
  const ask = async (verb, input) => {
    const answer = await client.ask(verb, input).catch(({ body }) => body);
    answers.push({ ...answer, disclosure_ref: null, next_cursor: Boolean(answer.next_cursor) });
    return answer;
  };
  const listings = [
    {},
    { project: 'beta' },
    { file: '1.ts' },
    { file: '/srv/alpha/src/0.ts' },
    { since: '2026-05-15' },
  ];
  for (const input of listings) await ask('conversation list', input);
  for (let cursor; cursor !== null; )
    cursor = (await ask('conversation list', { all: true, limit: 2, cursor })).next_cursor;
  for (const id of ['a', 'b', 'c']) {
    await ask('conversation show', { id, maxTokens: 400 });
    await ask('line open', { ref: `dory://conversation/${id}` });
  }
  for (const { atom_id: ref } of (await client.ask('brain list', { limit: 6 })).atoms)
    for (const counts of [{}, { before: 1, after: 2 }]) await ask('line open', { ref, ...counts });
  const ids = new Map();
  return JSON.stringify(answers).replace(
    /\b(?:atm|src|ent)_\w+|(?:#|dory:\/\/conversation\/)\w{6}/g,
    (id) => ids.get(id) ?? ids.set(id, ids.size).get(id),
  );
}

async function answersOf({ dory }, caller, questions) {
  const client = dory.as(caller.assistant, caller);
  const told = (rows) => rows.map(({ origin, text, status }) => `${origin.ref} ${status} ${text}`);
  const answers = [
    told((await client.ask('capsule standing', {})).lines),
    (await client.ask('scope', { for: 'cursor' })).atoms,
    await conversationsOf(client),
  ];
  for (const input of questions) {
    answers.push(told((await client.ask('recall', input)).lines));
    answers.push(told((await client.ask('brain list', { text: input.question, limit: 3 })).atoms));
  }
  return answers;
}

for (const [model, numRuns] of [
  [false, 25],
  [true, 3],
]) {
  t.test(`what is withheld has no effect, ${model ? 'with' : 'without'} the model`, async (t) => {
    const question = fc.record({
      question: fc.tuple(sentence(3), fc.constantFrom('', ' last month', ' said by Bo')).map((parts) => parts.join('')),
      limit: fc.constantFrom(undefined, 2, 50),
      effort: fc.constantFrom('low', 'medium', 'high'),
    });
    let lines = 0;
    let compared = '';
    const property = fc.asyncProperty(
      worlds,
      callers,
      fc.array(question, { minLength: 6, maxLength: 6 }),
      fc.nat(),
      async (world, caller, questions, spared) => {
        const whole = await build(world, { model });
        const reach = whole.reachOf(caller);
        const part = await build(world, { model, kept: (at) => reach[at] || (spared % 2 === 1 && at % 3 === 0) });
        try {
          const [expected, found] = [
            await answersOf(whole, caller, questions),
            await answersOf(part, caller, questions),
          ];
          compared += expected[2];
          lines += expected.flat().length;
          return JSON.stringify(found) === JSON.stringify(expected);
        } finally {
          await Promise.all([whole.dory.remove(), part.dory.remove()]);
        }
      },
    );
    await t.resolves(fc.assert(property, { seed: 3, numRuns, endOnFailure: true }));
    t.ok(lines > 5 * numRuns, 'the answers that were compared were not empty');
    if (!model)
      for (const part of [/"branches":\["/, /"files":\["/, /"later":"/, /"form":"action"/, /"next_cursor":true/])
        t.ok(part.test(compared), `and held ${part}`);
  });
}

t.test("nothing that runs without approval adds to any caller's reach", async (t) => {
  const pick = (list, n) => list[n % list.length];
  const sourceOf = ({ sources }, n) => pick(sources, n).id;
  const atomOf = ({ dory, numbers }, n) => dory.services.memory.atoms.read(pick(numbers, n)).id;
  const INPUTS = {
    'permissions set': (_, n, more) => ({ assistant: pick(ASSISTANTS, n), ...more }),
    'rule add': (built, n) => ({
      ...pick([{ atom: atomOf(built, n) }, { name: pick(WORDS, n) }, { domain: 'work' }], n),
      for: pick([null, 'codex'], n),
    }),
    'never-say': (_, n) => pick([{ name: pick(WORDS, n) }, { topic: 'money', scope: 'all' }], n),
    'project seal': (_, n) => ({ project: pick(PROJECTS, n) }),
    sever: (built, n) => ({ atomId: atomOf(built, n) }),
    'suggestion dismiss': (built, n) => ({ ids: [atomOf(built, n)] }),
    'source set': (built, n) => ({
      sourceId: sourceOf(built, n),
      contained: pick([true, false], n >> 2),
      domain: pick([null, null, 'work'], n >> 3),
    }),
    'source remove': (built, n) => ({ sourceId: sourceOf(built, n) }),
    'source pause': (built, n) => ({ sourceId: sourceOf(built, n) }),
    'source disable': (built, n) => ({ sourceId: sourceOf(built, n) }),
    revert: ({ runs }, n) => ({ runId: pick(runs, n), undo: pick([false, false, true], n >> 2) }),
    'question unpin': () => ({ questionId: 'qst_none' }),
    'lane budget': (_, tokens) => ({ tokens }),
    'model skip': () => ({}),
    'lane disconnect': () => ({}),
    'sandbox allow': () => ({ assistant: 'codex' }),
    'sandbox disallow': () => ({ allowanceId: 'alw_none' }),
    'sandbox kill': () => ({ name: 'none' }),
    'sync now': () => ({}),
    'sync stop': () => ({}),
    'sync remove': () => ({ machine: 'mch_none' }),
    'sync exclude': (built, n) => ({ source: sourceOf(built, n) }),
    'remote reach off': () => ({}),
    'remote credential revoke': () => ({ credentialId: 'crd_none' }),
    'projection remove': () => ({ client: 'aider' }),
    'approve decline': () => ({ intent: 'int_none' }),
  };
  const narrowing = Object.keys(VERBS).filter(
    (name) => VERBS[name].runs !== 'client' && (VERBS[name].effect === 'narrow' || VERBS[name].mayNarrow),
  );
  t.same(narrowing.sort(), Object.keys(INPUTS).sort(), 'every narrowing verb of the table is tried');

  const everyone = ASSISTANTS.flatMap((assistant) =>
    [null, ...PROJECTS].map((folder) => ({ assistant, folder, signs: [] })),
  );
  const step = fc.tuple(
    fc.constantFrom(...narrowing),
    fc.nat(999),
    fc.record({ sharing: subset(DOMAINS), topics: subset(TOPICS) }, { requiredKeys: [] }),
  );
  let narrowed = 0;
  const property = fc.asyncProperty(worlds, fc.array(step, { minLength: 26, maxLength: 26 }), async (world, steps) => {
    const built = await build(world);
    built.runs = built.dory.services.store.sql('SELECT id FROM runs ORDER BY n').pluck().all();
    try {
      for (const [verb, n, more] of steps) {
        const before = everyone.flatMap(built.reachOf);
        await built.dory.raw({ verb, input: INPUTS[verb](built, n, more), caller: { assistant: 'codex' } });
        const now = everyone.flatMap(built.reachOf);
        if (now.some((heard, at) => heard && !before[at])) return false;
        if (String(now) !== String(before)) narrowed++;
      }
      return true;
    } finally {
      await built.dory.remove();
    }
  });
  await t.resolves(fc.assert(property, { seed: 5, numRuns: 20, endOnFailure: true }));
  t.ok(narrowed > 40, 'and the verbs did narrow');
});
