import { generateKeyPairSync, sign } from 'node:crypto';
import { renameSync, symlinkSync } from 'node:fs';
import t from 'tap';
import { approvalMessage, redeem } from '../../src/consent/signature.ts';
import { Hosted, refusal } from '../support/in-process.js';
import { PASSPHRASE } from '../support/scratch.js';
import { atTerminal } from '../support/terminal.js';

const MINUTE = 60_000;
const dory = await Hosted.onboarded(t);
await dory.import(['My sister lives in Porto.'], '--domain personal');

const file = async (command) => (await dory.dory(command)).error.human_action.url.split('/').at(-1);
const sharingOf = async (name) =>
  (await dory.ask('permissions')).assistants.find(({ assistant }) => assistant === name);
t.afterEach(() => {
  dory.now += 20 * MINUTE;
});

t.test('a widening from a pipe changes nothing until the person approves it', async (t) => {
  const { code, stdout, error } = await dory.dory('permissions set codex --sharing work,personal');
  const intent = error.human_action.url.replace('dory://approve/', '');
  t.same([code, stdout, error.code, error.retryable], [4, '', 'HUMAN_ACTION_REQUIRED', false]);
  t.hasStrict(error.human_action, { expires_in: 600, next_step: ['dory', 'approve', 'wait', intent, '--json'] });
  t.hasStrict(error.remediation[0], { argv: ['dory', 'approve', intent], requires_human: true });
  t.equal(await file('permissions set codex --sharing work,personal'), intent, 'asking again rings the same bell');
  t.same((await sharingOf('codex')).sharing, ['work']);
  t.equal((await dory.dory(`approve wait ${intent} --for-ms 50`)).code, 4);
  t.equal((await dory.dory(`approve ${intent}`)).code, 4, 'approve itself needs the proof');

  await dory.restart();
  const waiting = dory.dory(error.human_action.next_step.slice(1));
  await dory.person(`approve ${intent}`);
  t.match(await waiting, { code: 0, json: { intent, state: 'done' } });
  t.same((await sharingOf('codex')).sharing, ['work', 'personal']);
});

t.test('narrowing needs no one, and warns while the command line hears more', async (t) => {
  t.match(await dory.ask('permissions set codex --sharing work'), { warnings: { length: 0 } });
  t.match(await dory.ask('permissions set codex --sharing nothing'), { warnings: [/cli still hears more than codex/] });
  t.equal((await dory.dory('permissions set cursor --sharing personal')).code, 4, 'a swap widens');
});

t.test('source connect prints the doorbell for its caller to poll', async (t) => {
  const { code, json, error } = await dory.dory('source connect --kind claude-code --json');
  t.equal(code, 4);
  t.hasStrict(json.human_action, {
    verification_url: error.human_action.url,
    poll: { argv: error.human_action.next_step, interval_ms: 2000, expires_in_ms: 600_000 },
  });
});

t.test('a declined, expired or invented intent ends the wait with exit 1', async (t) => {
  const [declined, expired] = [await file('remember one'), await file('remember two')];
  await dory.ask(`approve decline ${declined}`);
  dory.now += 10 * MINUTE - 1;
  t.match((await dory.ask('approve list')).intents, { length: 1, 0: { intent: expired } });
  dory.now += 1;
  for (const [intent, code] of [
    [declined, 'INTENT_DECLINED'],
    [expired, 'INTENT_EXPIRED'],
    ['int_x', 'INTENT_NOT_FOUND'],
  ]) {
    t.match(await dory.dory(`approve wait ${intent}`), { code: 1, error: { code } });
    t.equal(
      (await dory.raw({ verb: 'approver sign', input: { intents: [intent], passphrase: PASSPHRASE } })).error.code,
      code,
    );
  }
  const early = await file('remember three');
  dory.now -= 5 * MINUTE;
  t.equal((await dory.dory(`approve wait ${early}`)).error.code, 'INTENT_EXPIRED', 'a clock set back extends nothing');
});

t.test('--all takes one proof over the listed changes, and a wait never returns a reveal', async (t) => {
  await file('permissions set zed --topics health');
  const reveal = await file('recall sister --reveal');
  t.equal((await dory.dory('approve --passphrase-stdin', { input: PASSPHRASE })).code, 2, 'it will not guess which');
  const { approved } = await dory.person('approve --all');
  t.match(approved, [{ answer: { topics: ['health'] } }, { answer: { lines: [{ text: /Porto/ }] } }]);
  t.strictSame(await dory.ask(`approve wait ${reveal}`), {
    contract: 'dory-cli-intent/1',
    intent: reveal,
    state: 'done',
  });
});

