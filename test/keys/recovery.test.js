import { copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { wordlist } from '@scure/bip39/wordlists/english';
import t from 'tap';
import { Card, readCard } from '../../src/custody/cards/card.ts';
import { writeCardFile } from '../../src/custody/cards/pinned-cards.ts';
import { storeKey } from '../../src/store/store-key.ts';
import { Hosted, refusal } from '../support/in-process.js';
import { PASSPHRASE, Scratch } from '../support/scratch.js';
import { atTerminal } from '../support/terminal.js';
import { approved, ask, contentsOf, copyHome, imported, newCard, pathsOf, startedFrom } from './homes.js';

const NEW = 'a new passphrase';
const dory = await Hosted.onboarded(t);
await imported(dory, 'first', ['We moved the API to Fastify.', 'Project Heron ships in May.']);
await ask(dory, 'rule add', { name: 'Heron' });
await ask(dory, 'recall', { question: 'Fastify' });
const contents = contentsOf(dory);
const codeOf = async (promise) => (await refusal(promise)).code;
let words;

t.test('words are taken as people type them, and a slip is named', async (t) => {
  const card = new Card(Buffer.from('00112233445566778899aabbccddeeff', 'hex'));
  const read = (typed) => readCard(typed, [card.id]).publicKey;
  const numbered = card.words.map((word, at) => `${at + 1}. ${word}`);
  const columns = [0, 1, 2, 3].map((row) => [row, row + 4, row + 8].map((at) => numbered[at]).join('\t'));
  for (const typed of [
    card.words.join(' ').toUpperCase(),
    `\ufeff ${card.words.join(',  ')}.`,
    card.words.join('-'),
    numbered.join('\r\n\r\n'),
    numbered.join(' ').replaceAll('. ', ')'),
    `My card of 2026-03-01\n${columns.join('\n')}\nKeep it safe`,
    `Dory recovery card ${card.id}\n${card.words.join('\n')}`,
    `My words: ${card.words.join('\u00a0')}`,
  ])
    t.equal(read(typed), card.publicKey, JSON.stringify(typed));

  const slip = (typed) => {
    try {
      return read(typed.join(' '));
    } catch ({ body }) {
      return [body.message, body.details.positions];
    }
  };
  const [first, second] = card.words;
  t.same(slip(card.words.with(6, `${card.words[6]}x`)), [
    `Word 7, "${card.words[6]}x", is not a card word: is it "${card.words[6]}"?`,
    [7],
  ]);
  t.same(slip(card.words.with(2, 'zoo')), ['Word 3, "zoo", is not the one on the card.', [3]]);
  t.same(slip(card.words.toSpliced(0, 2, second, first)), ['Words 1 and 2 are in the wrong order.', [1, 2]]);
  t.match(slip(card.words.with(11, wordlist[wordlist.indexOf(card.words[11]) ^ 1])), [/^Word 12/], 'in the checksum');
  t.match(slip(card.words.slice(1)), [/has 11 words/]);
  t.match(slip(new Card(Buffer.alloc(16)).words), [/not a recovery card of this store/]);
});

t.test('a card is shown once, to whoever approved, and is owed until it is typed back', async (t) => {
  t.hasStrict(await ask(dory, 'recovery manifest'), { card: 'none', cards: [] });
  const { code, stdout, error } = await dory.dory('recovery reissue');
  t.same([code, stdout], [4, '']);
  const { intent } = error.details;
  const shown = (await ask(dory, 'approver sign', { intents: [intent], passphrase: PASSPHRASE })).approved[0].answer;
  words = shown.words.join(' ');
  t.same(await ask(dory, 'approve wait', { intent }), { contract: 'dory-cli-intent/1', intent, state: 'done' });
  t.match(await ask(dory, 'keys status'), { card: 'issued', warnings: [/not confirmed/] });

  t.match(await dory.dory(['recovery', 'confirm', words]), { code: 2 }, 'the words are no argument');
  const manifest = await dory.ask('recovery confirm', { input: shown.words.join('\n') });
  t.hasStrict(manifest, { card: 'confirmed', cards: [{ card_id: shown.card_id }] });
  for (const separator of [' ', '","']) {
    const some = shown.words.slice(0, 3).join(separator);
    t.same([dory.filesHolding(some), JSON.stringify(manifest).includes(some)], [[], false]);
  }
});

t.test('the old card works until the new one is confirmed, for the store and its backups', async (t) => {
  const { path } = await ask(dory, 'backup create');
  const next = (await approved(dory, 'recovery reissue')).words.join(' ');
  await approved(dory, 'keys rotate');
  const opens = async (typed) => {
    const keyless = await startedFrom(dory.doryHome, ({ key }) => rmSync(key));
    const checks = [{}, { from: path }].map((from) => ask(keyless, 'card check', { words: typed, ...from }));
    const outcomes = (await Promise.allSettled(checks)).map(({ reason }) => reason?.code ?? true);
    await keyless.remove();
    return outcomes;
  };
  t.same([await opens(words), await opens(next)].flat(), [true, true, true, true]);
  t.match(await refusal(ask(dory, 'card confirm', { words })), { message: /earlier card/ });
  await ask(dory, 'card confirm', { words: next });
  t.same([await opens(words), await opens(next)].flat(), [
    'RECOVERY_CARD_UNKNOWN',
    'RECOVERY_CARD_UNKNOWN',
    true,
    true,
  ]);
  words = next;
});

t.test('losing the key and recovering brings back every atom, rule and ledger entry', async (t) => {
  const lost = new Scratch();
  t.teardown(() => lost.remove());
  copyHome(dory.doryHome, lost.doryHome);
  const { key, ledgerHead, backups } = pathsOf(lost);
  for (const path of [key, ledgerHead, backups]) rmSync(path, { recursive: true });

  t.match(
    await lost.dory('recovery restore --passphrase-stdin', { input: `${NEW}\n${words.replace(/\w+$/, 'qqq')}` }),
    {
      code: 1,
      error: { code: 'RECOVERY_WORDS_WRONG', message: /Word 12, "qqq"/ },
    },
  );
  t.match(await lost.dory('recovery restore --passphrase-stdin', { input: `short\n${words}` }), { code: 2 });
  const { code, screen } = await atTerminal(lost, 'recovery restore', [
    [/Type the 12 words/, `${words.replace(/^\w+/, 'qqq')}\r`],
    [/Word 1, "qqq".*Type the 12 words/s, `${words}\r`],
    [/New passphrase/, `${NEW}\r`],
    [/again/, `${NEW}\r`],
  ]);
  t.match([code, screen], [0, /The store is open/]);
  await lost.stop();

  const after = await startedFrom(lost.doryHome);
  t.teardown(() => after.remove());
  t.same(contentsOf(after), contents);
  t.hasStrict(await ask(after, 'ledger verify'), { ok: true, lost_in_restores: 0 });
  const remove = (passphrase) => approved(after, 'rule remove', { ruleId: contents.rules[0].id }, { passphrase });
  t.equal(await codeOf(remove(PASSPHRASE)), 'PASSPHRASE_WRONG');
  t.equal((await remove(NEW)).in_force, false);
});

t.test('a forgotten passphrase under presence is replaced, and presence stays', async (t) => {
  const locked = await startedFrom(dory.doryHome);
  t.teardown(() => locked.remove());
  await approved(locked, 'keys protect', { protection: 'presence' });
  await locked.restart();
  t.hasStrict(await ask(locked, 'card recover', { words, passphrase: NEW }), {
    backup_id: null,
    protection: 'presence',
  });
  await locked.restart();
  await ask(locked, 'keys unlock', { passphrase: NEW });
  t.same(contentsOf(locked), contents);
});

t.test('a backup and the card are enough on a new machine', async (t) => {
  const { path, backup_id } = await ask(dory, 'backup create');
  const fresh = await startedFrom(null);
  t.teardown(() => fresh.remove());
  t.equal(await codeOf(ask(fresh, 'card check', { words })), 'RECOVERY_CARD_UNKNOWN');
  copyFileSync(path, fresh.path('carried over'));
  const input = `${NEW}\n${words}\n`;
  t.equal(
    (await fresh.ask('recovery restore --from "carried over" --passphrase-stdin', { input })).backup_id,
    backup_id,
  );
  t.same(contentsOf(fresh), contents);
  t.hasStrict(await ask(fresh, 'ledger verify'), { ok: true, epochs: 2, lost_in_restores: 0 });
  t.hasStrict(await ask(fresh, 'keys status'), { state: 'open', card: 'confirmed' });
});

t.test("another store's card and backup enrol nobody here", async (t) => {
  const other = await Hosted.onboarded(t);
  await imported(other, 'other', ['The deploy key is rotated on Fridays.']);
  const theirs = await newCard(other);
  const { path } = await ask(other, 'backup create');
  const recover = (home, from) => codeOf(ask(home, 'card recover', { words: theirs, from, passphrase: NEW }));

  const paths = pathsOf(dory);
  const [key, genuine] = [storeKey(paths), readFileSync(paths.cards)];
  const plant = (home, sealed = key) => writeCardFile(home, other.services.store.setting('recovery cards'), sealed);
  plant(paths);
  t.same([await recover(dory), await recover(dory, path)], ['RECOVERY_CARD_UNKNOWN', 'RECOVERY_CARD_UNKNOWN']);
  const keyless = await startedFrom(dory.doryHome, (home) => rmSync(home.key));
  t.teardown(() => keyless.remove());
  t.equal(await recover(keyless), 'RECOVERY_CARD_UNKNOWN', 'not with the right key sealed to it either');
  plant(pathsOf(keyless), Buffer.alloc(32));
  t.equal(await recover(keyless, path), 'RECOVERY_CARD_UNKNOWN');
  writeFileSync(pathsOf(keyless).cards, genuine);
  t.equal(await recover(keyless, path), 'RECOVERY_CARD_UNKNOWN', 'nor does it replace a store that is shut');

  await dory.restart();
  t.equal((await ask(dory, 'card check', { words })).backup_id, null);
  t.match(readFileSync(paths.cards, 'utf8'), (await ask(dory, 'recovery manifest')).cards[0].card_id);

  t.test("with this store's approval it is restored, under this store's approver and card", async (t) => {
    t.equal(
      await codeOf(ask(other, 'backup restore', { backup: (await ask(dory, 'backup create')).path })),
      'RECOVERY_CARD_NEEDED',
    );
    const { path: ours } = (await ask(dory, 'backup list')).backups[0];
    await other.ask(['backup', 'restore', ours, '--passphrase-stdin'], { input: `${PASSPHRASE}\n${words}\n` });
    t.same(contentsOf(other), contents);
    t.equal((await ask(other, 'ledger verify')).ok, true);
    t.equal((await ask(other, 'card check', { words: theirs })).backup_id, null);
    t.equal(await codeOf(ask(other, 'card check', { words })), 'RECOVERY_CARD_UNKNOWN');
  });
});

t.test('at a terminal the words are shown apart from the scrollback, and asked back', async (t) => {
  const { code, screen } = await atTerminal(dory, 'recovery reissue', [
    [/Passphrase to approve/, `${PASSPHRASE}\r`],
    [/written them down/, '\r'],
    [/Type the 12 words/, '\r'],
  ]);
  const [before, card, ...rest] = screen.split('\x1b[?1049');
  t.match([code, card, rest.at(-1)], [0, /^h.*12\. [a-z]+/s, /not confirmed yet/]);
  t.notMatch(before + rest.join(''), /12\. [a-z]+/);
  const pasted = card.slice(card.indexOf('Dory recovery card'), card.indexOf('Write the words')).trim();
  const confirmed = await atTerminal(dory, 'recovery confirm', [
    [/Type the 12 words/, `${pasted.replaceAll('\n', '\r')}\r`],
  ]);
  t.equal(confirmed.code, 0);
  t.equal((await ask(dory, 'recovery manifest')).card, 'confirmed');
});
