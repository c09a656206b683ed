// What the page shows follows the daemon, and what it reports has happened.
import { mkdirSync, renameSync } from 'node:fs';
import t from 'tap';
import { Hosted } from '../support/in-process.js';
import { eventually } from '../support/scratch.js';
import { openPage } from './browser.js';

const dory = await Hosted.onboarded(t);
const { page, faults, sent, button, row, sees, gone, dialog, visit, search, approve } = await openPage(t, dory);
const box = (name, checked) => page.getByRole('checkbox', { name, checked, exact: true });
const CHEMO = 'My chemotherapy for the cancer is on Thursday.';

async function open(text) {
  await visit('Memory');
  await search(text);
  await button(text).click();
}

await dory.import(
  [
    CHEMO,
    'The cache lives for ten minutes.',
    'The queue drains at midnight.',
    'Ask IT for a VPN token.',
    'Leave it as it is.',
    'Call foo_bar.baz() before the flush.',
    'The foo at the bar is broken.',
    'Run ops/rollback.sh after a failed release.',
    'Project Heron, also known as Bluebird, ships in May.',
  ],
  '--domain work',
);
await dory.idle();

t.test('Home names what is owed, and follows it', async (t) => {
  await sees('No assistant is set up');
  t.match(await row('no recovery card').textContent(), 'dory recovery reissue');
  mkdirSync(dory.path('.codex'));
  await dory.ask('setup codex');
  await gone('No assistant is set up');
});

t.test("a source's count, state and trouble are live", async (t) => {
  for (let at = 0; at < 120; at++) dory.write(`notes/${at}.md`, `Valve ${at} is checked on the first of the month.\n`);
  await dory.dory('source add-root notes --domain work');
  await button('Approve…').click();
  await approve();
  const notes = page.getByRole('region', { name: 'Sources' }).getByRole('listitem').filter({ hasText: 'notes' });
  await sees('120 lines', notes);
  await sees('watching', notes);
  renameSync(dory.path('notes'), dory.path('moved'));
  await dory.idle();
  const { source_id, trouble } = (await dory.ask('source status')).sources.find(({ kind }) => kind === 'folder');
  const attention = page.getByRole('region', { name: 'Needs your attention' });
  await sees(dory.path('notes'), attention);
  t.match(await attention.textContent(), trouble.message.replaceAll('`', ''));
  await dory.ask(`source disable ${source_id}`);
  await sees('disabled', notes);
});

t.test('the grid and the preview follow a terminal, and a box changes only itself', async (t) => {
  await visit('Sharing');
  await page.getByRole('combobox', { name: /^Assistant/ }).selectOption('codex');
  await page.getByLabel('Question').fill('When is the chemotherapy?');
  await button('Show').click();
  await sees('Held back', row(CHEMO));
  await dory.person('permissions set codex --sharing work,personal --topics health,money,legal,beliefs');
  await box('Codex: health', true).waitFor();
  await button('Never say', row(CHEMO)).waitFor();
  await Promise.all([page.waitForRequest(/gate\/preview/), button('Show').click()]);

  await page.route(/page\/news/, (route) => route.abort());
  await dory.ask('permissions set codex --off health');
  await page.evaluate(() => {
    for (const topic of ['money', 'legal']) document.querySelector(`[aria-label="Codex: ${topic}"]`).click();
  });
  await box('Codex: legal', false).waitFor();
  t.same(sent('permissions set'), [
    { assistant: 'codex', off: ['money'] },
    { assistant: 'codex', off: ['legal'] },
  ]);
  t.match(await dory.ask('scope --for codex'), { sharing: ['work', 'personal'], topics: { length: 1, 0: 'beliefs' } });

  await sees('Dory is not answering');
  await page.unroute(/page\/news/);
  await gone('Dory is not answering');
  t.ok(await box('Codex: beliefs', true).isVisible(), 'dropped polls do not lock the page');
  await dory.ask('permissions set codex --sharing work --topics none');
});

