import { renameSync, rmSync } from 'node:fs';
import t from 'tap';
import { Desk } from './desk.js';

const LINE = 'The Heron contract moves to the Lisbon ofice in spring.';
const OTHER = 'The cart service keeps its own queue.';

async function withPage(t, text) {
  const desk = await Desk.opened(t);
  desk.repository('shop');
  desk.write('shop/plan.md', text);
  await desk.addRoot('shop');
  return [desk, (await desk.all())[0].atom_id];
}
const current = async (desk) => (await desk.all()).filter(({ status }) => status !== 'retired').map(({ text }) => text);

t.test('a rule outlasts the fixing of a typo, and a restart', async (t) => {
  const [desk, atom] = await withPage(t, `${LINE}\n\n${OTHER}`);
  await desk.run('rule add', { atom });
  await desk.stop();
  desk.write('shop/plan.md', `${LINE.replace('ofice', 'office')}\n\n${OTHER}`);
  await desk.start();
  t.same(await desk.heard(), [OTHER]);
  t.match(await desk.atom('office'), { reason: 'never_say' });
});

t.test('a label outlasts a changed word, and reaches a heading', async (t) => {
  const [desk, atomId] = await withPage(t, LINE);
  await desk.approve('correct', { atomId, topics: ['legal'] });
  desk.write('shop/plan.md', LINE.replace('spring', 'autumn'));
  desk.write('shop/other.md', `# ${LINE}\n\n${OTHER}`);
  t.same(await desk.heard(), []);
  t.match(await desk.atom('autumn'), { topics: ['legal'] });
});

t.test('a later label on one copy overrules an earlier release of another', async (t) => {
  const [desk, atomId] = await withPage(t, LINE);
  await desk.approve('correct', { atomId, topics: [] });
  desk.write('shop/copy.md', LINE);
  await desk.approve('correct', { atomId: (await desk.all())[1].atom_id, topics: ['legal'] });
  t.same(await desk.heard(), []);
});

t.test('what the person released stays so after a small edit, but not a new topic', async (t) => {
  const text = 'The diabetes clinic dashboard shows my insulin dosage chart for every patient.';
  const [desk, atomId] = await withPage(t, text);
  t.same(await desk.heard(), []);
  await desk.approve('correct', { atomId, topics: [] });
  desk.write('shop/plan.md', text.replace('every', 'each'));
  t.same(await desk.heard(), [text.replace('every', 'each')]);
  desk.write('shop/plan.md', `${text} My lawyer says the lawsuit goes to court and I may be arrested.`);
  t.same(await desk.heard(), []);
});

t.test('a correction keeps its date, and one version is current however often it is corrected', async (t) => {
  const desk = await Desk.opened(t);
  await desk.connect();
  desk.repository('shop');
  const limit = (count) => `The upload limit is ${count} megabytes.`;
  desk.talk('shop', [limit(10)], { at: '2024-03-01T09:00:00.000Z' });
  const { atom_id: atomId, said_at } = await desk.atom('upload');
  for (const count of [20, 30, 10]) {
    await desk.approve('correct', { atomId, text: limit(count) });
    t.same([await current(desk), await desk.heard('shop')], [[limit(count)], [limit(count)]]);
  }
  t.same(new Set((await desk.all()).map((atom) => atom.said_at)), new Set([said_at]));
  for (const count of [30, 20, 10]) {
    t.match(await desk.approve('correct', { atomId, undo: true }), { still: null });
    t.same(await desk.heard('shop'), [limit(count)]);
  }
});

const FATES = {
  rewritten: (desk) => desk.write('shop/plan.md', OTHER),
  forgotten: (desk, atomId) => desk.approve('forget', { atomId }),
};
for (const [fate, befall] of Object.entries(FATES))
  t.test(`a correction follows its file, though its passage has been ${fate} since`, async (t) => {
    const [desk, atomId] = await withPage(t, LINE);
    const text = 'The Heron contract stays where it is.';
    await desk.approve('correct', { atomId, text });
    await befall(desk, atomId);
    const { source } = (await desk.atom(text)).origin;
    await desk.addRoot('papers');
    renameSync(desk.path('shop/plan.md'), desk.path('papers/moved.md'));
    await desk.settle();
    await desk.approve('forget', { source });
    t.ok(await desk.hears(text));
    t.equal((await desk.atom(text)).origin.conversation, 'moved.md');
  });

t.test('one undo takes back severs in a row, and an undo says what still withholds', async (t) => {
  const [desk, atomId] = await withPage(t, LINE);
  for (const _ of [1, 2]) await desk.run('sever', { atomId });
  await desk.approve('correct', { atomId, undo: true });
  t.same(await desk.heard(), [LINE]);
  await desk.run('sever', { atomId });
  await desk.run('rule add', { name: 'Heron' });
  t.match(await desk.approve('correct', { atomId, undo: true }), { still: 'never_say' });
});

t.test('a file that comes back with its branch has its own atoms, and the notes on them', async (t) => {
  const [desk] = await withPage(t, OTHER);
  desk.git('shop', 'branch', 'empty');
  desk.commit('shop');
  const [atom] = await desk.all();
  const codex = desk.as('codex', { folder: desk.path('shop'), conversation: 'one' });
  const [{ handle }] = (await codex.ask('recall', { question: 'cart service queue' })).lines;
  await codex.ask('note add', { text: 'That queue is now shared with billing.', corrects: handle });
  const before = await desk.heard('shop');

  desk.git('shop', 'switch', 'empty');
  t.same(await desk.heard('shop'), []);
  t.notMatch(JSON.stringify(await desk.all()), /cart service/);
  await desk.restart();
  desk.git('shop', 'switch', 'main');
  t.same(await desk.heard('shop'), before);
  t.hasStrict(await desk.atom('cart service'), { atom_id: atom.atom_id, said_at: atom.said_at });
});

t.test('the atoms of a deleted file wait for a year', async (t) => {
  const [desk, atomId] = await withPage(t, OTHER);
  rmSync(desk.path('shop/plan.md'));
  await desk.settle();
  desk.now += 366 * 86_400_000;
  await desk.settle();
  desk.write('shop/plan.md', OTHER);
  t.not((await desk.atom('cart')).atom_id, atomId);
});

t.test("a rule and a label hold for another branch's wording, long after the file left", async (t) => {
  const second = 'The supplier claims damages over the cancelled hardware order.';
  const [desk, atom] = await withPage(t, `${LINE}\n\n${second}\n\n${OTHER}`);
  await desk.run('rule add', { atom });
  await desk.approve('correct', { atomId: (await desk.atom('supplier')).atom_id, topics: ['legal'] });
  const reworded = `${LINE.replace('moves', 'now moves')}\n\n${second.replace('hardware', 'server')}\n\n${OTHER}`;
  desk.write('shop/plan (conflicted copy).md', reworded);
  t.same(await desk.heard(), [OTHER, OTHER]);
  for (const name of ['plan.md', 'plan (conflicted copy).md']) rmSync(desk.path('shop', name));
  await desk.settle();
  await desk.restart();
  desk.write('shop/plan.md', reworded.replace('spring', 'autumn').replace('server', 'laptop'));
  t.same(await desk.heard(), [OTHER]);
});
