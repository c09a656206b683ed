// What happens when both machines have read, or have acted on, the same words.

import { cpSync, renameSync, rmSync } from 'node:fs';
import t from 'tap';
import { addressOf, tagOf } from '../../src/sync/ciphers.ts';
import { holdWork } from '../continuity/work.js';
import { withStore } from '../support/in-process.js';
import { Carrier, converge, Machine, machinesAt, pair } from './machines.js';

const [desk, laptop] = await machinesAt(t, ['desk', 'laptop']);
const both = async () => {
  await Promise.all([desk.settle(), laptop.settle()]);
  await converge([desk, laptop]);
};
/** How often each machine says it. */
async function counts(words) {
  const heard = [await desk.heard(), await laptop.heard()];
  return heard.map((texts) => texts.filter((text) => text.includes(words)).length);
}
const shop = desk.repository('code/shop');
const clone = laptop.repository('src/shop', shop);
const connect = (machine, name, flags = { domain: 'work' }) =>
  machine.call('source add-root', { folder: machine.path(name), ...flags });

t.test('what was exported, erased or opened before pairing stands', async (t) => {
  desk.write('carried-by-hand/a.md', 'The cache is flushed every night at two.\n');
  await connect(desk, 'carried-by-hand');
  await desk.settle();
  await desk.person('export all.jsonl');
  await laptop.call('import', { file: desk.path('all.jsonl') });
  for (const machine of [desk, laptop]) {
    holdWork(machine, { id: 'deal', cwd: shop }, [{ prompt: 'The Borealis purchase closes on the ninth of June.' }]);
    await machine.call('source connect', { kind: 'claude-code', domain: 'work' });
    machine.write('private/public/a.md', 'The style guide is kept with the templates.\n');
    await connect(machine, 'private', { contained: true });
    await connect(machine, 'private/public', { contained: false, domain: 'work' });
    await machine.settle();
  }
  await desk.call('forget', { conversation: 'deal' });
  await pair(desk, laptop);
  desk.write('carried-by-hand/b.md', 'The queue drains at noon each day.\n');
  await both();
  for (const words of ['is flushed', 'queue drains', 'style guide']) t.same(await counts(words), [1, 1], words);
  t.equal(await laptop.idOf('Borealis'), undefined);
});

t.test('a rewording escapes no label or sever of the other machine', async (t) => {
  await desk.take(['The team dinner is at the harbour restaurant.', 'The old billing code is in the attic branch.']);
  await desk.take(['We are going to the coast in May.'], { domain: 'personal' });
  await both();
  const [dinner, billing, coast] = [await desk.idOf('harbour'), await desk.idOf('attic'), await desk.idOf('coast')];
  await desk.stop();
  await laptop.call('tighten', { ids: [dinner], as: ['personal'] });
  await laptop.call('sever', { atomId: billing });
  await laptop.call('sync now');
  await laptop.stop();
  renameSync(desk.folder, desk.path('away'));
  await desk.start();
  await desk.call('correct', { atomId: dinner, text: 'We eat together by the harbour on Friday.' });
  await desk.call('correct', { atomId: billing, text: 'Billing code from before lives on branch attic.' });
  await desk.call('correct', { atomId: coast, domain: 'work' });
  await desk.call('correct', { atomId: coast, text: 'The offsite is on the coast in June.' });
  renameSync(desk.path('away'), desk.folder);
  await desk.call('sync now');
  t.notMatch((await desk.heard()).join(), /harbour|attic/, 'even while that machine sleeps');
  await laptop.start();
  await both();
  t.same([...(await counts('harbour')), ...(await counts('attic'))], [0, 0, 0, 0]);
  t.same(await counts('coast'), [1, 0], 'nor does it carry a release');
});

t.test('a release that was approved here outlasts a rewording here', async (t) => {
  await desk.take(['The piano tuner comes on Tuesday.'], { domain: 'personal' });
  await both();
  await laptop.call('correct', {
    atomId: await laptop.idOf('piano'),
    domain: 'work',
    text: 'The piano tuner comes on Friday.',
  });
  await both();
  t.same(await counts('piano'), [0, 1]);
});

t.test('a fact that quotes words which were erased here meanwhile stays out', async (t) => {
  const erased = 'The spare office key lies under the blue flowerpot.';
  await desk.take([erased, `The reception opens at eight. ${erased}`]);
  await both();
  await laptop.stop();
  await desk.take(['Reception has a way in.']);
  await desk.stop();
  // This is what a model's distilling leaves in the store.
  withStore(desk, (store) => {
    const atomLike = (text) => store.sql('SELECT atom FROM passages WHERE text LIKE ?').pluck().get(text);
    const fact = atomLike('Reception has%');
    store.sql("INSERT INTO derivations VALUES (?, ?, 'distils')").run(fact, atomLike('The reception opens%'));
    store.sql('INSERT INTO quotations VALUES (?, ?)').run(fact, erased);
  });
  await desk.start();
  await desk.call('sync now');
  await desk.stop();
  renameSync(desk.folder, desk.path('away'));
  await laptop.start();
  await laptop.call('forget', { atomId: (await laptop.atoms()).find(({ text }) => text === erased).atom_id });
  renameSync(desk.path('away'), desk.folder);
  await laptop.call('sync now');
  t.notMatch(JSON.stringify(await laptop.atoms()), 'flowerpot');
  await desk.start();
});

