// The page in Chromium, signed in to a real daemon. With SCREENSHOTS set to a folder, each look is saved there.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { PASSPHRASE } from '../support/scratch.js';

export const VIEWS = ['Home', 'Review', 'Conversations', 'Memory', 'Disclosures', 'Sharing', 'Approvals'];
export const [WIDE, NARROW] = [1200, 390].map((width) => ({ width, height: 800 }));
const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

export async function openPage(t, dory) {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM || '/usr/bin/chromium', env: dory.env });
  t.teardown(() => browser.close());
  const page = await browser.newPage({ viewport: WIDE });
  page.setDefaultTimeout(60_000);
  const [faults, origins, asked] = [[], new Set(), []];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on('request', (request) => {
    const { origin, pathname } = new URL(request.url());
    origins.add(origin);
    asked.push([pathname, request.postDataJSON()]);
  });
  const { url } = await dory.person('app');
  await page.goto(url);

  return {
    ...{ browser, page, url, faults, origins },
    /** The inputs with which the page has asked a verb. */
    sent: (verb) => asked.flatMap(([path, input]) => (path === `/ask/${verb.replaceAll(' ', '/')}` ? [input] : [])),
    button: (name, within = page) => within.getByRole('button', { name, exact: true }),
    row: (text) => page.getByRole('listitem').filter({ hasText: text }).first(),
    sees: (text, within = page) => within.getByText(text).first().waitFor(),
    gone: (text) => page.getByText(text).first().waitFor({ state: 'detached' }),
    dialog: () => page.getByRole('dialog').last(),

    async visit(view) {
      await page.getByRole('navigation', { name: 'Views' }).getByRole('link', { name: view }).click();
      await page.getByRole('heading', { level: 1, name: view }).waitFor();
    },

    async search(words) {
      await page.getByLabel('Search').fill(words);
      await page.keyboard.press('Enter');
    },

    async approve(passphrase = PASSPHRASE) {
      await page.getByLabel('Your Dory passphrase').fill(passphrase);
      await page.keyboard.press('Enter');
    },

    /** In light and in dark: names, roles and contrast as axe judges them. */
    async look(t, name) {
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
    },
  };
}
