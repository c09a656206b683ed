import { spawn } from 'node:child_process';
import { once } from 'node:events';
import t from 'tap';
import { HANDLERS } from '../../src/handlers/index.ts';
import { Hosted, refusal } from '../support/in-process.js';
import { hostedOnMac } from '../support/mac.js';
import { DORY, PASSPHRASE } from '../support/scratch.js';
import { atTerminal } from '../support/terminal.js';

const TOKEN = 'plain-looking-token';

// The verbs that ask for a secret go on to use it on a network, so one that does not is made to ask.
const received = [];
const plain = HANDLERS['permissions set'];
HANDLERS['permissions set'] = {
  ...plain,
  propose: (services, call) => ({ ...plain.propose(services, call), secret: `the token of ${call.input.assistant}` }),
  run(services, call) {
    received.push(`${call.input.assistant} ${call.secret}`);
    return plain.run(services, call);
  },
};
t.beforeEach(() => received.splice(0));

const widen = (assistant) => `permissions set ${assistant} --sharing work,personal`;
const file = async (dory, assistant) =>
  (await refusal(dory.as('codex').ask('permissions set', { assistant, sharing: 'work,personal' }))).details.intent;

await t.test('with a passphrase', async (t) => {
  const dory = await Hosted.onboarded(t);

  await t.test('an intent says what it needs, and waits until it gets it', async (t) => {
    const intent = await file(dory, 'one');
    t.match(await dory.as('cli').ask('approve list', {}), { intents: [{ needs_secret: 'the token of one' }] });
    const without = await dory.dory(`approve ${intent} --passphrase-stdin`, { input: `${PASSPHRASE}\n` });
    t.match(without, { code: 1, error: { code: 'SECRET_REQUIRED', message: /the token of one/ } });
    const surplus = { intents: [intent], passphrase: PASSPHRASE, secrets: [TOKEN, TOKEN] };
    t.match(await refusal(dory.as('cli').ask('approver sign', surplus)), { code: 'CLI_USAGE' });
    t.equal(dory.services.intents.get(intent).state, 'pending');
  });

  await t.test('a pipe gives one a line, in order, and need not close', async (t) => {
    await file(dory, 'two');
    const child = spawn(process.execPath, [DORY, 'approve', '--all', '--passphrase-stdin'], { env: dory.env });
    child.stdin.write(`${PASSPHRASE}\r\n ${TOKEN}-1 \r\n${TOKEN}-2\r\n`);
    t.same(await once(child, 'exit'), [0, null]);
    t.same(received, [`one ${TOKEN}-1`, `two ${TOKEN}-2`]);
  });

  await t.test('a terminal asks without echo, and only once if the passphrase is mistyped', async (t) => {
    const { code, screen } = await atTerminal(dory, widen('three'), [
      [/Paste the token of three/, `${TOKEN}\r`],
      [/Passphrase to approve/, 'mistyped\r'],
      [/Passphrase to approve/, `${PASSPHRASE}\r`],
      [/Go ahead/, 'y\r'],
    ]);
    t.same([code, received], [0, [`three ${TOKEN}`]]);
    t.notMatch(screen, TOKEN);
  });

  await t.test('it is kept nowhere', async (t) => {
    t.same(dory.filesHolding(TOKEN), []);
    t.notMatch(JSON.stringify(dory.services.store.sql('SELECT * FROM intents').all()), TOKEN);
  });
});

await t.test('with Touch ID it is the first line, and neither a link nor a passphrase will do', async (t) => {
  const dory = await hostedOnMac(t);
  const intent = await file(dory, 'four');
  const linked = await refusal(dory.as('cli').ask('approver sign', { intents: [intent], link: true }));
  t.match(linked, { code: 'TERMINAL_REQUIRED', remediation: [{ argv: ['dory', 'approve', intent] }] });
  const scripted = await dory.dory(`approve ${intent} --passphrase-stdin`, { input: `${PASSPHRASE}\n${TOKEN}\n` });
  t.equal(scripted.error.code, 'APPROVER_MISMATCH');
  t.equal(dory.mac.prompts.length, 1, 'only the enrolment has prompted');
  const { stdout } = await dory.dory(`approve ${intent}`, { input: TOKEN });
  t.same(received, [`four ${TOKEN}`]);
  t.notMatch(stdout, TOKEN);
});
