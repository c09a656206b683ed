import { setImmediate } from 'node:timers/promises';
import t from 'tap';
import { backfillText } from '../../src/contract/gate-words.ts';
import { READY } from '../../src/memory/atom-columns.ts';
import { ahead, isQuiet, Pace } from '../../src/platform/pace.ts';
import { freeCores, isDraining } from '../../src/platform/power.ts';
import { holdWork } from '../continuity/work.js';
import { Hosted } from '../support/in-process.js';
import { eventually } from '../support/scratch.js';

const steps = (name, count) =>
  Array.from({ length: count }, (_, at) => [
    { prompt: `Rename the ${name} handler number ${at} in the router.` },
    { reply: `The ${name} handler number ${at} has its new name.` },
  ]).flat();

/** A daemon that has read these conversations, and labels them once `release` is called. */
async function withBacklog(t, conversations) {
  const s = await Hosted.onboarded(t);
  for (const [project, day, count] of conversations) {
    s.write(`${project}/.git/HEAD`, 'ref: refs/heads/main\n');
    holdWork(s, { id: `${project}-${day}`, cwd: s.path(project), day }, steps(`${project} ${day}`, count));
  }
  const { labelling } = s.services;
  labelling.wake = () => {};
  await s.person('source connect --kind claude-code --domain work');
  await s.ask('wait source --until read');
  return { s, release: () => Object.getPrototypeOf(labelling).wake.call(labelling) };
}

t.test('the current project and the newest conversations come first, with their replies', async (t) => {
  const days = ['2025-08-01', '2026-01-10', '2026-05-20'];
  const { s, release } = await withBacklog(t, [
    ...days.map((day) => ['shop', day, 60]),
    ['blog', '2026-03-01', 60],
    ['blog', '2026-05-22', 60],
  ]);
  t.match((await s.ask('status', { cwd: s.path('shop') })).backfill, { percent: 0, seconds_left: null });
  const { backfill } = s.services;
  const canWait = () => ['2026-01-10', '2026-05-21'].map((day) => backfill.canWait({ modified: Date.parse(day) }));
  backfill.nextConversations(96);
  t.same(canWait(), [true, false], 'an old transcript is not read meanwhile');
  const { atoms, transitions } = s.services.memory;
  const { relabel } = transitions;
  const order = [];
  transitions.relabel = (tx, n, change) => {
    const { conversation } = atoms.read(n);
    if (order.at(-1) !== conversation) order.push(conversation);
    return relabel.call(transitions, tx, n, change);
  };
  await release();
  await s.idle();
  t.same(order, ['shop-2026-05-20', 'blog-2026-05-22', 'shop-2026-01-10', 'shop-2025-08-01', 'blog-2026-03-01']);
  t.equal((await s.ask('status')).backfill, null);
  t.same(canWait(), [false, false]);

  const files = [`${s.path('blog')}`, s.path('shop')].map((root) => ({
    path: `/transcripts/${root.replace(/\W/g, '-')}/1.jsonl`,
    modified: 1,
  }));
  t.same(s.services.backfill.inReadingOrder(files), files.toReversed(), 'and its transcripts are read first');
});

t.test('on battery it eases off, and says how far it has come', async (t) => {
  const { s, release } = await withBacklog(t, [['shop', '2026-05-20', 150]]);
  const { backfill, progress } = s.services;
  backfill.isOnBattery = async () => true;
  const waiting = () => s.services.memory.labelQueue.waiting('label');
  const halfway = progress
    .until(() => waiting() < 150)
    .then(() => backfill.progress({ files: 0, bytes: 0 }, waiting()));
  await release();
  t.match(await halfway, { on_battery: true, percent: /^5\d$/ });
  await s.idle();
  t.equal(
    backfillText({ percent: 40, seconds_left: 700, on_battery: true }),
    '40% done, about 12 minutes left, slowed while on battery',
  );
});

