// Every view, empty and filled, and the ordinary acts on each.

import t from 'tap';
import { Scratch } from '../support/scratch.js';
import { Machine } from '../sync/machines.js';
import { NARROW, openPage, VIEWS, WIDE } from './browser.js';
import { fill, HTML } from './example.js';

const dory = await Scratch.onboarded(t, { model: true });
const { browser, page, url, faults, origins, button, row, sees, dialog, visit, search, approve, look } = await openPage(
  t,
  dory,
);

t.test('every view of an empty memory says so', async (t) => {
  const empty = [
    'Dory has no source',
    'nothing to suggest',
    'has read no conversation',
    'remembers nothing yet',
    'it appears here',
    'knows no project',
    'Nothing needs',
  ];
  for (const [at, view] of VIEWS.entries()) {
    await visit(view);
    await sees(empty[at]);
    await look(t, `empty-${view}`);
  }
  t.notMatch(page.url(), new URL(url).hash, 'the link has left the address bar');
});

t.test('what happens meanwhile shows without a reload', async (t) => {
  await visit('Home');
  await fill(dory);
  await sees('2 answers to Claude Code');
  await sees('Let Claude Desktop hear work and personal memory.');
  for (const view of VIEWS) {
    await visit(view);
    await look(t, view);
  }
});

t.test('at 390 px nothing runs off the page, the grid keeps its names, and a question has room', async (t) => {
  await page.setViewportSize(NARROW);
  for (const view of VIEWS) {
    await visit(view);
    await page.locator('.loading').first().waitFor({ state: 'detached' });
    t.equal(await page.evaluate('document.documentElement.scrollWidth'), NARROW.width, view);
  }
  await visit('Sharing');
  const codex = page.getByRole('row').filter({ hasText: 'Codex' });
  for (const name of ['Codex', 'Work', 'Identity']) {
    const { x, width } = await codex.getByText(name).boundingBox();
    t.ok(x >= 0 && x + width <= NARROW.width, name);
  }
  await visit('Disclosures');
  const question = page.getByText('When do we deploy the shop?');
  await question.click();
  t.ok((await question.boundingBox()).height < 50);
  await page.setViewportSize(WIDE);
  await visit('Approvals');
});

t.test("an assistant's request is approved with the keyboard alone", async (t) => {
  await page.reload();
  await button('Approve…').waitFor();
  for (let presses = 0; presses < VIEWS.length + 2; presses++) await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await page.locator('input[name=passphrase]:focus').waitFor();
  await approve('not the one');
  await sees('That is not the passphrase.');
  t.equal(await page.locator('input[name=passphrase]:focus').inputValue(), '', 'a mistyped passphrase is gone');
  await look(t, 'approval');
  await approve();
  await sees('Nothing needs your approval.');
  t.same((await dory.ask('scope --for claude-desktop')).sharing, ['work', 'personal']);
});

t.test('a disclosure shows what was said and held back, and one click never-says a line', async (t) => {
  await visit('Disclosures');
  await page.getByLabel('Told to').selectOption('claude-code');
  await page.getByText('When do we deploy').waitFor({ state: 'detached' });
  await page.getByText('What do we use for the orders database?').click();
  for (const reason of ['it is contained', 'it touches a sensitive topic', 'a never-say rule'])
    await sees(`Held back: ${reason}`);
  await look(t, 'disclosure');
  await button('Never say', page.getByRole('listitem').filter({ hasText: 'to Postgres' })).click();
  await sees('No assistant will be told that again.');
  t.notMatch((await dory.recalled('orders database')).join(), 'Postgres');
});

t.test('a search by meaning gives each line its verdict', async (t) => {
  await visit('Memory');
  await search('cancer treatment appointment');
  await sees('closest in meaning');
  t.match(await row('chemotherapy').textContent(), /Held back/);
});

t.test('a search finds a memory with HTML in it, which stays text', async (t) => {
  await visit('Memory');
  await search('banner');
  await sees('Matches');
  await button(HTML).click();
  t.equal(await dialog().locator('blockquote').textContent(), HTML);
  t.same([await page.title(), await page.locator('main img, dialog img, b').count()], ['Dory', 0]);
  await look(t, 'atom');
});

t.test('a memory is severed, restored, corrected and forgotten', async (t) => {
  await button('Sever').click();
  await button('Restore').waitFor();
  t.same(await dory.recalled('how the banner broke'), []);
  await button('Restore').click();
  await approve();
  await sees('Restored.');
  await button('Correct').click();
  await dialog().getByLabel('Legal').check();
  await look(t, 'correction');
  await button('Save correction').click();
  await approve();
  await sees('Corrected.');
  t.match(
    (await dory.revealed()).find(({ text }) => text === HTML),
    { topics: ['legal'], status: 'current' },
  );
  await button('Forget').click();
  await approve();
  await sees('Nothing matches.');
  t.notMatch(JSON.stringify(await dory.revealed()), 'banner');
});

t.test('sharing narrows at once, and widens only with the passphrase', async (t) => {
  await visit('Sharing');
  const sharing = async () => (await dory.ask('scope --for codex')).sharing;
  await page.getByLabel('Codex: work').click();
  await sees('Codex no longer hears work memory.');
  t.same(await sharing(), []);
  await page.getByLabel('Codex: personal').click();
  await page.getByLabel('Your Dory passphrase').press('Escape');
  await sees('Nothing was changed.');
  t.same([await sharing(), await page.getByLabel('Codex: personal').isChecked()], [[], false]);
  await page.getByLabel('Codex: personal').click();
  await approve();
  await page.getByRole('checkbox', { name: 'Codex: personal', checked: true }).waitFor();
  t.same(await sharing(), ['personal']);

  await button('Seal', page.getByRole('listitem').filter({ hasText: dory.path('shop') })).click();
  await button('Unseal').waitFor();
  await page.getByRole('combobox', { name: /^Assistant/ }).selectOption('claude-code');
  await page.getByLabel('Question').fill('When do we deploy the shop?');
  await button('Show').click();
  await sees('Held back: it belongs to a sealed project');
  await look(t, 'preview');
  await page.getByLabel('Working in').selectOption({ label: 'shop' });
  await button('Show').click();
  await button('Never say', page.getByRole('listitem').filter({ hasText: 'on Tuesdays' })).waitFor();
});

t.test('Home shows each machine that syncs, and its name as text', async (t) => {
  const laptop = await Machine.called(t, 'laptop', { folder: dory.path('carried') });
  await dory.person('sync start carried --name desk');
  const { code } = await dory.person('sync invite');
  await laptop.call('sync join', { folder: laptop.folder, name: '<b>laptop' }, { secret: code });
  await visit('Home');
  await sees('Last heard from');
  await sees('<b>laptop');
  await button('Sync now').click();
  await sees('Synced.');
  await look(t, 'machines');
});

t.test('the link is spent, locking clears the screen, and nothing came from outside', async (t) => {
  const second = await browser.newPage();
  await second.goto(url);
  await second.getByText('This page is locked').waitFor();
  await button('Lock this page').click();
  await sees('This page is locked');
  await look(t, 'locked');
  t.notMatch(await page.content(), 'Tuesdays');
  t.same([faults, [...origins]], [[], [new URL(url).origin]]);
});
