import t from 'tap';
import { Hosted } from '../support/in-process.js';

const ACTIVE = 'Move the checkout to the new payments API.';
const OTHER = 'Rewrite the search indexer in Rust.';
const s = await Hosted.onboarded(t);
let projects = 0;

/** The tasks after one call, in a project where the person's task was interrupted by the active one. */
async function after(verb, input) {
  s.write(`project${++projects}/.git/HEAD`, '');
  const caller = s.as('codex', { folder: s.path(`project${projects}`) });
  const run = (...call) => {
    s.now++;
    return caller.ask(...call);
  };
  await run('task start', { text: OTHER });
  await run('task hold', { reason: 'later' });
  await run('task start', { text: ACTIVE });
  await run(verb, input);
  const { active, holds, archive } = await run('task show', {});
  return {
    active: active?.text ?? null,
    held: holds.map(({ text }) => text).sort(),
    done: archive.map(({ text }) => text),
  };
}

const ALONE = ["Don't deploy the payments API until Friday.", 'Hold off on the launch email until it is proofread.'];
const REASONS = ['Waiting for the sandbox keys.', 'Blocked on the schema review.', 'The checkout is on hold: no keys.'];

t.test('a hold holds what it names', async (t) => {
  for (const [verb, more, alone] of [
    ['note add', { kind: 'hold' }, [...ALONE, 'The launch email: not proofread.', 'Do not touch the billing tables.']],
    ['task hold', {}, ALONE],
  ]) {
    for (const text of alone)
      t.same(await after(verb, { text, ...more }), { active: ACTIVE, held: [text, OTHER].sort(), done: [] }, text);
    for (const text of REASONS)
      t.same(await after(verb, { text, ...more }), { active: null, held: [ACTIVE, OTHER], done: [] }, text);
    const text = 'The search indexer waits for the new disks.';
    t.same(await after(verb, { text, ...more }), { active: ACTIVE, held: [OTHER], done: [] }, text);
  }
});

t.test('a done note finishes what it names', async (t) => {
  for (const [text, done] of [
    ['Fixed the typo in the footer.', []],
    ['The indexer is finished.', [OTHER]],
    ['Done.', [ACTIVE]],
    ['Merged in PR 42.', [ACTIVE]],
    ['The checkout is done, and all of its tests pass.', [ACTIVE]],
  ])
    t.same((await after('note add', { text, kind: 'done' })).done, done, text);
});