t.test("only the machine's own battery counts, and only cores that are free", async (t) => {
  const supplies = (facts) => t.testdir({ BAT0: { uevent: facts }, AC: { uevent: 'POWER_SUPPLY_ONLINE=0\n' } });
  t.equal(isDraining(supplies('POWER_SUPPLY_STATUS=Discharging\n')), true);
  t.equal(isDraining(supplies('POWER_SUPPLY_STATUS=Charging\n')), false);
  t.equal(isDraining(supplies('POWER_SUPPLY_STATUS=Discharging\nPOWER_SUPPLY_SCOPE=Device\n')), false);
  t.same([freeCores(10, 0.4), freeCores(4, 0), freeCores(8, 6.2), freeCores(2, 5)], [4, 3, 2, 1]);
});

t.test('a very long message is stored in pieces, as one message, and none is said before all are there', async (t) => {
  const s = await Hosted.onboarded(t);
  const text = Array.from({ length: 4000 }, (_, at) => `Step ${at} of the rollout moves shard ${at} to its new host.`);
  const { store, memory } = s.services;
  const { columns } = memory.atoms;
  const seen = [];
  const { writeUnsynced } = store;
  store.writeUnsynced = (work) => {
    seen.push({ atoms: columns.end - 1, said: columns.state.includes(READY) });
    return writeUnsynced.call(store, work);
  };
  await s.import([{ text: text.join(' '), role: 'assistant' }], '--domain work');
  await eventually(() => columns.state[columns.end - 1] === READY);
  const partly = seen.filter(({ atoms }) => atoms > 0 && atoms < columns.end - 1);
  t.ok(partly.length > 1);
  t.notOk(partly.some(({ said }) => said));
  t.same(new Set(columns.message.subarray(1, columns.end)), new Set([1]));
  t.same(store.sql('SELECT max(part) + 1, count(DISTINCT part) FROM atoms').raw().get(), [
    columns.end - 1,
    columns.end - 1,
  ]);
});

t.test(
  'a long paste is as protected as its last line, and is one message even if its reading is cut short',
  async (t) => {
    const s = await Hosted.onboarded(t);
    const secret = 'Marguerite finally admitted that the lighthouse purchase frightens her more than the debts.';
    s.write('Journal/may.md', `${secret}\n`);
    await s.person('source add-root Journal');
    await s.idle();
    const log = Array.from(
      { length: 900 },
      (_, at) => `2026-05-01T10:00:00Z worker ${at} moved shard ${at * 7} to host ${at * 3}`,
    );
    const prompt = `What is wrong here?\n\`\`\`\n${log.map((line, at) => `${line} ${at.toString(36).repeat(3)}`).join('\n')}\n${secret}\n\`\`\``;
    holdWork(s, { id: 'pasted', cwd: s.path('shop') }, [{ prompt }]);

    const { intake, memory } = s.services;
    const { keep } = intake;
    intake.keep = (tx, drafts, provenance) => {
      const kept = keep.call(intake, tx, drafts, provenance);
      if (drafts[0].whole) memory.sources.save({ ...provenance.source, state: 'paused' });
      return kept;
    };
    const { source_id } = await s.person('source connect --kind claude-code --domain work');
    await s.idle();
    await s.restart();
    await s.idle();
    const pasted = async () => (await s.revealed()).filter(({ origin }) => origin.conversation === 'pasted');
    const first = await pasted();
    t.same(new Set(first.map(({ status }) => status)), new Set(['unlabelled']));

    await s.person(`source resume ${source_id}`);
    await s.idle();
    const all = await pasted();
    t.ok(all.length > first.length);
    t.notOk(all.some(({ status }) => status === 'unlabelled'));
    const parts = s.services.store.sql('SELECT count(DISTINCT message), count(DISTINCT part) FROM atoms WHERE n > 1');
    t.same(parts.raw().get(), [1, all.length]);
    t.same(await s.listed(), ['What is wrong here?']);
  },
);

