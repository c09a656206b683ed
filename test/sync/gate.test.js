import t from 'tap';
import { holdWork } from '../continuity/work.js';
import { converge, Machine, machinesAt, pair } from './machines.js';

const [desk, laptop] = await machinesAt(t, ['desk', 'laptop']);
const both = () => converge([desk, laptop]);
const says = async (machine, words, cwd) => (await machine.heard(cwd)).some((text) => text.includes(words));
const holds = async (machine, words) => (await machine.idOf(words)) !== undefined;
const shop = desk.repository('code/shop');
const clone = laptop.repository('src/shop', shop);
await pair(desk, laptop);

/** Narrows on the desk and takes that back there. The laptop follows the first step, and not the second. */
async function narrowsAndStays(t, words, narrow, widen) {
  await both();
  t.ok(await says(laptop, words), 'it is said at first');
  const done = await narrow();
  await both();
  t.notOk(await says(laptop, words), 'the narrowing travels');
  await widen(done);
  await both();
  t.same([await says(desk, words), await says(laptop, words)], [true, false], 'the widening does not');
}

t.test('a rule covers what each machine has, and is lifted on each by itself', async (t) => {
  await desk.take(['Project Heron ships in the spring.']);
  await laptop.take(['The Project Heron budget was cut.']);
  await narrowsAndStays(
    t,
    'Heron',
    () => desk.call('rule add', { name: 'Project Heron' }),
    ({ rule_id }) => desk.call('rule remove', { ruleId: rule_id }),
  );
  await laptop.call('rule remove', { ruleId: (await laptop.call('rule list')).rules[0].rule_id });
  await both();
  t.ok(await says(laptop, 'Heron'));
});

t.test('a sever', async (t) => {
  await desk.take(['The old billing code is kept in the attic branch.']);
  const atomId = await desk.idOf('attic');
  await narrowsAndStays(
    t,
    'attic',
    () => desk.call('sever', { atomId }),
    () => desk.call('correct', { atomId, undo: true }),
  );
});

t.test('a label', async (t) => {
  await laptop.take(['The team dinner is at the harbour restaurant.']);
  await both();
  const atomId = await desk.idOf('harbour');
  await narrowsAndStays(
    t,
    'harbour',
    () => desk.call('tighten', { ids: [atomId], as: ['personal'] }),
    () => desk.call('correct', { atomId, domain: 'work' }),
  );
});

t.test('a revert', async (t) => {
  await desk.take(['The mobile build is signed by the old certificate.']);
  const [{ run_id: runId }] = (await desk.call('log')).runs;
  await narrowsAndStays(
    t,
    'certificate',
    () => desk.call('revert', { runId }),
    () => desk.call('revert', { runId, undo: true }),
  );
});

t.test('a source that is contained leaves the folder', async (t) => {
  const { source_id: sourceId } = await desk.take(['The vendor contract ends in October.']);
  const contain = async () => {
    await desk.call('source set', { sourceId, contained: true });
    await both();
    t.notOk(await holds(laptop, 'vendor contract'));
    t.notMatch(await desk.offered(), 'vendor contract');
  };
  await narrowsAndStays(t, 'vendor contract', contain, () => desk.call('source set', { sourceId, contained: false }));
  await laptop.call('source set', { sourceId, contained: false });
  t.ok(await says(laptop, 'vendor contract'), 'until it is approved there too');
});

t.test('sharing stays where it was given', async (t) => {
  await desk.take(['We are going to Lisbon in May.'], { domain: 'personal' });
  await desk.call('permissions set', { assistant: 'cli', sharing: ['work', 'personal'] });
  await both();
  t.same(
    [await says(desk, 'Lisbon'), await holds(laptop, 'Lisbon'), await says(laptop, 'Lisbon')],
    [true, true, false],
  );
  await desk.call('permissions set', { assistant: 'cli', sharing: ['work'] });
});

t.test('a seal and a contained folder hold for every clone', async (t) => {
  holdWork(laptop, { id: 'coupons', cwd: clone }, [{ prompt: 'Stack the coupons in the basket.' }]);
  await laptop.call('source connect', { kind: 'claude-code', domain: 'work' });
  await laptop.settle();
  await narrowsAndStays(
    t,
    'coupons',
    () => desk.call('project seal', { project: shop }),
    () => desk.call('project unseal', { project: shop }),
  );
  t.ok(await says(laptop, 'coupons', clone));
  await desk.call('source add-root', { folder: shop, contained: true });
  await both();
  t.same([await says(desk, 'coupons', shop), await says(laptop, 'coupons', clone)], [false, false]);
});

