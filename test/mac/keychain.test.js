// A Keychain that shows a dialog or keeps an item, as it does once another binary has taken doryd's place.
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import t from 'tap';
import { keyFindings } from '../../src/client/findings/custody.ts';
import { DIALOG_MS, keeperOnFile } from '../../src/custody/keeper.ts';
import { deleteEveryItem } from '../../src/custody/retired-items.ts';
import { approved, ask, contentsOf, newCard, pathsOf } from '../keys/homes.js';
import { refusal } from '../support/in-process.js';
import { hostedOnMac } from '../support/mac.js';
import { eventually } from '../support/scratch.js';

const dory = await hostedOnMac(t);
const { mac } = dory;
const paths = pathsOf(dory);
const touched = (verb, input) => approved(dory, verb, input, {});
await touched('remember', { text: 'We moved the API to Fastify.', domain: 'work' });
const card = await newCard(dory, {});
const held = contentsOf(dory);
const WAITING = { code: 'KEYCHAIN_UNAVAILABLE', message: /Answer the Keychain dialog/, details: { cause: 'waiting' } };
const undeleted = ({ warnings }) => warnings.filter((warning) => warning.includes('not gone'));

/** Has the next Keychain call show a dialog, and lets the daemon's patience run out as soon as it does. */
function nextDialog(t) {
  const real = setTimeout;
  let expire;
  t.capture(globalThis, 'setTimeout', (work, ms, ...args) => {
    if (ms === DIALOG_MS) expire = () => work(...args);
    return real(work, ms, ...args);
  });
  mac.asksFirst = true;
  return once(mac, 'dialog').then(([answer]) => {
    expire();
    return answer;
  });
}

async function restartedIntoDialog(t) {
  await dory.stop();
  const [answer] = await Promise.all([nextDialog(t), dory.start()]);
  return answer;
}

await t.test('while a dialog is open the daemon says so, and opens the store once it is answered', async (t) => {
  const answer = await restartedIntoDialog(t);
  const reads = [];
  mac.on('keychain_read', (account) => reads.push(account));
  t.match(await refusal(ask(dory, 'status')), WAITING);
  t.hasStrict(await ask(dory, 'daemon status'), { running: true, locked: true });
  t.match(await ask(dory, 'keys status'), { state: 'locked', warnings: [WAITING.message] });
  t.match(await refusal(ask(dory, 'card recover', { words: card })), WAITING, 'the key cannot change meanwhile');
  answer(0);
  await eventually(async () => (await ask(dory, 'keys status')).state === 'open');
  t.same([contentsOf(dory), reads.length], [held, 1]);
});

await t.test('after Deny, unlock asks again and waits for the answer', async (t) => {
  (await restartedIntoDialog(t))(-128);
  await eventually(async () => (await refusal(ask(dory, 'status'))).details.cause === 'denied');
  const unlockedWith = async (status) => {
    const dialog = nextDialog(t);
    const unlocking = ask(dory, 'keys unlock');
    const answer = await dialog;
    t.match(await refusal(ask(dory, 'status')), WAITING);
    answer(status);
    return unlocking;
  };
  t.match(await refusal(unlockedWith(-128)), { details: { cause: 'denied' } });
  t.hasStrict(await unlockedWith(0), { state: 'open' });
});

await t.test('the daemon stops with a dialog open', async (t) => {
  const answer = await restartedIntoDialog(t);
  await dory.restart();
  answer(0);
  await once(mac, 'keychain_read');
  t.same(contentsOf(dory), held);
});

await t.test("a rotation ends when the old item is another binary's, and warns until that is gone", async (t) => {
  const { account } = keeperOnFile(paths);
  mac.foreign.add(account);
  const rotated = await touched('keys rotate');
  t.match(undeleted(rotated), [`security delete-generic-password -s dev.dory.doryd -a ${account}`]);
  t.same([existsSync(paths.previousKey), contentsOf(dory), mac.keychain.size], [false, held, 2]);
  t.match(keyFindings(rotated)[0], { state: 'warning', detail: account });

  await touched('keys protect', { protection: 'file' });
  await dory.restart();
  t.same([undeleted(await ask(dory, 'keys status')), [...mac.keychain.keys()]], [undeleted(rotated), [account]]);
  t.match(await deleteEveryItem(paths), [account], 'an erasure names it too');

  mac.keychain.delete(account);
  await dory.restart();
  t.same([undeleted(await ask(dory, 'keys status')), existsSync(paths.retiredKeys)], [[], false]);
});

await t.test('a dialog over deleting an old item does not keep the store shut', async (t) => {
  mac.keychain.set('store_old', Buffer.alloc(32));
  writeFileSync(paths.retiredKeys, 'store_old\n');
  const answer = await restartedIntoDialog(t);
  t.match(await ask(dory, 'keys status'), { state: 'open', warnings: [/store_old/] });
  answer(0);
  await eventually(() => !existsSync(paths.retiredKeys));
  t.equal(mac.keychain.size, 0);
});

await t.test('the item in use is never deleted as a retired one', async (t) => {
  await touched('keys protect', { protection: 'keychain' });
  writeFileSync(paths.retiredKeys, `${keeperOnFile(paths).account}\n`);
  await dory.restart();
  t.same([mac.keychain.size, undeleted(await ask(dory, 'keys status'))], [1, []]);
});

await t.test('a new store is never begun under the key of an item that was there', async (t) => {
  for (const emptied of [() => rmSync(paths.store), () => writeFileSync(paths.store, '')]) {
    const { account } = keeperOnFile(paths);
    const secret = Buffer.from(mac.keychain.get(account));
    await dory.stop();
    emptied();
    for (const path of [paths.backups, paths.retiredKeys]) rmSync(path, { recursive: true, force: true });
    await dory.start();
    t.match(await ask(dory, 'keys status'), { state: 'open', protection: 'keychain' });
    t.notSame(mac.keychain.get(keeperOnFile(paths).account), secret);
    t.same(mac.keychain.get(account), secret);
    t.match(readFileSync(`${paths.key}.old`, 'utf8'), account);
  }
});
