// `dory shell` as the person uses it: in a pseudo-terminal, against a real daemon.
import { readFileSync } from 'node:fs';
import t from 'tap';
import { Hosted } from '../support/in-process.js';
import { PASSPHRASE, Scratch } from '../support/scratch.js';
import { atTerminal } from '../support/terminal.js';

const [ENTER, UP, TAB, CTRL_C, CTRL_D] = ['\r', '\u001b[A', '\t', '\u0003', '\u0004'];
const PASSPHRASE_ASKED = [/Passphrase to approve/, `${PASSPHRASE}${ENTER}`];
/** A prompt on a line of its own, and not the one that a typed line is drawn after. */
const PROMPT = /\n.*dory> \S*$/;
const MINUTE = 60_000;

const typed = (...lines) => lines.map((line) => [PROMPT, `${line}${ENTER}`]);
const passphrasesIn = (screen) => screen.match(/Passphrase to approve/g).length;
const inShell = (s, replies, options) =>
  atTerminal(s, 'shell', [PASSPHRASE_ASKED, ...replies, [PROMPT, CTRL_D]], options);

const dory = await Scratch.onboarded(t);
await dory.import(
  [{ conversation: 'c1', text: 'We moved the API to Fastify.' }, 'The banner is \u009b31m red and \u202ereversed.'],
  '--domain work',
);
await dory.import([{ conversation: 'diary', text: 'The cabin key is under the heron statue.' }], '--contained');
dory.write('shop/.git/HEAD', '');
const shop = { cwd: dory.path('shop') };