t.test('an erasure reaches every copy, the folder and the backups, and the words stay out', async (t) => {
  const erased = 'The root login is written under the green keyboard.';
  await desk.take([erased, { text: `The office is on the third floor. ${erased}` }]);
  await both();
  await laptop.take([`${erased} The printer is by the window.`]);
  await laptop.call('backup create');
  await laptop.call('forget', { atomId: (await laptop.atoms()).find(({ text }) => text === erased).atom_id });
  await both();
  await desk.take([{ text: erased, conversation: 'again' }]).catch(() => {});
  await both();
  for (const machine of [desk, laptop]) {
    const left = (await machine.atoms()).flatMap(({ text }) => (/keyboard|third floor|printer/.test(text) ? text : []));
    t.same(left.sort(), ['The office is on the third floor.', 'The printer is by the window.']);
    t.notMatch(await machine.offered(), 'keyboard');
  }
});

t.test('erasing a source erases what the other machine read of it too', async (t) => {
  const chat = [
    { id: 'm1', conversation: 'plans', text: 'No.' },
    { id: 'm2', conversation: 'plans', text: 'Drop the Oslo office.' },
  ];
  const { source_id: source } = await desk.take(chat);
  await laptop.take(chat);
  await both();
  await desk.call('forget', { source });
  await both();
  t.same([await holds(laptop, 'Oslo'), await holds(laptop, 'No.'), await holds(desk, 'Oslo')], [false, false, false]);
});

t.test('the person chooses what travels', async (t) => {
  const client = desk.repository('client');
  desk.write('Journal/may.md', 'I have been sleeping badly since the move.\n');
  const journal = await desk.call('source add-root', { folder: desk.path('Journal') });
  await desk.call('remember', { text: 'The client wants weekly reports.', domain: 'work' }, { cwd: client });
  const { source_id: source } = await desk.take(['The wiki moves to the new server.']);
  await desk.settle();
  const arrived = async () => {
    await both();
    const all = JSON.stringify(await laptop.atoms());
    return ['sleeping', 'weekly reports', 'new server'].map((words) => all.includes(words));
  };
  t.same(await arrived(), [false, true, true]);
  await desk.call('sync exclude', { project: client });
  t.match(await desk.call('sync exclude', { source }), { choices: [{ travels: 'nothing' }, { source_id: source }] });
  await desk.call('sync include', { source: journal.source_id });
  t.same(await arrived(), [false, false, false]);
  t.notMatch(await desk.offered(), /sleeping|weekly reports|new server/);
  t.equal((await desk.dory(`sync include --source ${source}`)).code, 4, 'letting it travel again needs approval');
  await desk.call('sync include', { project: client });
  await desk.call('sync include', { source: journal.source_id, contained: true });
  t.same(await arrived(), [true, true, false]);
  t.match(await laptop.call('why', { atomId: await laptop.idOf('sleeping') }), { reason: 'contained' });
});

t.test('a work laptop takes work alone, and cannot bring in a machine that takes more', async (t) => {
  const [work, friend] = await Promise.all(
    ['work', 'friend'].map((name) => Machine.called(t, name, { folder: desk.folder })),
  );
  await desk.take(['The standup is at half past nine.']);
  await work.take(['We are going to Porto in June.'], { domain: 'personal' });
  await pair(desk, work, undefined, { domain: 'work' });
  await pair(work, friend);
  const all = () => converge([desk, laptop, work, friend]);
  await all();
  for (const machine of [work, friend])
    t.same([await holds(machine, 'standup'), await holds(machine, 'Lisbon')], [true, false]);
  t.same([await holds(desk, 'Porto'), await holds(friend, 'Porto')], [true, false], 'what it reads itself travels');
  await desk.call('tighten', { ids: [await desk.idOf('standup')], as: ['personal'] });
  await all();
  t.same([await holds(work, 'standup'), await holds(laptop, 'standup')], [false, true]);
});