t.test('at a terminal the person sees the change and types the passphrase unseen', async (t) => {
  const replies = [
    [/Passphrase/, 'a slip\r'],
    [/Passphrase/, `${PASSPHRASE}\r`],
    [/Go ahead/, 'y\r'],
  ];
  const { code, screen } = await atTerminal(
    dory,
    'permissions set windsurf --sharing personal --topics money',
    replies,
  );
  t.equal(code, 0);
  t.match(screen, /Let windsurf hear personal memory\.\n {2}Sensitive topics that it may hear: money\./);
  t.match(screen, /not the passphrase[\s\S]*windsurf now hears/);
  t.notMatch(screen, /a slip|horse/);

  t.match(await atTerminal(dory, 'remember "no thanks"', [[/Passphrase/, '\u0003']]), { code: 1, screen: /Declined/ });
  t.same((await dory.ask('approve list')).intents, []);
});

t.test('what the person is about to approve at their terminal is not listed for others', async (t) => {
  const request = { verb: 'remember', input: { text: 'A private matter.' }, caller: { attended: true } };
  const { intent } = (await dory.raw(request)).error.details;
  t.same((await dory.ask('approve list')).intents, []);
  t.not((await dory.raw(request)).error.details.intent, intent, 'and guessing its words does not find it');
  t.match((await dory.ask(`approve list ${intent}`)).intents, [{ summary: [/A private matter/] }]);
});

t.test('an agent with a pseudo-terminal and the raw socket', async (t) => {
  const widen = { verb: 'permissions set', input: { assistant: 'cli', sharing: ['work', 'personal'] } };
  const { store, intents, approver } = dory.services;

  await t.test('cannot widen by looking like the person', async (t) => {
    const guess = [/Passphrase/, 'yes\r'];
    const { code } = await atTerminal(dory, 'permissions set cli --sharing work,personal', [guess, guess, guess]);
    t.equal(code, 1);
    for (const extra of [{ approved: true }, { effect: 'read' }, { tty: true }, { signature: 'AAAA' }]) {
      t.equal((await dory.raw({ ...widen, ...extra })).error.code, 'HUMAN_ACTION_REQUIRED');
    }
    const recall = { verb: 'recall', input: { question: 'sister' } };
    t.equal(
      (await dory.raw({ ...recall, input: { ...recall.input, reveal: true } })).error.code,
      'HUMAN_ACTION_REQUIRED',
    );
    for (const caller of [{ assistant: 'person' }, { assistant: 'Person' }, { hearsAll: true }]) {
      t.equal((await dory.raw({ ...recall, caller })).error.code, 'CLI_USAGE');
    }
  });

  await t.test('cannot approve, or become the approver', async (t) => {
    const { intent } = (await dory.raw(widen)).error.details;
    const codeOf = async (verb, input) => (await dory.raw({ verb, input })).error.code;
    t.equal(await codeOf('approve', { intent }), 'DAEMON_OTHER_BUILD');
    t.equal(await codeOf('approver sign', { intents: [intent] }), 'CLI_USAGE');
    t.equal(await codeOf('approver sign', { intents: [intent], passphrase: 'x', signature: 'AAAA' }), 'CLI_USAGE');
    t.equal(await codeOf('approver enrol', { passphrase: 'my own passphrase', terminal: true }), 'PASSPHRASE_WRONG');

    const own = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey;
    const forged = sign('sha256', approvalMessage(store, [intents.get(intent)]), own);
    t.throws(() => redeem(store, intents, [intent], forged), { code: 'SIGNATURE_INVALID' });
  });

  await t.test('cannot replay a signature, or move it to another change', async (t) => {
    const harmless = await file('permissions set zed --topics legal');
    const wanted = (await dory.raw(widen)).error.details.intent;
    const signature = await approver.sign(approvalMessage(store, [intents.get(harmless)]), { passphrase: PASSPHRASE });
    t.throws(() => redeem(store, intents, [wanted], signature), { code: 'SIGNATURE_INVALID' });
    t.throws(() => redeem(store, intents, [harmless, wanted], signature), { code: 'SIGNATURE_INVALID' });

    const { change } = intents.get(harmless);
    const rewrite = store.sql('UPDATE intents SET change = ? WHERE id = ?');
    rewrite.run(intents.get(wanted).change, harmless);
    t.throws(() => redeem(store, intents, [harmless], signature), { code: 'SIGNATURE_INVALID' });
    rewrite.run(change, harmless);

    t.equal(redeem(store, intents, [harmless], signature).length, 1);
    t.throws(() => redeem(store, intents, [harmless], signature), { code: 'INTENT_SPENT' });
    await dory.restart();
    t.match((await dory.dory(`approve wait ${harmless}`)).error, { code: 'INTENT_FAILED', message: /INTERRUPTED/ });
  });

  await t.test('cannot alter what the person is approving', async (t) => {
    const approve = (intent) => dory.dory(`approve ${intent} --passphrase-stdin`, { input: PASSPHRASE });
    const imported = await file(`import ${dory.write('shown.jsonl', '{"text":"Harmless."}')} --domain work`);
    dory.write('shown.jsonl', '{"text":"My sister approves."}');
    t.match(await approve(imported), { code: 1, error: { code: 'INTENT_CHANGED' } });

    dory.write('shown/a.md', 'Harmless.');
    dory.write('private/a.md', 'About my sister.');
    const folder = await file('source add-root shown --domain work');
    renameSync(dory.path('shown'), dory.path('away'));
    symlinkSync(dory.path('private'), dory.path('shown'));
    t.match(await approve(folder), { code: 1, error: { code: 'INTENT_CHANGED' } });
    await dory.idle();
  });

  t.same(await dory.recalled('sister'), [], 'and after all that it hears no more than before');
});

