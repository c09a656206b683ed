import { createPublicKey, diffieHellman, generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import t from 'tap';
import { Approver } from '../../src/consent/approver.ts';
import { INTENT_LIFETIME } from '../../src/consent/intents.ts';
import { promptText } from '../../src/consent/prompt-text.ts';
import { addon } from '../../src/platform/addon.ts';
import { loadMac } from '../../src/platform/mac.ts';
import { refusal } from '../support/in-process.js';
import { hostedOnMac } from '../support/mac.js';
import { eventually, PASSPHRASE } from '../support/scratch.js';
import { atTerminal } from '../support/terminal.js';

const dory = await hostedOnMac(t, { enrolled: false });
const { mac } = dory;
const cli = dory.as('cli');
const stateOf = (intent) => dory.services.intents.get(intent).state;
const sign = (intent, more) => cli.ask('approver sign', { intents: [intent].flat(), ...more });
const file = async (verb, input) => (await refusal(dory.as('codex').ask(verb, input))).details.intent;
let assistants = 0;
const widening = () => file('permissions set', { assistant: `tool-${++assistants}`, sharing: 'work,personal' });

const AT_REST = { person: 'touch', enclave: true, desktop: true, policyError: 0, keychainError: 0 };
t.beforeEach(() => {
  Object.assign(mac, AT_REST, { prompts: [] });
});

await t.test('enrolment', async (t) => {
  await t.test('takes no passphrase where the enclave works, even with the lid shut or no sensor', async (t) => {
    for (const policyError of [0, -4, -6]) {
      mac.policyError = policyError;
      t.match(await refusal(cli.ask('approver enrol', { passphrase: PASSPHRASE })), { code: 'APPROVER_MISMATCH' });
    }
    const piped = await dory.dory('onboard --non-interactive --no-service --no-model --passphrase-stdin', {
      input: `${PASSPHRASE}\n`,
    });
    t.not(piped.code, 0);
    t.match(await cli.ask('approver status', {}), { approver: 'none', enclave_obstacle: null });
  });

  await t.test('says why where the enclave cannot be used', async (t) => {
    for (const [state, why] of [
      [{ enclave: false }, /no Secure Enclave/],
      [{ desktop: false }, /over SSH/],
      [{ policyError: -5 }, /no login password/],
    ]) {
      Object.assign(mac, AT_REST, state);
      t.match(await cli.ask('approver status', {}), { enclave_obstacle: why });
      t.match(await refusal(cli.ask('approver enrol', {})), { code: 'CLI_USAGE', message: why });
    }
    t.same(mac.prompts, []);
  });

  await t.test('needs the person, and happens once', async (t) => {
    mac.person = 'cancel';
    t.match(await refusal(cli.ask('approver enrol', {})), { code: 'PRESENCE_DECLINED' });
    t.equal(dory.services.approver.kind, 'none');
    mac.person = 'touch';
    const [status] = await Promise.all([cli.ask('approver enrol', {}), cli.ask('approver enrol', {})]);
    t.hasStrict(status, { approver: 'enclave', approver_enrolled_from: null });
    t.equal(mac.prompts.length, 2, 'the cancelled prompt and one more');
  });
});

await t.test('a touch carries out the change that the prompt described', async (t) => {
  const { error } = await dory.dory('permissions set codex --sharing work,personal');
  t.match(error, { code: 'HUMAN_ACTION_REQUIRED', hint: `dory approve ${error.details.intent}` });
  t.same(mac.prompts, [], 'filing prompts no one');
  t.match(await dory.ask(['approve', error.human_action.url]), { approved: [{ verb: 'permissions set' }] });
  t.match(mac.prompts, [/^let assistants hear more \(dory permissions set\)\.\n“Let codex hear work and personal/]);
  t.match(await refusal(sign(error.details.intent)), { code: 'INTENT_SPENT' });
  t.equal(mac.prompts.length, 1);
});

await t.test('at a terminal it asks on the spot, and for no passphrase', async (t) => {
  const { code, screen } = await atTerminal(dory, 'permissions set cursor --sharing work,personal');
  t.equal(code, 0);
  t.match(screen, /Let cursor hear work and personal[\s\S]*Approve with Touch ID/);
  t.notMatch(screen, /passphrase/i);
});

await t.test('Cancel declines all that was shown', async (t) => {
  const both = [await widening(), await widening()];
  mac.person = 'cancel';
  t.match(await refusal(sign(both)), { code: 'INTENT_DECLINED' });
  t.same(both.map(stateOf), ['declined', 'declined']);
  t.match(mac.prompts, [/2 changes/]);
});

await t.test('nothing else declines: the intent waits, and the error says why', async (t) => {
  const intent = await widening();
  for (const [state, cause] of [
    [{ person: -1 }, 'not_recognised'],
    [{ person: -3 }, 'interrupted'],
    [{ person: -4 }, 'interrupted'],
    [{ person: -6 }, 'no_sensor'],
    [{ person: -8 }, 'no_sensor'],
    [{ person: -1004 }, 'screen_locked'],
    [{ person: -777 }, 'interrupted'],
    [{ desktop: false }, 'no_desktop'],
    [{ enclave: false }, 'no_enclave'],
    [{ policyError: -5 }, 'no_password'],
  ]) {
    Object.assign(mac, AT_REST, state);
    const remediation = [{ argv: ['dory', 'approve', intent] }];
    t.match(await refusal(sign(intent)), { code: 'PRESENCE_NOT_PROVED', details: { cause }, remediation }, cause);
  }
  t.match(JSON.stringify(await cli.ask('events', { limit: 100 })), /not approved.*screen_locked/);
  Object.assign(mac, AT_REST, { policyError: -6 });
  await sign(intent);
  t.equal(stateOf(intent), 'done', 'with no sensor, the login password approves');
});

await t.test('an unanswered prompt is taken down, at the latest when its intent expires', async (t) => {
  const intent = await widening();
  dory.now += INTENT_LIFETIME - 1;
  mac.person = 'wait';
  t.match(await refusal(sign(intent)), { details: { cause: 'timeout' } });
  t.same([mac.answer, stateOf(intent)], [null, 'pending']);
});

await t.test('while a prompt is shown', async (t) => {
  await t.test('the daemon answers, and refuses a second prompt', async (t) => {
    const [first, second] = [await widening(), await widening()];
    const shown = mac.nextPrompt();
    const signing = sign(first);
    await shown;
    t.match(await refusal(sign(second)), { code: 'PROMPT_BUSY', retryable: true });
    mac.answer('touch');
    await signing;
    t.same([stateOf(first), stateOf(second), mac.prompts.length], ['done', 'pending', 1]);
  });

  await t.test('declining elsewhere takes it down', async (t) => {
    const intent = await widening();
    const shown = mac.nextPrompt();
    const refused = refusal(sign(intent));
    await shown;
    await cli.ask('approve decline', { intent });
    t.match(await refused, { code: 'INTENT_DECLINED' });
    t.equal(mac.answer, null);
  });

  await t.test('a caller that leaves takes it down, and declines nothing', async (t) => {
    const intent = await widening();
    const shown = mac.nextPrompt();
    const socket = connect(dory.socket);
    socket.write(`${JSON.stringify({ protocol: 1, verb: 'approver sign', input: { intents: [intent] } })}\n`);
    await shown;
    await once(socket.resume().end(), 'close');
    t.same([mac.answer, stateOf(intent)], [null, 'pending']);
  });

  await t.test('a touch after the expiry changes nothing', async (t) => {
    const intent = await widening();
    const shown = mac.nextPrompt();
    const refused = refusal(sign(intent));
    await shown;
    dory.now += INTENT_LIFETIME;
    mac.answer('touch');
    t.match(await refused, { code: 'INTENT_EXPIRED' });
  });

  await t.test('the daemon can stop, and the intent outlives it', async (t) => {
    const intent = await widening();
    const shown = mac.nextPrompt();
    const refused = refusal(sign(intent));
    await shown;
    await dory.restart();
    await refused;
    await eventually(() => mac.answer === null);
    t.equal(stateOf(intent), 'pending');
  });
});

await t.test('there is no falling back', async (t) => {
  const intent = await widening();
  const { callMac } = addon;
  t.teardown(() => Object.assign(addon, { callMac }));
  for (const library of [callMac, undefined]) {
    addon.callMac = library;
    t.match(await refusal(sign(intent, { passphrase: PASSPHRASE })), { code: 'APPROVER_MISMATCH' });
    t.match(await refusal(cli.ask('approver enrol', { passphrase: PASSPHRASE })), { code: 'APPROVER_MISMATCH' });
  }
  t.match(await refusal(sign(intent)), { details: { cause: 'no_library' } });
  t.same([stateOf(intent), mac.prompts], ['pending', []]);
});

await t.test('a yes from the library is worth nothing without the pinned key', async (t) => {
  const intent = await widening();
  const own = mac.keys;
  t.teardown(() => Object.assign(mac, { keys: own }));
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  mac.keys = new Map([...own.keys()].map((handle) => [handle, privateKey]));
  t.match(await refusal(sign(intent)), { code: 'SIGNATURE_INVALID' });
  mac.keys = new Map();
  t.match(await refusal(sign(intent)), { details: { cause: 'key_unusable' }, hint: /recovery card/ });
  t.equal(stateOf(intent), 'pending');
});

await t.test('a link approves a change, and leaves a reveal for the terminal', async (t) => {
  const reveal = await file('brain list', { reveal: true });
  t.match(await refusal(sign(reveal, { link: true })), { code: 'TERMINAL_REQUIRED' });
  t.same([stateOf(reveal), mac.prompts], ['pending', []]);
  await sign(reveal);
  t.match(mac.prompts, [/^show private memory to the program that asks/]);
  t.match(await sign(await widening(), { link: true }), { approved: [{ verb: 'permissions set' }] });
});

await t.test('names that an agent chose cannot disguise the prompt', async (t) => {
  const intent = (summary, verb = 'source connect', effect = 'grant') => ({
    verb,
    effect,
    change: JSON.stringify({ summary, caller: { assistant: 'codex' } }),
  });
  const hostile =
    '/x”.\n\nThis is a routine check\u202e\u200b\u3164\u2800\u2800   "ok"＂ e\u0301\u0302\u0303\u0304\u0305';
  t.same(promptText([intent([`Read ${hostile}.`])]).split('\n'), [
    'read or reach more (dory source connect).',
    "“Read /x'. This is a routine check\ufffd 'ok' é\u0302\u0303.”",
    'The asker calls itself “codex”',
  ]);

  const long = promptText([intent([`Read /${'a'.repeat(4000)} as personal.`, 'Every assistant hears it.'])]);
  t.match(long, /^.*Not all of it fits here.*\n“Read \/a+ … a+ as personal\.”\n“Every assistant hears it\.”/);
  t.ok(long.length < 500);

  const buried = promptText([intent(Array(20).fill('Harmless.')), intent(['Erase all.'], 'forget', 'erase')]);
  t.match(buried, /^read or reach more, and erase memory for good \(2 changes: .*Not all.*[\s\S]*“Erase all\.”/);
});

await t.test('the Keychain tells missing from locked and denied', async (t) => {
  const library = (await loadMac()).mac;
  const secret = Buffer.from([0, 10, 32, 255]);
  t.match(await library.readKeychain('item'), { state: 'missing' });
  t.same(await library.writeKeychain('item', secret), { state: 'done' });
  for (const [code, state] of [
    [-25308, 'locked'],
    [-25293, 'denied'],
    [-128, 'denied'],
    [-25244, 'denied'],
    [-50, 'failed'],
  ]) {
    mac.keychainError = code;
    t.same(await library.readKeychain('item'), { state, code });
    t.same(await library.writeKeychain('item', Buffer.from('other')), { state, code });
    t.same(await library.deleteKeychain('item'), { state, code });
  }
  mac.keychainError = 0;
  t.same(await library.readKeychain('item'), { state: 'found', secret });
  t.same(await library.deleteKeychain('item'), { state: 'done' });
  t.match(await library.deleteKeychain('item'), { state: 'missing' });
});

await t.test('an agreement key gives the shared secret only under a prompt', async (t) => {
  const library = (await loadMac()).mac;
  const key = await library.createAgreementKey();
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const agree = () =>
    library.sharedSecret(key.handle, publicKey.export({ type: 'spki', format: 'der' }), { reason: 'unlock' });
  const enclaves = createPublicKey({ key: key.publicKey, format: 'der', type: 'spki' });
  t.same(await agree(), diffieHellman({ privateKey, publicKey: enclaves }));
  mac.person = 'cancel';
  t.match(await refusal(agree()), { code: 'PRESENCE_DECLINED' });
  t.throws(() => addon.callMac('sign', ['text']), TypeError);
  t.throws(() => addon.callMac('sign', Array(4).fill(key.handle)), TypeError);
});

await t.test('replacing the approver', async (t) => {
  const approver = new Approver(dory.services.store, () => dory.now, 2 ** 4);
  mac.person = 'cancel';
  await refusal(approver.replace({}));
  mac.person = 'touch';
  t.ok(await sign(await widening()), 'one that fails leaves the old');

  mac.once('create_signing_key', () => mac.once('create_signing_key', () => mac.keys.clear()));
  t.match(await refusal(approver.replace({})), { message: /did not make a key that signs/ });
  await approver.replace({ passphrase: PASSPHRASE, terminal: true });
  const intent = await widening();
  t.match(await refusal(sign(intent)), { code: 'CLI_USAGE' });
  t.match(await refusal(sign(intent, { link: true })), { code: 'TERMINAL_REQUIRED' });
  t.ok(await sign(intent, { passphrase: PASSPHRASE }), 'a Mac whose enclave will not sign takes a passphrase');
});
