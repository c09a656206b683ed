import { once } from 'node:events';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import t from 'tap';
import { enrolCheaply } from '../support/enrolment.js';
import { eventually, PASSPHRASE, Scratch } from '../support/scratch.js';
import { withSystemd } from '../support/systemctl.js';
import { atTerminal } from '../support/terminal.js';

const QUIET = 'onboard --non-interactive --no-service --no-model';
const [ENTER, UP, DOWN, CTRL_C] = ['\r', '\u001b[A', '\u001b[B', '\u0003'];
const typed = `${PASSPHRASE}${ENTER}`;

const cardIn = (screen) => `${screen.match(/(?<=\d\. )[a-z]+/g).join(' ')}${ENTER}`;

async function confirmCard(s) {
  await s.ask('recovery confirm', { input: `${(await s.person('recovery reissue')).words.join(' ')}\n` });
}

/** A newcomer who has only sources, assistants and lanes left to choose. */
async function settled(t) {
  const s = newcomer(t);
  await enrolCheaply(s.env);
  await s.ask('daemon start');
  await confirmCard(s);
  return s;
}

function turn(s, project, content) {
  const [cwd, timestamp] = [s.path(project), '2026-03-02T09:30:00Z'];
  return `${JSON.stringify({ type: 'user', cwd, sessionId: project, uuid: content, timestamp, message: { content } })}\n`;
}

/** A home with Claude Code history in three repositories, the most used first. */
function newcomer(t) {
  const s = new Scratch();
  t.teardown(() => s.remove());
  const said = {
    shop: 'We decided to use Postgres for the orders database.',
    acme: 'The invoice exporter writes Parquet.',
    globex: 'The merger API speaks gRPC.',
  };
  for (const [at, [project, content]] of Object.entries(said).entries()) {
    s.write(`${project}/.git/HEAD`, '');
    for (let copy = at; copy < 3; copy++)
      s.write(`.claude/projects/${project}/${copy}.jsonl`, turn(s, project, content));
  }
  s.write('docs/deploys.md', 'Deploys go out on Tuesdays.\n');
  return s;
}

t.test('a piped passphrase enrols and approves the named sources, and nothing else', async (t) => {
  const s = newcomer(t);
  t.equal((await s.dory(`${QUIET} --source nowhere`)).code, 2);
  t.equal((await s.dory(`${QUIET} --lane-model llama`)).code, 2);
  t.notOk(existsSync(s.doryHome), 'a wrong flag changes nothing');
  const first = await s.dory(`${QUIET} --passphrase-stdin`, { input: `${PASSPHRASE}\n` });
  t.match(first, { code: 4, json: { owed: [{ step: 'recovery', argv: ['dory', 'recovery', 'reissue'] }] } });
  const { words } = await s.person('recovery reissue');
  t.match((await s.dory(QUIET)).json.owed, [{ argv: ['dory', 'recovery', 'confirm'] }], 'owed until it is confirmed');
  await s.ask('recovery confirm', { input: `${words.join(' ')}\n` });
  await s.dory('source add-root acme');

  const all = `${QUIET} --lane local --source claude-code --source docs --assistant claude-code`;
  t.match(await s.person(all), { complete: true, owed: { length: 0 } });
  await s.idle();
  t.match(await s.recalled('when do deploys go out?'), ['Tuesdays']);
  t.match(readFileSync(s.path('.claude/settings.json'), 'utf8'), 'SessionStart');
  const again = await s.dory(`${all} --resume --passphrase-stdin`, { input: `${PASSPHRASE}\n` });
  t.match(again, { code: 4, json: { owed: [{ why: /acme/ }] } }, "another caller's request stays owed");
});