t.test('an intent runs once, however many approvals race for it', async (t) => {
  const input = { intents: [await file('remember "Deploys are on Tuesdays." --domain work')], passphrase: PASSPHRASE };
  const replies = await Promise.all([1, 2].map(() => dory.raw({ verb: 'approver sign', input })));
  t.same(replies.map((reply) => reply.error?.code ?? 'done').sort(), ['INTENT_SPENT', 'done']);
  t.same(await dory.listed(), ['Deploys are on Tuesdays.']);
});

t.test('wrong passphrases back off, in parallel and across restarts', async (t) => {
  const intents = [await file('permissions set zed --topics all')];
  const attempt = (passphrase) => dory.as('cli').ask('approver sign', { intents, passphrase });
  const guesses = await Promise.all(['a', 'b', 'c', 'd', 'e'].map((guess) => refusal(attempt(guess))));
  t.same(guesses.map(({ code }) => code).sort(), [
    ...Array(2).fill('APPROVER_BACKOFF'),
    ...Array(3).fill('PASSPHRASE_WRONG'),
  ]);

  await dory.restart();
  const held = await dory.dory(`approve ${intents[0]} --passphrase-stdin`, { input: PASSPHRASE });
  t.hasStrict(held, { code: 5, error: { code: 'APPROVER_BACKOFF', retryable: true, retry_after_ms: 5000 } });
  dory.now += 5000;
  await refusal(attempt('f'));
  t.equal((await refusal(attempt(PASSPHRASE))).retry_after_ms, 10_000);
  dory.now += 10_000;
  t.equal((await attempt(PASSPHRASE)).approved.length, 1);
});

t.test('the list of waiting intents has a bound', async (t) => {
  const codes = [];
  for (let n = 0; n <= 50; n++)
    codes.push((await dory.raw({ verb: 'remember', input: { text: `note ${n}` } })).error.code);
  t.same(codes.slice(-2), ['HUMAN_ACTION_REQUIRED', 'RATE_LIMITED']);
});

t.test('unlisted intents keep out no other, and a change of key is approved by itself', async (t) => {
  const dory = await Hosted.onboarded(t);
  const [hiding, cli] = [dory.as('codex', { attended: true }), dory.as('cli')];
  const filed = async (client, verb, input = {}) => (await refusal(client.ask(verb, input))).details.intent;
  const hidden = [];
  for (let n = 0; n <= 50; n++) hidden.push(await filed(hiding, 'remember', { text: `Statement ${n}` }));
  t.equal(hidden.filter(Boolean).length, 51);
  const intents = [await filed(cli, 'keys rotate'), await filed(cli, 'remember', { text: 'We use pnpm.' })];
  t.match(await refusal(cli.ask('approver sign', { intents, passphrase: PASSPHRASE })), { message: /by itself/ });
  t.equal((await cli.ask('approve list', {})).intents.length, 2);
});
