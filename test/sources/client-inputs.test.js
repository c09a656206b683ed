import { appendFileSync, cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { ROOT, Scratch } from '../support/scratch.js';
import { AT, filesOf, jsonLines } from './client-records.js';

const INPUTS = join(ROOT, 'test/fixtures/inputs');
const KINDS = { claude: 'claude-code', codex: 'codex', cursor: 'cursor', gemini: 'gemini-cli' };

/** For each input, all that is the person's. */
const OWN_WORDS = {
  'claude-hook-notice': ['Fix the glaze tests.', 'Fix the glaze tests now.'],
  'claude-plan-as-prompt': ['Name the collection jars, please.'],
  'claude-plugin-sessions': [],
  'claude-queued-prompt': [
    'Tidy up the firing report.',
    'Also, the cone temperatures must always be shown in Celsius.',
  ],
  'claude-rejection-feedback': [
    'Check that the firing curve still passes.',
    'Never run the kiln simulator in CI, it takes forty minutes.',
  ],
  'claude-teammate-message': ['Have a teammate review the kiln controller.'],
  'codex-custom-prompt': ['Close both gaps.'],
  'codex-heartbeat': ['Watch the kiln log every five minutes.'],
  'codex-legacy-rollout': ['We moved the kiln logs to Parquet because CSV was too slow.'],
  'codex-my-request': ['Make the order button green.'],
  'cursor-timing-info': ['Use the small kiln for tests.', 'From now on use the gas kiln for tests.'],
  'cursor-turn-timestamp': ['We fire the stoneware on Mondays.', 'Porcelain goes on the top shelf.'],
  'gemini-referenced-files': ['Fix the spelling in @journal/monday.md'],
  'gemini-set-snapshot': ['The bisque firing stays at cone four.'],
};

t.test('files as the clients really write them', async (t) => {
  const dory = await Scratch.onboarded(t);
  dory.write('journal/monday.md', 'I am thinking of leaving the pottery and opening a bakery in Tromso.');
  await dory.person('source add-root journal');
  const ids = {};
  for (const name of Object.keys(OWN_WORDS)) {
    const [client] = name.split('-');
    cpSync(join(INPUTS, name), dory.path(name), { recursive: true });
    const store = client === 'cursor' ? ['--editor-store', dory.path(name, 'state.vscdb')] : [];
    await dory.person(['source', 'connect', '--kind', KINDS[client], '--path', dory.path(name, client), ...store]);
  }
  await dory.idle();
  const { sources } = await dory.ask('source status');
  for (const { path, source_id } of sources) ids[path?.split('/').at(-2)] = source_id;
  const all = await dory.revealed();
  const of = (name, wanted) => all.filter(({ origin, role }) => origin.source === ids[name] && role === wanted);
  const texts = (...given) => of(...given).map(({ text }) => text);
  const times = (...given) => of(...given).map(({ said_at }) => said_at.slice(0, 16));

  for (const [name, words] of Object.entries(OWN_WORDS)) t.same(texts(name, 'person').sort(), words.toSorted(), name);
  t.same(
    sources.flatMap(({ reasons }) => reasons),
    [],
  );
  t.same([texts('claude-plugin-sessions', 'assistant'), texts('claude-plugin-sessions', 'other')], [[], []]);
  t.match(texts('claude-plan-as-prompt', 'assistant').join('\n'), 'inventory in MongoDB');
  t.same(texts('codex-legacy-rollout', 'assistant'), ['I will update the loader to match.']);
  t.same(times('codex-legacy-rollout', 'person'), ['2025-08-22T16:56']);
  t.same(times('cursor-timing-info', 'person').sort(), ['2025-05-01T09:00', '2025-06-20T09:00']);
  t.same(times('cursor-turn-timestamp', 'person').sort(), ['2026-06-08T12:15', '2026-08-20T07:05']);
  t.same(texts('gemini-set-snapshot', 'assistant'), ['Noted, cone four.']);
  t.same(texts('gemini-referenced-files', 'assistant'), ['The spelling is fine.']);
  t.notMatch((await dory.listed()).join('\n'), /Tromso|The spelling is fine/);
});

t.test('a rollout that is compressed gives its turns once, before or after it was read', async (t) => {
  const dory = await Scratch.onboarded(t);
  cpSync(join(INPUTS, 'codex-my-request/codex'), dory.path('.codex'), { recursive: true });
  const folder = dory.path('.codex/sessions/2026/08/24');
  const plain = join(folder, readdirSync(folder)[0]);
  const said = async () => (await dory.idle()) && (await dory.revealed()).map(({ text }) => text).sort();
  await dory.person('source connect --kind codex');
  const turns = ['Make the order button green.', 'The button is green now.'];
  t.same(await said(), turns);
  cpSync(join(INPUTS, 'codex-my-request/rollout.jsonl.zst'), `${plain}.zst`);
  rmSync(plain);
  t.same(await said(), turns);
  t.match((await dory.ask('source status')).sources[0], { files: 2, reasons: { length: 0 } });

  cpSync(dory.path('.codex'), dory.path('packed'), { recursive: true });
  await dory.person('source connect --kind codex --path packed');
  t.same(await said(), [...turns, ...turns].sort());
});

t.test('a transcript in an unknown format is reported until a prompt is found in it', async (t) => {
  const dory = await Scratch.onboarded(t);
  const typed = 'The wheel needs a new belt.';
  const path = dory.write('.claude/projects/p/s.jsonl', jsonLines([{ kind: 'utterance', body: typed }]));
  const entry = { display: typed, sessionId: 's', project: '/gone/shop', timestamp: Date.parse(AT) };
  dory.write('.claude/history.jsonl', jsonLines([entry]));
  await dory.person('source connect --kind claude-code --domain work');
  const finding = async () => {
    await dory.idle();
    const { stdout } = await dory.dory('doctor --json');
    return /format that this Dory does not know.*?--reveal/s.test(stdout);
  };
  t.ok(await finding());
  t.same(await dory.listed(), [typed]);
  t.match(await dory.person('source status --reveal'), {
    sources: [{ problems: [{ file: path, cause: 'unknown_format', message: /Upgrade Dory/ }] }],
  });
  appendFileSync(path, filesOf('claude-code', { id: 's' }, [{ prompt: 'Order one.' }])[0][1]);
  t.notOk(await finding());
  t.same((await dory.ask('source status')).sources[0].skipped, {});
});
