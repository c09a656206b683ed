import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import t from 'tap';
import { eventually, PASSPHRASE, Scratch } from '../support/scratch.js';
import { atTerminal } from '../support/terminal.js';

const QUIET = 'onboard --non-interactive --no-service --no-model';
const [ENTER, DOWN, CTRL_C] = ['\r', '\u001b[B', '\u0003'];
const typed = `${PASSPHRASE}${ENTER}`;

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
  t.notOk(existsSync(s.doryHome), 'a wrong source changes nothing');
  await s.person(QUIET);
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
  await s.person(QUIET);
  const second = await enrolled;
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
  const choices = [
    [/Which assistants/, ENTER],
    [/Remember what you typed.*6 conversations/, ENTER],
    [/Skip or seal/, 'y'],
    [/Skip: /, `${DOWN}${DOWN} ${ENTER}`],
    [/Seal: /, `${DOWN} ${ENTER}`],
    [/in a folder\?/, ` ${ENTER}`],
    [/Which folder/, `~/docs${ENTER}`],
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

  const { code, screen } = await atTerminal(s, 'onboard --no-model', [
    ...choices,
    [/to approve/, typed],
    [/Try it/, `what do we use for the orders database?${ENTER}`],
  ]);
  t.equal(code, 0);
  t.match(screen, /Who can hear what.*claude-code.*work memory.*acme is sealed.*globex is skipped.*recalls.*Postgres/s);
  await s.idle();
  t.same(await s.recalled('invoice exporter'), []);
  t.match(await s.recalled('invoice exporter', { cwd: s.path('acme') }), ['Parquet']);
  t.notMatch(JSON.stringify(await s.revealed()), 'gRPC');

  const again = await atTerminal(s, 'onboard --no-model', [
    [/in a folder\?/, ENTER],
    [/Try it/, ENTER],
  ]);
  t.match(again, { code: 0, screen: /Dory is in Claude Code.*reads your Claude Code history.*recalls/s });
});

t.test('a skipped project is not read, from any of its folders, until the person says so', async (t) => {
  const s = newcomer(t);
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