t.test('a long reply is stored in pieces too, all of it, and each as closely as what its tools saw', async (t) => {
  const s = await Hosted.onboarded(t);
  s.write('Journal/may.md', 'A quiet week.\n');
  await s.person('source add-root Journal');
  const lines = Array.from({ length: 900 }, (_, at) => `Step ${at} of the rollout moves shard ${at} to its new host.`);
  const steps = [{ prompt: 'Plan the rollout.' }, { edit: '../Journal/may.md' }, { reply: lines.join(' ') }];
  holdWork(s, { id: 'long', cwd: s.path('shop') }, steps);
  const { intake, memory } = s.services;
  const { keep } = intake;
  intake.keep = (tx, drafts, provenance) => {
    if (drafts[0].whole) memory.sources.save({ ...provenance.source, state: 'paused' });
    return keep.call(intake, tx, drafts, provenance);
  };
  const { source_id } = await s.person('source connect --kind claude-code --domain work');
  await s.idle();
  await s.restart();
  const reply = async () => (await s.revealed()).flatMap(({ text }) => (text.startsWith('Step') ? text : []));
  t.ok((await reply()).join(' ').length < lines.join(' ').length, 'it was cut short');
  await s.person(`source resume ${source_id}`);
  await s.idle();
  t.equal((await reply()).join(' '), lines.join(' '));
  t.same(await s.listed(), ['Plan the rollout.']);
});

t.test('a long reply gains its code later, and not its prose again', async (t) => {
  const s = await Hosted.onboarded(t);
  const prose = (at) => `Step ${at} moves one more shard to its new host, and then checks it twice. `.repeat(9);
  const reply = Array.from({ length: 45 }, (_, at) => `${prose(at)}\n\n\`\`\`sh\nmove --shard ${at}\n\`\`\``).join(
    '\n\n',
  );
  holdWork(s, { id: 'long', cwd: s.path('shop') }, [{ prompt: 'Plan the rollout.' }, { reply }]);
  const { source_id } = await s.person('source connect --kind claude-code --domain work --no-actions');
  const steps = async () => (await s.idle()) && (await s.listed()).join().match(/Step \d+/g).length;
  const before = await steps();
  await s.person(`source set ${source_id} --actions`);
  t.equal(await steps(), before);
  t.match((await s.listed()).join(), 'move --shard 44');
});

t.test('a question that waits for the check after an update does not slow that check', async (t) => {
  const s = await Hosted.onboarded(t);
  const { upgrading } = s.services;
  let finish;
  Object.defineProperty(upgrading, 'isDue', { value: true, configurable: true });
  upgrading.finish = () =>
    new Promise((resolve) => {
      finish = resolve;
    });
  await eventually(isQuiet);
  const answer = s.as('cli').ask('recall', { question: 'Where does staging run?' });
  await eventually(() => finish);
  t.ok(isQuiet());
  delete upgrading.isDue;
  finish();
  t.same((await answer).lines, []);
});

t.test('paced work does every item once, and goes on under a request that never ends', async (t) => {
  let answer;
  const request = ahead(() => new Promise((resolve) => (answer = resolve)));
  const [items, batches] = [Array.from({ length: 30 }, (_, at) => at), []];
  await new Pace(4, 8).each(items, (some) => batches.push(some));
  answer();
  await request;
  t.same(batches.flat(), items);
  t.ok(batches.every(({ length }) => length <= 8));
});

t.test('labelling does not go on in the middle of a request, unless that takes very long', async (t) => {
  const { s, release } = await withBacklog(t, [['shop', '2026-05-20', 3]]);
  const { transitions } = s.services.memory;
  const labelled = t.capture(transitions, 'relabel', transitions.relabel);
  const began = performance.now();
  await ahead(async () => {
    release();
    for (let turn = 0; turn < 10; turn++) await setImmediate();
    t.ok(labelled.calls.length === 0 || performance.now() - began >= 190);
  });
  t.ok(await eventually(() => labelled.calls.length > 0));
});