t.test('an assistant with a name of its own appears, and a topic without a domain is said to do nothing', async (t) => {
  await dory.as('robo-helper').ask('recall', { question: 'How long does the cache live?' });
  await box('robo-helper: health', false).click();
  await approve();
  await sees('but it hears nothing until Work or Personal is on');
  await box('Zed: health', false).click();
  await approve();
  await sees('stays held back while Personal is off');
  await dory.as('other-helper').ask('recall', { question: 'When does the queue drain?' });
  await visit('Disclosures');
  await sees('How long does the cache live?');
  await page.getByLabel('Told to').selectOption('other-helper');
  await gone('How long does the cache live?');
  await sees('When does the queue drain?');
  t.equal(await page.locator('.timeline details').count(), 1);
});

t.test("an agent's listings are disclosures too", async (t) => {
  await page.getByLabel('Told to').selectOption('');
  for (const command of ['brain list', 'entity show "Project Heron"', 'slash last --assistant robo-helper'])
    t.equal((await dory.dory(command)).code, 0);
  for (const text of ['Ran dory brain list', 'Ran dory entity show', 'Read an earlier answer again']) await sees(text);
});

t.test('a search finds words as they are written, each with its verdict, and outlasts a reload', async (t) => {
  await visit('Memory');
  for (const [words, found] of [
    ['IT', /^Ask IT.*May be said$/],
    ['foo_bar', /^Call foo_bar.*May be said$/],
    ['rollback.sh', /^Run ops.*May be said$/],
    ['chemotherapy', /^My chemo.*Held back from Command line.*: it touches a sensitive topic$/],
  ]) {
    await search(words);
    await sees(words, page.getByRole('listitem'));
    t.match(await page.getByRole('listitem').allTextContents(), { length: 1, 0: found });
  }
  await page.getByLabel('About').selectOption('health');
  await page.reload();
  await sees(CHEMO);
  t.same(
    [await page.getByLabel('Search').inputValue(), await page.getByLabel('About').inputValue()],
    ['chemotherapy', 'health'],
  );
  t.notMatch(page.url(), 'chemo');
  await page.getByLabel('About').selectOption('');
});

t.test('labels go to the corrected version, the versions link to each other, and each change is undone', async (t) => {
  const heard = async () => (await dory.listed()).filter((text) => text.includes('cache'));
  await open('The cache lives for ten minutes.');
  await button('Correct').click();
  await page.getByLabel('What it should say').fill('The cache lives for an hour.');
  await button('Save correction').click();
  await sees('Its statement becomes');
  t.notMatch(await dialog().textContent(), /atom|intent|--/);
  await approve();
  await button('The version that it corrects').waitFor();
  await button('Correct').click();
  await dialog().getByLabel('Legal').check();
  await button('Save correction').click();
  await approve();
  await sees('Corrected. Held back from all: it touches a sensitive topic.');
  t.same(await heard(), []);

  await button('The version that it corrects').click();
  await sees('ten minutes', dialog());
  await button('The correction that stands in its place').click();
  await button('Undo the change of labels').click();
  await approve();
  await sees('Undone. Assistants may hear it.');
  t.same(await heard(), ['The cache lives for an hour.']);
  await button('Undo the correction').click();
  await approve();
  await sees('ten minutes', dialog().locator('blockquote'));
  t.same(await heard(), ['The cache lives for ten minutes.']);
  await button('Close').click();
});

t.test('taking off the last topic says what still holds the line back', async (t) => {
  await dory.person(`tighten ${(await dory.revealed()).find(({ text }) => text === CHEMO).atom_id} --as personal`);
  await open(CHEMO);
  await button('Correct').click();
  await dialog().getByLabel('Health').uncheck();
  await button('Save correction').click();
  await approve();
  await sees('Corrected. Held back from all: its domain is not shared.');
  t.notMatch((await dory.listed()).join(), 'chemo');
  await button('Close').click();
});

t.test(
  'a correction leaves a label that came meanwhile, the focus stays near, and an erased line is unselected',
  async (t) => {
    const text = 'Leave it as it is.';
    await visit('Memory');
    await search(text);
    await box(text, false).check();
    await button(text).click();
    await button('Correct').press('Enter');
    await page.locator('dialog:focus-within form').waitFor();
    const { atom_id } = (await dory.revealed()).find((atom) => atom.text === text);
    await dory.person(`tighten ${atom_id} --as health`);
    await page.waitForResponse(
      async (response) => response.url().endsWith('/why') && (await response.text()).includes('"topics":["health"]'),
    );
    await dialog().getByLabel('Money').check();
    await button('Save correction').click();
    await approve();
    await sees('Corrected.');
    t.same((await dory.person(`why ${atom_id} --reveal`)).topics, ['health', 'money']);
    await button('Forget').click();
    await approve();
    await sees('Erased');
    await gone('1 selected');
  },
);

