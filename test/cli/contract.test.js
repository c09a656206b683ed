import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { z } from 'zod';
import { ROOT, Scratch } from '../support/scratch.js';
import { atTerminal } from '../support/terminal.js';

const dory = await Scratch.onboarded(t);
await dory.import(
  [
    { id: 'm1', conversation: 'c1', at: '2026-03-02T09:30:00Z', speaker: 'Ana', text: 'We moved the API to Fastify.' },
    { text: 'The banner is \u001b[2J\u001b]0;owned\u0007 red \u009b31m and \u202ereversed\nover two lines.' },
  ],
  '--domain work',
);

t.test('a pipe gets the recall envelope', async (t) => {
  const { code, json, stderr } = await dory.dory('recall "what is the API on?"');
  t.same([code, stderr], [0, '']);
  t.match(json, { contract: 'dory-cli-json/2', disclosure_ref: /^dis_/ });
  t.match(json.lines, [{ handle: /^#[a-z0-9]{6}$/, atom_id: /^atm_/, origin: { source: /^src_/ } }]);
  t.hasStrict(json.lines[0], {
    text: 'We moved the API to Fastify.',
    kind: 'decision',
    status: 'current',
    domain: 'work',
    role: 'person',
    speaker: 'Ana',
    said_at: '2026-03-02T09:30:00Z',
    origin: { conversation: 'c1', ref: 'm1' },
  });
  const published = JSON.parse(readFileSync(join(ROOT, 'docs/schemas/dory-cli-json.v2.json')));
  t.ok(z.fromJSONSchema(published).safeParse(json).success, 'it fits the published schema');
});

t.test('a terminal gets a table that ends by naming the reach; flags override either default', async (t) => {
  const { screen } = await atTerminal(dory, 'recall Fastify');
  t.match(screen, /^ATOM +SAID +BY +TEXT\natm_\w+ +2026-03-02 +Ana +We moved the API to Fastify\.\n/);
  t.match(screen, /\ncli hears work memory, without sensitive topics\. --reveal shows you all\.\n$/);
  t.equal(JSON.parse((await atTerminal(dory, 'recall Fastify --json')).screen).lines.length, 1);
  t.match((await dory.dory('--human recall Fastify')).stdout, /^ATOM /);
});

t.test('memory text cannot drive a terminal', async (t) => {
  for (const form of ['--human', '--json']) {
    const { stdout } = await dory.dory(`recall banner ${form}`);
    t.match(stdout, /reversed.{1,2}over two lines/);
    t.same(
      [...stdout].filter((character) => '\u001b\u0007\u009b\u202e'.includes(character)),
      [],
    );
  }
  t.match(
    (await dory.recalled('banner'))[0],
    'red  and \u202ereversed\n',
    'JSON parses to the stored text, without escapes',
  );
});

t.test('--fields keeps dotted paths, through arrays, and the contract', async (t) => {
  t.strictSame(await dory.ask('recall Fastify --fields lines.text,lines.origin.ref,nothing.here'), {
    contract: 'dory-cli-json/2',
    lines: [{ text: 'We moved the API to Fastify.', origin: { ref: 'm1' } }],
  });
});

t.test('quotes, slashes and search operators in a question are words', async (t) => {
  for (const question of [
    '"Fastify',
    "what's Fastify/API?",
    'NEAR(Fastify AND) OR *',
    'api:Fastify^',
    '-Fastify',
    '--why Fastify',
  ]) {
    t.same(await dory.recalled(question), ['We moved the API to Fastify.'], question);
  }
  t.same(await dory.recalled('"\'*()'), []);
});

t.test('a wrong command line exits 2 with one dory-error/2 on stderr', async (t) => {
  const mistakes = {
    frobnicate: /no such verb/,
    source: /source connect, .*source add-root/,
    recall: /<question> is missing/,
    'recall two words': /in quotes/,
    'recall x --effrot low': /Did you mean --effort/,
    'recall x --effort extreme': /--effort takes one of low, medium, high/,
    'recall x --limit 101': /from 1 to 100/,
    'recall x --limit 1.5': /whole number/,
    'recall x --now yesterday': /ISO date/,
    [`recall ${'x'.repeat(4001)}`]: /at most 4000 characters/,
    'rule add': /exactly one of --atom, --name, --domain/,
    'rule add --name a --domain health': /exactly one/,
    'permissions set person --sharing work': /assistant's name/,
    'permissions set cli --topics gossip': /some of health/,
    'brain list --cursor abc': /next_cursor/,
    'completions bash --json': /no JSON answer/,
    'mcp serve --json': /no JSON answer/,
    'help error NO_SUCH_CODE': /no such error code/,
  };
  for (const [command, message] of Object.entries(mistakes)) {
    const { code, stdout, error } = await dory.dory(command);
    t.match({ code, stdout, ...error }, { code: 'CLI_USAGE', class: 'usage', stdout: /^$/, message, retryable: false });
    t.equal(code, 2, command.slice(0, 40));
  }
  t.match(
    (await dory.dory('recall --human')).stderr,
    /^dory: <question> is missing\. \[CLI_USAGE\]\nRun: dory help recall/,
  );
});

t.test('brain list pages with opaque cursors', async (t) => {
  const first = await dory.ask('brain list --limit 1');
  const second = await dory.ask(`brain list --limit 1 --cursor ${first.next_cursor}`);
  t.match([first.atoms, second.atoms], [[{ text: /banner/ }], [{ text: /Fastify/ }]]);
  t.equal(second.next_cursor, null);
  t.notOk('handle' in first.atoms[0]);
  t.not((await dory.ask('brain list --limit 1')).next_cursor, first.next_cursor);
  t.match((await dory.ask('brain list --text "fastify api"')).atoms, { length: 1, 0: { text: /Fastify/ } });
  t.same((await dory.ask(`brain list --id ${second.atoms[0].atom_id}`)).atoms, second.atoms);
});

t.test('help works with no daemon and no home', async (t) => {
  const offline = { env: { DORY_HOME: `/${'nowhere/'.repeat(20)}` } };
  const { verbs, exit_codes } = await dory.ask('help --json', offline);
  t.strictSame(exit_codes, {
    ok: 0,
    refused: 1,
    usage: 2,
    daemon_unreachable: 3,
    human_turn_required: 4,
    transient: 5,
  });
  t.same(
    verbs.filter((verb) => verb.answers_json && !existsSync(join(ROOT, verb.output_schema))),
    [],
  );
  t.match(verbs.find(({ name }) => name === 'brain list').flags, [{ name: '--text' }, { name: '--id' }]);
  t.match(await dory.ask('help error daemon_unreachable', offline), { exit_code: 3, explanation: /not_running/ });
  t.match((await dory.dory('recall --help', offline)).stdout, /^dory recall <question>/);

  const manual = (await dory.dory('help --agent', offline)).stdout;
  const named = [...manual.matchAll(/`dory ([a-z][^`]*)`/g)].map(([, command]) => command);
  t.same(
    named.filter((command) => !verbs.some(({ name }) => `${command} `.startsWith(`${name} `))),
    [],
  );
  t.same(
    verbs.filter(({ name }) => !named.some((command) => command.startsWith(name))),
    [],
  );
});

t.test("each verb's effect, and who may run it, changes only on purpose", async (t) => {
  const pinned = {};
  for (const { name, effect, agent_may_run } of (await dory.ask('help --json')).verbs) {
    const key = `${agent_may_run ? 'agent' : 'person'} ${effect}`;
    pinned[key] = [...(pinned[key] ?? []), name].sort();
  }
  t.strictSame(pinned, JSON.parse(readFileSync(join(ROOT, 'test/fixtures/verb-effects.json'))));
});

t.test('bash completes verbs, flags and their values', async (t) => {
  const script = (await dory.dory('completions bash')).stdout;
  const offers = (...words) =>
    execFileSync('bash', [
      '-c',
      `${script}\nCOMP_WORDS=(dory "$@"); COMP_CWORD=$#; _dory; echo "\${COMPREPLY[*]}"`,
      '-',
      ...words,
    ])
      .toString()
      .trim();
  t.equal(offers('reca'), 'recall');
  t.equal(offers('source', 'ad'), 'add-root');
  t.equal(offers('recall', 'x', '--ef'), '--effort');
  t.equal(offers('recall', 'x', '--effort', ''), 'low medium high');
  t.equal(offers('approve', 'w'), 'wait');
});

t.test('the layering check refuses an import that runs upwards, round or past say()', async (t) => {
  dory.write('tree/cli/a.ts', "import '../src/store/b.ts';");
  dory.write('tree/mcp/c.ts', "const text = 'x' as Said;");
  dory.write('tree/src/store/b.ts', "import '../gate/d.ts';");
  dory.write('tree/src/gate/d.ts', "import '../store/b.ts';");
  const { status, stdout } = spawnSync(process.execPath, [join(ROOT, 'scripts/check-imports.js'), dory.path('tree')]);
  t.equal(status, 1);
  for (const fault of [/runs in a caller's process/, /which is above it/, /circle/, /makes said text/])
    t.match(String(stdout), fault);
});

t.test(
  'it counts type imports, and refuses SQL in a handler or a write to the atoms from outside memory',
  async (t) => {
    dory.write('owners/src/gate/a.ts', "import type { B } from './b.ts';");
    dory.write('owners/src/gate/b.ts', "import type { A } from './a.ts';");
    dory.write('owners/src/handlers/c.ts', "store.sql<number>('SELECT 1');");
    dory.write('owners/src/ingest/d.ts', "tx.sql('UPDATE OR IGNORE atoms SET retired = 1');");
    dory.write('owners/src/custody/e.ts', "rowsOfBoth('erasures', 'forgotten');");
    dory.write('owners/src/memory/f.ts', "tx.sql('DELETE FROM atoms');");
    const { status, stdout } = spawnSync(process.execPath, [
      join(ROOT, 'scripts/check-imports.js'),
      dory.path('owners'),
    ]);
    t.equal(status, 1);
    t.same(String(stdout).trim().split('\n').sort(), [
      'circle: src/gate/a.ts -> src/gate/b.ts -> src/gate/a.ts',
      'src/custody/e.ts writes the table forgotten, which only src/memory may',
      'src/handlers/c.ts holds SQL',
      'src/ingest/d.ts writes the table atoms, which only src/memory may',
    ]);
  },
);
