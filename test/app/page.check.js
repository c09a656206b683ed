// Drives the page in Chromium against a real daemon. With SCREENSHOTS set to a folder, it saves every view there.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import t from 'tap';
import { PASSPHRASE, Scratch } from '../support/scratch.js';
import { fill, HTML } from './example.js';

const VIEWS = ['Home', 'Disclosures', 'Memory', 'Sharing', 'Approvals'];
const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
const dory = await Scratch.onboarded(t, { model: true });
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM || '/usr/bin/chromium', env: dory.env });
t.teardown(() => browser.close());
const page = await browser.newPage({ viewport: { width: 1200, height: 800 } });
page.setDefaultTimeout(60_000);
const [faults, origins] = [[], new Set()];
page.on('pageerror', (error) => faults.push(error.message));
page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
page.on('request', (request) => origins.add(new URL(request.url()).origin));
const { url } = await dory.person('app');
await page.goto(url);

const button = (name, within = page) => within.getByRole('button', { name, exact: true });
const sees = (text) => page.getByText(text).first().waitFor();
const dialog = () => page.getByRole('dialog').last();

async function visit(view) {
  await page.getByRole('navigation').getByRole('link', { name: view }).click();
  await page.getByRole('heading', { level: 1, name: view }).waitFor();
}

async function approve(passphrase = PASSPHRASE) {
  await page.getByLabel('Your Dory passphrase').fill(passphrase);
  await page.keyboard.press('Enter');
}

/** In light and in dark: names, roles and contrast as axe judges them. */
async function look(t, name) {
  await page.locator('.loading').first().waitFor({ state: 'detached' });
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(`${AXE}; axe.run({ preload: false })`);
    t.same(
      violations.map(({ id, nodes }) => [id, nodes[0].html]),
      [],
      `${name}, ${colorScheme}`,
    );
    const folder = process.env.SCREENSHOTS;
    if (folder)
      await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`), fullPage: true, caret: 'initial' });
  }
}

t.test('every view of an empty memory says so', async (t) => {
  const empty = [
    'No assistant has asked',
    'it appears here',
    'remembers nothing yet',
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
  await sees('Let claude-desktop hear work and personal memory.');
  for (const view of VIEWS) {
    await visit(view);
    await look(t, view);
  }
});

t.test("an assistant's request is approved with the keyboard alone", async (t) => {
  await page.reload();
  await button('Approve…').waitFor();
  for (let presses = 0; presses < 7; presses++) await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await page.locator('input[name=passphrase]:focus').waitFor();
  await approve('not the one');
  await sees('That is not the passphrase.');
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

t.test('a search finds a memory with HTML in it, which stays text', async (t) => {
  await visit('Memory');
  await page.getByLabel('Search').fill('banner');
  await page.keyboard.press('Enter');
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