t.test('a double click is one act', async (t) => {
  // The second click lands after the page has changed, on whatever is there by then.
  const twice = async (target, changed) => {
    await target.click();
    await changed();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  };
  const rules = async () => (await dory.ask('rule list')).rules.length;
  await open('The queue drains at midnight.');
  await twice(button('Sever'), () => button('Restore').waitFor());
  await button('Close').click();
  t.same([sent('sever').length, sent('correct').filter(({ undo }) => undo).length, await rules()], [1, 2, 1]);

  for (const name of ['cursor', 'aider']) await dory.dory(`permissions set ${name} --on personal`);
  await visit('Approvals');
  await sees('Let aider');
  await twice(button('Decline').first(), () => gone('Let Cursor'));
  await visit('Sharing');
  t.equal((await dory.ask('approve list')).intents.length, 1);

  await page.getByLabel('Never say this name').fill('Project Heron');
  await button('Add rule').dblclick();
  await sees('Also: Heron, Bluebird');
  await page.getByLabel('Never say this name').fill('project heron');
  await button('Add rule').click();
  await sees('in force already');
  await page.getByLabel('Question').fill('How long does the cache live?');
  await button('Show').click();
  await button('Never say', row('ten minutes')).dblclick();
  await sees('No assistant will be told that again.');
  t.equal(await rules(), 3);
});

t.test('a repository in a sealed folder shows as sealed, and namesakes can be told apart', async (t) => {
  for (const folder of ['clients/api', 'own/api']) {
    dory.write(`${folder}/.git/HEAD`, '');
    await dory.import(
      [{ text: `The service in ${folder} answers in JSON.`, project: dory.path(folder) }],
      '--domain work',
    );
  }
  await dory.ask(`project seal ${dory.path('clients')}`);
  await sees('sealed as part of clients', row('clients/api'));
  t.equal(await button('Unseal').count(), 1);
  t.match(await dory.dory(`project unseal ${dory.path('clients/api')}`), {
    error: { message: /sealed as part of .*clients/ },
  });
  t.match(await page.getByLabel('Working in').locator('option').allTextContents(), [
    'No project',
    'clients',
    'clients/api',
  ]);
  await button('Unseal').click();
  await approve();
  await button('Seal', row('clients/api')).waitFor();

  for (const folder of ['a', 'b'])
    await dory.person(`import ${dory.write(`${folder}/chat.jsonl`, `{"text":"From ${folder}."}\n`)}`);
  await visit('Memory');
  const sources = page.getByLabel('Source').locator('option');
  await eventually(async () => (await sources.count()) === 7);
  t.equal(new Set(await sources.allTextContents()).size, 7);
});

t.test('an expired request loses its buttons, and says so in plain words', async (t) => {
  await visit('Approvals');
  await button('Approve…').click();
  await page.getByLabel('Your Dory passphrase').waitFor();
  // The page keeps its login alive between the steps.
  for (let minutes = 0; minutes < 11; minutes += 2.75) {
    dory.now += 2.75 * 60_000;
    await page.waitForResponse(/page\/news/);
    await page.waitForResponse(/page\/news/);
  }
  await sees('The request expired unanswered.');
  await sees('Nothing needs your approval.');
  t.same(await page.getByRole('button', { name: /Approve|Decline/ }).count(), 0);
  t.same(faults, []);
});

t.test('Home shows a backfill for as long as it lasts', async (t) => {
  const { labelling } = dory.services;
  labelling.wake = () => {};
  const lines = Array.from({ length: 300 }, (_, at) => `Shard ${at} has moved to its new host.`);
  await dory.import(lines, '--domain work --no-wait');
  await page.keyboard.press('Escape');
  await visit('Home');
  await sees('0% done');
  t.equal(await page.getByRole('progressbar', { name: 'History read' }).count(), 1);
  delete labelling.wake;
  labelling.wake();
  await gone('Reading your history');
});