t.test('without the person it owes each step, and --resume waits for them', async (t) => {
  const s = newcomer(t);
  const first = await s.dory(`${QUIET} --source docs`);
  t.match(first, { code: 4, json: { complete: false, owed: [{ step: 'approver', url: null }] } });

  const enrolled = s.dory(first.json.owed[0].next_step.slice(1));
  await s.dory(`${QUIET} --passphrase-stdin`, { input: `${PASSPHRASE}\n` });
  const second = await enrolled;
  await confirmCard(s);
  const [{ url, argv, next_step }] = second.json.owed;
  t.match(second, { code: 4, error: { human_action: { url: /^dory:\/\/approve\//, next_step } } });
  t.equal((await s.dory(`${QUIET} --source docs`)).json.owed[0].url, url, 'asking again files nothing new');
  t.match(await s.dory(`${QUIET} --resume --for-ms 0`), { code: 4, json: { owed: [{ url }] } });

  const resumed = s.dory(next_step.slice(1));
  await s.person(argv.slice(1));
  t.match(await resumed, { code: 0, json: { complete: true } });
  t.equal((await s.dory(`${QUIET} --source docs`)).code, 0);

  const [declined] = (await s.dory(`${QUIET} --source claude-code`)).json.owed;
  await s.ask(`approve decline ${declined.url}`);
  t.match(await s.dory(declined.next_step.slice(1)), { code: 1, error: { code: 'INTENT_DECLINED' } });

  const cursor = await s.dory(`${QUIET} --assistant cursor`);
  t.match(cursor, { code: 4, json: { owed: [{ step: 'paste_rules' }] } });
  t.equal((await s.dory(cursor.json.owed[0].next_step.slice(1))).code, 0, 'what Dory cannot see done is asked once');
});

t.test('the guide changes nothing before its one approval, and ends on a recall', async (t) => {
  const s = newcomer(t);
  withSystemd(s);
  const mail = 'From sam Mon Mar  2 09:30:00 2026\nFrom: sam@example.test\nSubject: Hives\n\nThe bees swarmed.\n';
  s.write('Downloads/old.mbox', mail);
  const choices = [
    [/Which assistants/, ENTER],
    [/Remember your conversations with Claude Code \(6\)/, ENTER],
    [/Skip or seal/, 'y'],
    [/Skip: /, `${DOWN}${DOWN} ${ENTER}`],
    [/Seal: /, `${DOWN} ${ENTER}`],
    [/in a folder\?/, `${UP} ${ENTER}`],
    [/Which folder/, `~/docs${ENTER}`],
    [/Import any/, ` ${ENTER}`],
  ];
  const stopped = await atTerminal(s, 'onboard --no-model', [
    [/New passphrase/, typed],
    [/passphrase again/, typed],
    ...choices,
    [/to approve/, `not the one${ENTER}`],
    [/That is not.*to approve/s, CTRL_C],
  ]);
  t.equal(stopped.code, 4);
  t.match(await s.ask('status'), { approver_enrolled_from: 'terminal', sources: 0, intents_pending: 0 });
  t.same([(await s.ask('project list')).projects, existsSync(s.path('.claude/settings.json'))], [[], false]);

  let card;
  const { code, screen } = await atTerminal(s, 'onboard --no-model', [
    ...choices,
    [/to approve/, typed],
    [/Your recovery card/, ENTER],
    [
      /written them down/,
      (screen) => {
        card = cardIn(screen);
        return ENTER;
      },
    ],
    [/words of your recovery card/, () => card],
    [/Try it/, `what do we use for the orders database?${ENTER}`],
  ]);
  t.equal(code, 0);
  t.match(screen, /Who can hear what.*claude-code.*work memory.*acme is sealed.*globex is skipped.*recalls.*Postgres/s);
  await s.idle();
  t.same(await s.recalled('invoice exporter'), []);
  t.match(await s.recalled('invoice exporter', { cwd: s.path('acme') }), ['Parquet']);
  const all = JSON.stringify(await s.revealed());
  t.same([/gRPC/.test(all), /bees swarmed/.test(all), await s.recalled('bees swarmed')], [false, true, []]);
  t.equal((await s.ask('recovery manifest')).card, 'confirmed');
  t.match(await s.ask('daemon install'), { state: 'installed', changed: false });

  const again = await atTerminal(s, 'onboard --no-model', [
    [/in a folder\?/, ENTER],
    [/Try it/, ENTER],
  ]);
  t.match(again, { code: 0, screen: /Dory is in Claude Code.*reads your conversations with Claude Code.*recalls/s });
});

t.test('a whole first run takes three passphrases, with a slip in the card and a suggestion accepted', async (t) => {
  const s = newcomer(t);
  const rule = 'put the migration in its own commit, dont mix it with the handler changes';
  s.write('.claude/projects/shop/rule.jsonl', turn(s, 'shop', rule));
  const cards = [];
  const writeDown = [
    /written them down/,
    (screen) => {
      cards.push(cardIn(screen));
      return ENTER;
    },
  ];
  const { code, screen } = await atTerminal(s, 'onboard --no-service --no-model', [
    [/New passphrase/, typed],
    [/passphrase again/, typed],
    [/Which assistants/, ENTER],
    [/Remember your conversations/, ENTER],
    [/Skip or seal/, ENTER],
    [/in a folder\?/, ` ${ENTER}`],
    [/to approve/, typed],
    [/Show it to me now/, ENTER],
    writeDown,
    [/words of your recovery card/, `${'zoo '.repeat(12)}${ENTER}`],
    [/Show it to me again/, `${DOWN}${ENTER}`],
    writeDown,
    [/words of your recovery card/, () => cards[0]],
    [/Try it/, ENTER],
    [/You said these/, ` ${ENTER}`],
  ]);
  t.equal(code, 0, 'a fourth would still be waited for');
  t.equal(cards[1], cards[0]);
  t.match(await s.ask('recovery manifest'), { card: 'confirmed', cards: { length: 1 } });
  t.notMatch(screen, /asked for by/, 'no approval steps out of the guide');
  const scrollback = screen.replace(/\[\?1049h.*?\[\?1049l/gs, '');
  t.notMatch(scrollback, new RegExp(`Dory recovery card|${cards[0].trim()}`));
  t.match(screen, /need not say again.*Where you left off.*shop, 2026-03-02.*claude --resume/s);
  const { sources } = await s.ask('source status');
  t.ok(
    sources.some(({ path }) => path === s.path('shop')),
    'the folder list opened on the most used project',
  );
});

t.test('on a locked store, the passphrase that unlocks it also approves', async (t) => {
  const s = await settled(t);
  await s.person('keys protect presence');
  await s.stop();
  const { code } = await atTerminal(s, 'onboard --no-service --no-model --source docs', [
    [/Passphrase to unlock/, typed],
    [/Which assistants/, ` ${ENTER}`],
    [/Remember your conversations/, 'n'],
    [/in a folder\?/, ENTER],
    [/Press Enter to approve/, ENTER],
    [/Try it/, ENTER],
  ]);
  t.same([code, (await s.ask('status')).sources], [0, 1]);
});

t.test('on a new machine, backup restore points to the recovery card', async (t) => {
  const old = await settled(t);
  await old.person('remember "Deploys go out on Tuesdays."');
  const { path } = await old.ask('backup create');
  const s = newcomer(t);
  const pointed = { code: 1, error: { remediation: [{ argv: ['dory', 'recovery', 'restore', '--from', path] }] } };
  t.match(await s.dory(['backup', 'restore', path]), pointed);
  const { screen } = await atTerminal(s, ['backup', 'restore', path]);
  t.match(screen, `Run: dory recovery restore --from ${path}`);
  t.notOk(existsSync(s.doryHome), 'nothing is made meanwhile');
  await s.ask('daemon start');
  t.match(await s.dory(['backup', 'restore', path]), pointed, 'also where doryd has made an empty store');
});

t.test('the guide ends by offering likely rules, and one approval accepts them', async (t) => {
  const s = await settled(t);
  withSystemd(s);
  s.write(
    '.claude/projects/shop/rule.jsonl',
    turn(s, 'shop', 'put the migration in its own commit, dont mix it with the handler changes'),
  );
  await s.person('source connect --kind claude-code --domain work');
  await s.person('model skip');
  await s.idle();
  const [{ id }] = (await s.ask('suggestion list --all')).suggestions;
  const { code } = await atTerminal(s, 'onboard --no-model', [
    [/Which assistants/, ` ${ENTER}`],
    [/in a folder\?/, ENTER],
    [/Try it/, ENTER],
    [/You said these/, ` ${ENTER}`],
    [/to approve/, typed],
  ]);
  t.equal(code, 0);
  const { suggestions } = await s.ask('suggestion list --all --state standing');
  t.equal(suggestions.find((each) => each.id === id)?.review, 'accepted');
});

t.test('a skipped project is not read, from any of its folders, until the person says so', async (t) => {
  const s = await settled(t);
  await s.person(`${QUIET} --source claude-code`);
  await s.idle();
  await s.person('source connect --kind claude-code --skip globex');
  t.same(await s.recalled('merger API', { cwd: s.path('globex') }), [], 'what was read before is no longer said');

  s.write('branch/.git', `gitdir: ${s.path('globex/.git/worktrees/branch')}\n`);
  const later = [turn(s, 'globex/api', 'The codename is Osprey.'), turn(s, 'branch', 'The buyer is Kestrel.')];
  appendFileSync(s.path('.claude/projects/globex/2.jsonl'), later.join('') + turn(s, 'shop', 'Carts expire daily.'));
  await s.person('source connect --kind claude-code');
  await eventually(async () => (await s.recalled('carts expire')).length > 0);
  t.notMatch(JSON.stringify(await s.revealed()), /Osprey|Kestrel/);

  t.equal((await s.dory('source connect --kind claude-code --skip-none')).code, 4);
  await s.person('source connect --kind claude-code --skip-none');
  await s.idle();
  t.match((await s.listed()).join(' '), /gRPC.*Osprey.*Kestrel/);
});

t.test('a lane and its budget are owed like a source, and a machine without a service manager goes on', async (t) => {
  const s = await settled(t);
  const models = createServer((_request, response) => response.end('{"data":[{"id":"small"}]}'));
  await once(models.listen(0, '127.0.0.1').unref(), 'listening');
  const lane = `${QUIET} --lane ollama --lane-url http://127.0.0.1:${models.address().port}/v1`;
  const { code, json } = await s.dory(`${lane} --budget-tokens 5000`);
  t.match([code, json.owed], [4, [{ step: 'lane', url: /^dory:/ }]]);
  await s.person(json.owed[0].argv.slice(1));
  t.match(await s.ask(json.owed[0].next_step.slice(1)), { complete: true });
  t.match((await s.ask(`${lane} --budget-tokens 4000`)).steps.map(({ detail }) => detail).join(), /small.*4000 tokens/);
  t.match(await s.dory(`${QUIET} --budget-tokens 9000`), { code: 4, json: { owed: [{ step: 'lane' }] } });

  if (process.platform !== 'linux') return;
  const { steps } = await s.ask('onboard --non-interactive --no-model');
  t.match(
    steps.find(({ step }) => step === 'service'),
    { state: 'unavailable', detail: /No systemd/ },
  );
});