t.test('a rename carries no release', async (t) => {
  desk.write('family/a.md', 'The kids start their swimming lessons on Monday.\n');
  await connect(desk, 'family', { domain: 'personal' });
  await both();
  await desk.call('correct', { atomId: await desk.idOf('swimming'), domain: 'work' });
  await both();
  renameSync(desk.path('family/a.md'), desk.path('family/b.md'));
  await both();
  t.same(await counts('swimming'), [1, 0]);
  t.match(
    (await laptop.atoms()).filter(({ text }) => text.includes('swimming')),
    [{ origin: { ref: /b\.md/ } }],
  );
});

t.test('a document stays while either machine has it', async (t) => {
  for (const machine of [desk, laptop]) {
    machine.write('notes/a.md', 'The build farm has twelve runners.\n');
    await connect(machine, 'notes');
  }
  await both();
  rmSync(laptop.path('notes/a.md'));
  await both();
  t.same(await counts('twelve runners'), [1, 1]);
  rmSync(desk.path('notes/a.md'));
  await both();
  t.same(await counts('twelve runners'), [0, 0]);
});

t.test('a vault inside an open folder is contained on the other machine too', async (t) => {
  desk.write('notes/garden/.obsidian/app.json', '{}');
  desk.write('notes/garden/shed.md', 'The shed needs a new roof.\n');
  holdWork(laptop, { id: 'tidy', cwd: laptop.path('notes/garden') }, [{ prompt: 'Tidy up the note about the shed.' }]);
  await both();
  t.same(await counts(' shed'), [0, 0]);
});

t.test("excluding takes the other machine's correction with it, and including brings its hold back", async (t) => {
  await desk.call('task start', { text: 'Move the checkout to the new payments API', mine: true }, { cwd: shop });
  await desk.call('remember', { text: 'Acme gets its reports weekly.', domain: 'work' }, { cwd: shop });
  await both();
  await laptop.call('task hold', { text: 'waiting for the sandbox keys', mine: true }, { cwd: clone });
  await laptop.call('correct', { atomId: await laptop.idOf('Acme'), text: 'Acme gets its reports daily.' });
  await both();
  const held = await desk.tasks(shop);
  await desk.call('sync exclude', { project: shop });
  await both();
  t.same([await laptop.idOf('Acme'), await laptop.idOf('checkout')], [undefined, undefined]);
  await desk.call('sync include', { project: shop });
  await both();
  t.same([await desk.tasks(shop), await laptop.tasks(clone)], [held, held]);
  t.same([...(await counts('reports daily')), ...(await counts('reports weekly'))], [1, 1, 0, 0]);
});

t.test("another machine's source that was erased here comes again once it is resumed", async (t) => {
  desk.write('specs/a.md', 'The importer retries three times.\n');
  const { source_id: sourceId } = await connect(desk, 'specs');
  await both();
  await laptop.call('forget', { source: sourceId });
  await both();
  desk.write('specs/b.md', 'The exporter writes one file a day.\n');
  await both();
  t.same([...(await counts('retries')), ...(await counts('exporter'))], [0, 0, 1, 0]);
  await laptop.call('source resume', { sourceId });
  await both();
  t.same([...(await counts('retries')), ...(await counts('exporter'))], [0, 0, 1, 1]);
});

t.test('a transcript that is copied here keeps the protection of its copy, while its sender sleeps', async (t) => {
  const kept = holdWork(desk, { id: 'rent', cwd: shop, client: 'other' }, [
    { prompt: 'Draft the note to my landlord.' },
  ]);
  await desk.call('source connect', { kind: 'claude-code', path: desk.path('other'), domain: 'personal' });
  await both();
  await desk.stop();
  cpSync(kept, laptop.path('.claude/projects/work/rent.jsonl'));
  await laptop.settle();
  const copies = (await laptop.atoms()).filter(({ text }) => text.includes('landlord'));
  t.same(
    copies.map(({ domain }) => domain),
    ['personal'],
  );
  await desk.start();
});

t.test('what was excluded just before stopping is not left behind', async (t) => {
  const { source_id: source } = await laptop.take(['The client pays forty thousand a month.']);
  await both();
  await desk.stop();
  await laptop.call('sync exclude', { source });
  await laptop.call('sync stop');
  await desk.start();
  await desk.call('sync now');
  t.same(await counts('forty thousand'), [0, 1]);
  t.same(await counts('sandbox keys'), [1, 1]);
});

t.test('nor does a third machine keep it, however late it hears, or spread it when it joins again', async (t) => {
  const machines = await Promise.all(['one', 'two', 'three'].map((name) => Machine.called(t, name)));
  const [[one, two, three], carrier] = [machines, new Carrier(machines)];
  const first = await one.take(['The client pays forty thousand a month.']);
  const second = await two.take(['The vendor contract ends in October.']);
  await pair(one, two, carrier);
  await pair(one, three, carrier);
  await converge(machines, carrier);

  await one.call('sync exclude', { source: first.source_id });
  await one.call('sync stop');
  await three.stop();
  const { naming, self } = withStore(three, (store) => store.setting('sync group'));
  const isLate = (name) =>
    carrier.archive.get(name).from === one && addressOf(naming, name).to === tagOf(self.publicKey);
  await three.start();
  for (const machine of [two, three]) {
    for (const name of carrier.dueFor(machine).filter((each) => !isLate(each))) carrier.deliver(machine, name);
    await machine.call('sync now');
  }
  await converge([two, three], carrier);
  t.same([await two.heard(), await three.heard()], Array(2).fill(['The vendor contract ends in October.']));

  await three.call('sync stop');
  await two.call('sync exclude', { source: second.source_id });
  await pair(two, three, carrier);
  await converge([two, three], carrier);
  t.same(await three.heard(), []);
});
