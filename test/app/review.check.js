// Reviewing suggestions and what was withheld, and reading conversations.
import t from 'tap';
import { Client } from '../../src/client/client.ts';
import { capsuleText } from '../../src/contract/capsule-text.ts';
import { holdWork } from '../continuity/work.js';
import { Scratch } from '../support/scratch.js';
import { openPage } from './browser.js';

const dory = await Scratch.onboarded(t, { model: true });
const [shop, blog] = ['shop', 'blog'].map((name) => dory.path(name));
const HABITS = [
  'no, we have a wrapper for that. use `make db-reset`, not raw psql',
  'put the migration in its own commit, dont mix it with the handler changes',
];
const ILL = [
  'My chemotherapy is on Thursday.',
  'My oncologist changed my medication.',
  'I was diagnosed with diabetes.',
];
for (const folder of [shop, blog]) dory.write(`${folder}/.git/HEAD`, '');
holdWork(dory, { id: 'orders', cwd: shop }, [
  { prompt: 'Why is the orders page empty?' },
  { run: 'psql shop', fails: 'Error: the orders table is missing' },
  ...HABITS.flatMap((prompt, at) => [{ prompt }, { reply: ['Understood.', 'Understood, too.'][at] }]),
  { edit: 'orders.ts' },
  { prompt: ILL[0] },
]);
holdWork(dory, { id: 'feed', cwd: blog, day: '2026-03-05' }, [
  { prompt: 'Add a feed of the latest posts.' },
  { commit: 'Add a feed' },
]);
await dory.person('source connect --kind claude-code --domain work');
await dory.import(
  ILL.slice(1).map((text) => ({ text, conversation: 'clinic' })),
  '--domain work',
);
await dory.idle();
const { page, faults, sent, button, row, sees, gone, visit, approve, look } = await openPage(t, dory);
const heard = async (pattern) => (await dory.listed()).filter((text) => pattern.test(text));

t.test('conversations are listed by project, and one opens to its turns, actions, verdicts and command', async (t) => {
  await visit('Conversations');
  await sees('Add a feed');
  await page.getByLabel('Project').selectOption({ label: 'shop' });
  await gone('Add a feed');
  await sees('1 line held back from all: it touches a sensitive topic');
  await look(t, 'conversations');
  await page.getByRole('link', { name: 'Why is the orders page empty?' }).click();
  await sees(`cd ${shop} && claude --resume orders`);
  await sees('Held back', row(ILL[0]));
  t.match(await page.locator('.turns .line').allTextContents(), [
    /^Why/,
    /^\$ psql shop\n→ failed/,
    HABITS[0],
    /Und/,
    HABITS[1],
    /Und/,
    /^Edited/,
    ILL[0],
  ]);
  await look(t, 'conversation');
  await dory.person('permissions set codex --on personal,health');
  await sees('Held back from Command line, Claude Code, Claude Desktop and', row(ILL[0]));
  await dory.ask('permissions set codex --off personal,health');
});

t.test('suggestions are accepted under one approval, and withdrawn without any', async (t) => {
  const caller = { assistant: 'codex', signs: [], route: 'mcp', folder: shop, conversation: null };
  const capsule = async () => capsuleText(await new Client(dory.socket, caller).ask('capsule standing', {}));
  await visit('Review');
  for (const habit of HABITS) await page.getByRole('checkbox', { name: habit }).check();
  await look(t, 'suggestions');
  await button('Accept').click();
  await approve();
  await sees('Accepted 2 statements.');
  t.equal(sent('approver sign').length, 1);
  t.match(await capsule(), /How they like to work:(?=.*wrapper)(?=.*own commit)/s);
  await page.getByLabel('Show').selectOption('standing');
  await page.getByRole('checkbox', { name: HABITS[0] }).check();
  await button('Dismiss').click();
  await sees('Dismissed 1 statement.');
  t.notMatch(await capsule(), 'wrapper');
});

t.test('what is withheld is counted by reason, and many lines are released with one signature', async (t) => {
  await dory.ask('rule add --name oncologist');
  await page.getByRole('link', { name: 'Withheld' }).click();
  await button('3 on a sensitive topic').waitFor();
  await button('Select those of its conversation', row(ILL[1])).click();
  await sees('2 selected');
  await look(t, 'withheld');
  await button('Release').click();
  await approve();
  await sees('Command line may now hear 1 of 2 lines. 1 line held back from all: a never-say rule covers it.');
  t.equal(sent('approver sign').length, 2);
  t.same(await heard(/chemo|oncologist|diabetes/), [ILL[2]]);
  await button('1 under a never-say rule').click();
  await button('Select all 1').click();
  await button('Tighten').waitFor();
  t.equal(await button('Release').count(), 0, 'no label is in its way');
});

t.test('a whole conversation is tightened with one signature', async (t) => {
  await visit('Conversations');
  await page.getByLabel('Project').selectOption({ label: 'blog' });
  await page.getByRole('link', { name: 'Add a feed' }).click();
  await button('Select the whole conversation').click();
  await page.getByLabel('Tighten as').selectOption('money');
  await button('Tighten').click();
  await sees('Hold more back');
  await approve();
  await sees('Labelled 2 lines as money. 2 lines held back from all: it touches a sensitive topic.');
  t.same([await heard(/feed/), sent('approver sign').length, faults], [[], 3, []]);
});