t.test('one passphrase reads everything, on the record under the person', async (t) => {
  const { atom_id } = (await dory.revealed()).find(({ text }) => /heron/.test(text));
  const reads = ['recall "cabin key"', 'dory brain list --text heron', `why ${atom_id}`, 'conversation show diary'];
  const { code, screen } = await inShell(dory, typed(...reads, 'recall banner', 'ledger list', 'suggestion list'));
  t.same([code, passphrasesIn(screen)], [0, 1]);
  const answers = screen.split('dory> ').slice(1);
  for (const [at, read] of reads.entries()) t.match(answers[at], /under the heron statue/, read);
  t.match(answers[4], /red and .reversed/);
  t.notMatch(screen, /[\u009b\u202e]|dory: /);

  const { screen: ledger } = await inShell(dory, typed('ledger list --json'));
  const entries = Object.values(JSON.parse(/^\{.*/m.exec(ledger)[0])).find(Array.isArray);
  const ours = entries.filter(({ route }) => route === 'shell');
  t.same([...new Set(ours.map(({ assistant }) => assistant))], ['person']);
  t.ok(['recall', 'brain list', 'why'].every((verb) => ours.some((entry) => entry.verb === verb)));
  t.same(await dory.recalled('cabin key'), [], 'others hear no more for it');
});

t.test("remember and task are the person's own words, and nothing in them is expanded", async (t) => {
  const words = "I don't set $HOME or `id` with *.sh; ever.";
  const { screen } = await inShell(dory, [
    ...typed(`remember "${words}" --domain work`, "remember it's Bob's --force flag --domain work", 'cd shop'),
    ...typed("task start 'Ship the new checkout'", 'task decide "Prices stay in cents"'),
    ...typed('task learn "Never mind" --assistant codex', 'task done --no-mine'),
  ]);
  t.equal(passphrasesIn(screen), 1);
  t.match((await dory.ask('brain list --text force')).atoms, [{ text: "it's Bob's --force flag", domain: 'work' }]);
  t.equal(screen.match(/every task change is your own/g).length, 2);
  t.match((await dory.ask('brain list --text "set ever"')).atoms, [{ text: words, role: 'person' }]);
  t.match(await dory.ask('task show', shop), {
    active: { text: 'Ship the new checkout', role: 'person' },
    decisions: [{ text: 'Prices stay in cents', role: 'person' }],
    lessons: { length: 0 },
  });
});

t.test('a paste runs no line of a quoted text, and none after an error', async (t) => {
  const { screen } = await inShell(
    dory,
    [
      ...typed('remember "Release checklist:\rtask done\rtag the build" --domain work'),
      ...typed('bump the version\rtask done', 'recall "unfinished'),
      [/quote> /, CTRL_C],
      [/dory> /, `remember “The heron statue is loose.” --domain personal${ENTER}`],
      ...typed('recall is the statue loose?'),
    ],
    shop,
  );
  t.match(await dory.listed(shop).then((texts) => texts.join('\n')), 'Release checklist:\ntask done\ntag the build');
  t.match((await dory.ask('task show', shop)).active, { text: 'Ship the new checkout' });
  t.match(
    screen,
    /rest of the paste was not run.*Withheld from all assistants: its domain.*\(withheld from all: sharing\) The heron statue is loose\.\n/s,
  );
});

t.test('a withheld task can be changed in the shell, and stays withheld', async (t) => {
  dory.write('lab/.git/HEAD', '');
  const lab = { cwd: dory.path('lab') };
  await dory.person('task start "Plan the osprey wedding" --domain personal', lab);
  const { screen } = await inShell(dory, typed('task hold "Waiting for the venue"'), lab);
  t.match(screen, /hold.*osprey wedding/is);
  t.notMatch(JSON.stringify(await dory.ask('task show', lab)), /osprey|venue/);
});

t.test('it narrows at once, asks for each widening and reveal, and installs nothing', async (t) => {
  const { screen } = await inShell(dory, [
    ...typed('permissions set codex --sharing nothing', 'permissions set cursor --sharing work,personal'),
    [/Passphrase to approve/, ENTER],
    ...typed('recovery reissue'),
    [/Passphrase to approve/, ENTER],
    ...typed('permissions set claude-code --sharing work,personal'),
    PASSPHRASE_ASKED,
    [/Go ahead\?|\n.*dory> \S*$/, (shown) => (/Go ahead/.test(shown) ? `y${ENTER}` : ENTER)],
    ...typed('daemon stop', 'setup codex', 'mcp serve', 'shell', 'backup create', 'update --from x'),
    // Ctrl-D is lost if it arrives between two prompts, so the last keys wait until the whole history was shown.
    // They go past its oldest line to an empty one, where Ctrl-C draws a new prompt.
    [PROMPT, UP.repeat(20)],
    [/permissions set codex/, CTRL_C],
  ]);
  t.same([passphrasesIn(screen), screen.match(/Declined/g).length], [4, 2]);
  t.equal(screen.match(/does not run inside this shell/g).length, 6);
  t.notMatch(screen, PASSPHRASE, 'the passphrase is not in the history');
  const { assistants } = await dory.ask('permissions');
  const sharing = (name) => assistants.find(({ assistant }) => assistant === name).sharing;
  t.same(['codex', 'cursor', 'claude-code'].map(sharing), [[], ['work'], ['work', 'personal']]);
  t.equal((await dory.ask('recovery manifest')).card, 'none');
});

t.test('help, completion, history, pasted lines and Ctrl-C', async (t) => {
  const { code, screen } = await atTerminal(dory, 'shell', [
    PASSPHRASE_ASKED,
    ...typed('help'),
    [PROMPT, 'reca'],
    [/reca/, TAB],
    [/ll /, `zebrawood${ENTER}`],
    [PROMPT, `${UP}${ENTER}`],
    [PROMPT, `remember "half a thought"${CTRL_C}events --follow${ENTER}`],
    [/verb done/, CTRL_C],
    [PROMPT, `recall Fastify${ENTER}exit${ENTER}`],
  ]);
  t.equal(code, 0);
  t.match(screen, /Search everything.*Tab lists every verb/s);
  t.equal(screen.match(/Shown to you in full/g).length, 3);
  t.match(screen, /moved the API to Fastify/);
  t.notMatch(JSON.stringify(await dory.revealed()), /half a thought/);
  t.same(dory.filesHolding('zebrawood', dory.home), [], 'the history is in no file');
});

t.test('Ctrl-C stops a command that waits, and the signal for a debugger opens none', async (t) => {
  const { error } = await dory.dory('permissions set gemini-cli --sharing work,personal');
  // The daemon does not know the pid of a shell, so a preloaded script writes it down.
  const preload = dory.write('pid.cjs', "require('fs').writeFileSync(__dirname + '/pid', String(process.pid));");
  const watched = { home: dory.home, env: { ...dory.env, NODE_OPTIONS: `--require ${preload} --inspect-port=0` } };
  const { screen } = await inShell(watched, [
    ...typed(`approve wait ${error.details.intent}`),
    [
      /wait int_\w+.*\n/s,
      () => {
        const pid = Number(readFileSync(dory.path('pid'), 'utf8'));
        process.kill(pid, 'SIGUSR1');
        setTimeout(() => process.kill(pid, 'SIGINT'), 500);
        return '';
      },
    ],
    ...typed('recall Fastify'),
  ]);
  t.match(screen, /Stopped waiting.*moved the API/s);
  t.notMatch(screen, /Debugger/);
});

t.test('a lapsed login is explained, and one approval carries on', async (t) => {
  const s = await Hosted.onboarded(t);
  await s.import(['The cabin key is under the heron statue.'], '--contained');
  const later = (keys) => () => {
    s.now += 31 * MINUTE;
    return keys;
  };
  const { code, screen } = await atTerminal(s, 'shell', [
    PASSPHRASE_ASKED,
    [PROMPT, later(`recall cabin${ENTER}`)],
    PASSPHRASE_ASKED,
    [PROMPT, later(`recall cabin${ENTER}`)],
    [/Passphrase to approve/, ENTER],
  ]);
  t.same([code, screen.match(/login has ended/g).length, screen.match(/heron/g).length], [1, 2, 1]);
});

t.test('a pipe exits 4, and a piped passphrase runs the lines below it', async (t) => {
  const { code, error } = await dory.dory('shell --json', { input: 'recall "cabin key"\n' });
  t.match({ code, ...error.details }, { code: 4, effect: 'reveal' });
  t.match(await dory.person(`approve ${error.details.intent}`), { approved: [{ answer: { login_seconds: 0 } }] });

  const script = (first, ...lines) => dory.dory('shell --passphrase-stdin', { input: [first, ...lines].join('\n') });
  t.match(await script('a wrong guess', 'recall cabin'), { stdout: /^$/, error: { code: 'PASSPHRASE_WRONG' } });
  const ran = await script(PASSPHRASE, '', 'recall "cabin key"', 'permissions set cli --sharing work,personal');
  t.match(ran, { code: 4, json: { lines: [{ text: /heron/ }] }, error: { code: 'HUMAN_ACTION_REQUIRED' } });
});
