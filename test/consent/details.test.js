import t from 'tap';
import { promptText } from '../../src/consent/prompt-text.ts';
import { Hosted, refusal } from '../support/in-process.js';
import { PASSPHRASE } from '../support/scratch.js';
import { atTerminal } from '../support/terminal.js';

const dory = await Hosted.onboarded(t);
const cli = dory.as('cli', { route: 'cli' });
const SECRET = 'My doctor diagnosed me with diabetes.';
const { source_id } = await dory.import(
  [{ conversation: 'clinic', at: '2026-03-02T12:00:00Z', text: SECRET }],
  '--domain personal',
);
const [{ atom_id }] = await dory.revealed();
await dory.import(['Project Heron ships in May.'], '--domain work');
const { rule_id } = await dory.ask('rule add --name Heron');
dory.write('Journal/monday.md', 'The walk by the river was long.\n');
await dory.person(`source add-root ${dory.path('Journal')}`);
await dory.idle();

async function filed(command) {
  const { error } = await dory.dory(command);
  const { intent } = error.details;
  const [row] = (await cli.ask('approve list', { intent })).intents;
  const { details } = await cli.ask('approver review', { intents: [intent], passphrase: PASSPHRASE });
  const stored = dory.services.intents.get(intent);
  await cli.ask('approve decline', { intent });
  return { summary: row.summary.join(' '), asker: JSON.stringify([error, row, stored]), person: details[0].join(' ') };
}

t.test('the person is told what and how much, and the asker is not', async (t) => {
  for (const [command, told] of [
    [`rule remove ${rule_id}`, /The name is "Heron"\. It covers 1 atom\./],
    ['forget --conversation clinic', /erases 1 atom \(1 personal, 1 on health\), of 2026-03-02\./],
    [`forget --source ${source_id}`, /erases 1 atom/],
    [`forget ${atom_id}`, /diabetes.*erases 1 atom/],
    [`correct ${atom_id} --topics none`, /diabetes.*labelled personal, health/],
    ['permissions set codex --sharing personal --topics health', /opens 1 atom \(1 personal, 1 on health\)/],
    ['remote credential create devbox --sharing personal --topics health', /up to 1 atom/],
    [`source add-root ${dory.path('Journal')} --no-contained`, /lifts the containment of up to 1 atom/],
    ['uninstall --erase', /erases 3 atoms/],
    ['relabel', /0 atoms/],
  ]) {
    const { asker, person } = await filed(command);
    t.match(person, told, command);
    t.notMatch(asker, /Heron|diabetes|\d atom/, command);
  }
});

t.test('opening a journal is worded as that', async (t) => {
  const { summary } = await filed(`source add-root ${dory.path('Journal')} --no-contained`);
  t.match(summary, /looks like a journal, and this OPENS it to assistants\. It is not contained\./);
});

t.test('no details are given without the passphrase', async (t) => {
  const intents = [(await dory.dory(`rule remove ${rule_id}`)).error.details.intent];
  t.equal((await refusal(cli.ask('approver review', { intents }))).code, 'CLI_USAGE');
  t.equal((await refusal(cli.ask('approver review', { intents, passphrase: 'a guess' }))).code, 'PASSPHRASE_WRONG');
  const claimed = dory.as('cli', { route: 'app' }).ask('approver review', { intents });
  t.equal((await refusal(claimed)).code, 'BAD_REQUEST');
  const { screen } = await atTerminal(dory, `rule remove ${rule_id}`, [[/Passphrase/, '\r']]);
  t.notMatch(screen, /Heron/);
});

t.test('the Touch ID prompt has them after the first line', async (t) => {
  const change = JSON.stringify({ summary: ['Erase it.', 'For good.'], caller: { assistant: 'cli' } });
  t.match(
    promptText([{ verb: 'forget', effect: 'erase', change }], [['1 atom.']]),
    /Erase it\.”\n“1 atom\.”\n“For good/,
  );
});

t.test('a terminal takes the passphrase, shows them, and takes a yes or a no', async (t) => {
  const answering = (reply) =>
    atTerminal(dory, `rule remove ${rule_id}`, [
      [/Passphrase/, `${PASSPHRASE}\r`],
      [/Heron.*Go ahead/s, `${reply}\r`],
    ]);
  t.match(await answering(''), { code: 1, screen: /Declined/ });
  t.equal(dory.services.gate.rules.all().length, 1);
  t.match(await answering('y'), { code: 0 });
  t.equal(dory.services.gate.rules.all().length, 0);
});

t.test('with a piped passphrase the verb goes through, and they go to standard error', async (t) => {
  const done = await dory.dory('forget --conversation clinic --passphrase-stdin', { input: `${PASSPHRASE}\n` });
  t.match(done, { code: 0, json: { erased: 1 }, stderr: /erases 1 atom/ });
});
