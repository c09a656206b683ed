import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { tell, toldSource } from '../../src/ingest/telling.ts';
import { Hosted, refusal } from '../support/in-process.js';
import { eventually } from '../support/scratch.js';

const NAMES = 'AGENTS SOUL USER MEMORY LESSONS state/HOLD state/ACTIVE state/DECISIONS memory/recent-work'
  .split(' ')
  .map((name) => `${name}.md`);

const s = await Hosted.onboarded(t);
const read = (folder, name) => readFileSync(join(folder, name), 'latin1');
const everything = (folder) => NAMES.map((name) => read(folder, name)).join('\n');
const status = async () => (await s.as('cli').ask('projection status', {})).projections;

function workspace(name, files) {
  mkdirSync(s.path(name), { recursive: true });
  for (const [file, content] of Object.entries(files)) s.write(join(name, file), content);
  return s.path(name);
}

await s.import(
  ['My name is Ines Barros.', 'I prefer Biome for linting.', 'I prefer Caddy as a web server.'],
  '--domain work',
);
await s.import(['I prefer Odalys as my dance partner.'], '--domain personal');

const OWN = {
  'SOUL.md': Buffer.from('# Soul\r\n\r\nBe brief, caf\xe9 style.\r\n', 'latin1'),
  'USER.md': 'No final newline',
  'MEMORY.md': `${'A line that the person wrote.\n'.repeat(260)}`,
};
const shop = workspace('shop', OWN);
const codex = s.as('codex', { folder: shop });
const change = (verb, input = {}) => {
  s.now++;
  return codex.ask(verb, input);
};

t.test("it needs the person, writes the whole layout on record, and keeps the person's text", async (t) => {
  execFileSync('git', ['init', '-q'], { cwd: shop, env: s.env });
  for (let at = 0; at < 20; at++) {
    const text = `Our widget${at} service is written in Go.`;
    const { added } = s.services.store.write((tx) =>
      tell(tx, s.services, { text, place: shop, domain: 'work', source: toldSource(s.services, 'remembered') }),
    );
    await s.services.labelling.labelNow(added);
  }
  await change('task start', { text: 'Rename the cart module.' });
  await change('task done');
  await change('task start', { text: 'Move the checkout to the new payments API.' });
  await change('task hold', { text: 'the launch script', reason: 'not reviewed' });
  await change('task decide', { text: 'Refunds stay on the old gateway.' });
  await change('task learn', { text: 'The sandbox rejects tiny amounts.' });

  t.equal((await s.dory('projection add workspace', { cwd: shop })).code, 4);
  t.match(await s.person('projection add workspace', { cwd: shop }), { for: 'openclaw', state: 'current', path: shop });
  const expected = [
    /Status: 1 on hold, 1 active task/,
    /Biome/,
    /Ines/,
    /widget/,
    /tiny/,
    /launch script/,
    /checkout/,
    /Refunds/,
    /finished by codex.*\n.*cart/,
  ];
  for (const [at, name] of NAMES.entries()) t.match(read(shop, name), expected[at], name);
  t.notMatch(everything(shop), 'Odalys');
  for (const [name, own] of Object.entries(OWN)) t.ok(read(shop, name).startsWith(own.toString('latin1')), name);
  t.notMatch(read(shop, 'SOUL.md'), /[^\r]\n/, 'line ends are kept');
  t.ok(statSync(join(shop, 'MEMORY.md')).size < 10_000);
  t.equal(statSync(join(shop, 'LESSONS.md')).mode & 0o777, 0o600);
  t.equal(
    execFileSync('git', ['status', '--porcelain'], { cwd: shop, env: s.env, encoding: 'utf8' }),
    '?? MEMORY.md\n?? SOUL.md\n?? USER.md\n',
  );

  await status();
  const { entries } = await s.as('cli').ask('ledger list', { for: 'openclaw', limit: 100 });
  t.match(entries, { length: NAMES.length, 0: { route: 'projection' } });
  t.equal(
    (await refusal(codex.ask('projection add', { client: 'workspace', assistant: 'codex' }))).code,
    'OPERATION_REFUSED',
  );
  t.match(
    (await s.dory('projection preview workspace --human', { cwd: shop })).stdout,
    /state\/ACTIVE.md\nActive task:\n.*checkout/,
  );
});

t.test('a rule, a relabelling and a finished task are in the files at once', async (t) => {
  await codex.ask('rule add', { name: 'Caddy' });
  t.notMatch(everything(shop), 'Caddy');
  await change('task done');
  t.notMatch(read(shop, 'state/ACTIVE.md'), 'checkout');
  t.match(read(shop, 'memory/recent-work.md'), 'checkout');

  const { store, memory, labelling, progress } = s.services;
  await s.import(['I prefer to take my insulin for diabetes before the standup.'], '--domain work');
  store.sql("UPDATE atoms SET labels = 0, labeller = 'older' WHERE n = (SELECT max(n) FROM atoms)").run();
  store.write((tx) => memory.atoms.refresh(tx, memory.atoms.columns.end - 1));
  await status();
  t.match(read(shop, 'SOUL.md'), 'insulin', 'as an older labeller left it');
  store.setSetting('labeller', 'older');
  labelling.review();
  await progress.until(() => labelling.idle);
  await new Promise(setImmediate);
  t.notMatch(read(shop, 'SOUL.md'), 'insulin');
});

t.test(
  "what is typed into Dory's block is moved out of it, and a damaged block still gives up its lines",
  async (t) => {
    const soul = read(shop, 'SOUL.md')
      .replace('<!-- dory:projection -->\r\n', '')
      .replace('How they like to work:', 'How they like to work:\r\nTyped inside.')
      .replace('for linting."', 'for all linting." My remark.');
    s.write('shop/SOUL.md', Buffer.from(`${soul}Typed below.\r\n`, 'latin1'));
    await codex.ask('rule add', { name: 'Biome' });
    t.notMatch(read(shop, 'SOUL.md'), 'Biome');
    t.match(
      read(shop, 'SOUL.md'),
      /caf\xe9 style.*<!-- \/dory:projection -->\s+Typed inside\.\s+My remark\.\s+Typed below/s,
    );
    t.equal(read(shop, 'SOUL.md').match(/Dory rewrites/g).length, 1);
  },
);

t.test('removal gives the folder back as it was, with what the person has added since', async (t) => {
  appendFileSync(join(shop, 'LESSONS.md'), 'Mine.\n');
  await codex.ask('projection remove', { client: 'workspace' });
  t.same(readdirSync(shop).sort(), ['.git', 'LESSONS.md', 'MEMORY.md', 'SOUL.md', 'USER.md']);
  t.same(
    [read(shop, 'LESSONS.md'), read(shop, 'USER.md'), read(shop, 'MEMORY.md')],
    ['Mine.\n', OWN['USER.md'], OWN['MEMORY.md']],
  );
  t.notMatch(read(shop, '.git/info/exclude'), 'Dory');
});

t.test('it follows no link, adds nothing to a full MEMORY.md, and shares AGENTS.md with the rules', async (t) => {
  const full = 'Already long.\n'.repeat(800);
  const folder = workspace('.openclaw/workspace', { 'MEMORY.md': full, 'AGENTS.md': '# Rules\n' });
  symlinkSync(s.write('elsewhere.md', 'Mine.\n'), join(folder, 'USER.md'));
  symlinkSync(workspace('outside', {}), join(folder, 'state'));
  const { files } = await s.person('projection add openclaw');
  t.same(
    files.filter(({ state }) => state === 'foreign').map(({ name }) => name),
    NAMES.filter((name) => /USER|state/.test(name)),
  );
  t.same([read(folder, 'USER.md'), read(folder, 'MEMORY.md'), readdirSync(s.path('outside'))], ['Mine.\n', full, []]);

  await s.ask('setup openclaw');
  t.match(read(s.home, '.openclaw/skills/dory/SKILL.md'), /task hold .* --assistant openclaw.*state\/HOLD\.md/s);
  await s.as('cli').ask('projection remove', { client: 'openclaw' });
  t.match(read(folder, 'AGENTS.md'), /^# Rules\n\n<!-- dory:start -->.*<!-- dory:end -->\n$/s);
});

const KEPT = {
  'SOUL.md': '# Soul\n\nSpeak plainly about the build.\n',
  'state/ACTIVE.md':
    '# Active\n\n> Their own wording goes here.\n\n## Now\n**User said:** "Cut the intro video to 37 seconds"\n**Interpretation:** shorten scene two\n**Status:**\n- [ ] Trim\n',
  'state/HOLD.md':
    '# Holds\n\n> Check these first.\n\n## Format\n```\n[date | session] what, and why\n```\n\n## Now\n[2026-02-05 09:30 | main] Launch post — not proofread\n- ~~Old banner — replaced~~\n- Pricing page: numbers are not final\n\n*Updated: 2026-02-06*\n',
  'state/DECISIONS.md': '| Date | Decision |\n|---|---|\n| 2026-02-03 | Videos are rendered at 1080p |\n',
  'LESSONS.md': '# Lessons\n\n1. Render a draft before the full export.\n\n[none]\n',
  'memory/2026-02-04.md': 'Rendered the first cut of the video.\n',
};

t.test("an existing workspace is read with its task, holds, decisions and lessons, as its agent's words", async (t) => {
  s.now = Date.now();
  const crlf = Object.fromEntries(
    Object.entries(KEPT).map(([name, text]) => [name, `\ufeff${text.replaceAll('\n', '\r\n')}`]),
  );
  const blank = {
    'state/ACTIVE.md': '**User said:** [none yet]\n\n**Status:**\n- [ ] Waiting\n',
    'state/HOLD.md': '_None._\n',
  };
  workspace('spaces/empty', blank);
  for (const [name, files] of Object.entries({ kept: KEPT, crlf }))
    mkdirSync(join(workspace(`spaces/${name}`, files), '.git'));
  for (const name of ['empty', 'kept', 'crlf'])
    await s.person(`source add-root ${s.path('spaces', name)} --domain work`);
  await s.idle();
  const shown = (name) => s.as('codex', { folder: s.path('spaces', name) }).ask('task show', {});
  t.match(await shown('empty'), { active: null, holds: { length: 0 } });
  for (const name of ['kept', 'crlf']) {
    const { active, holds, decisions, lessons } = await shown(name);
    t.match(active, { role: 'assistant', speaker: 'workspace' });
    t.same(
      [[active], holds, decisions, lessons].map((lines) => lines.map(({ text }) => text)),
      [
        ['Cut the intro video to 37 seconds'],
        ['Pricing page: numbers are not final', 'Launch post — not proofread'],
        ['Videos are rendered at 1080p'],
        ['Render a draft before the full export.'],
      ],
    );
    t.equal(Date.parse(holds[1].said_at), new Date(2026, 1, 5, 9, 30).getTime());
  }
  s.write('spaces/crlf/state/HOLD.md', '[none]\n');
  t.ok(await eventually(async () => (await shown('crlf')).holds.length === 0));
});

t.test('Dory learns nothing from what it projected, even when a line is copied out', async (t) => {
  const cwd = s.path('spaces/kept');
  const texts = async () => (await s.as('cli').ask('brain list', { limit: 1000 })).atoms.map(({ text }) => text).sort();
  const before = await texts();
  await s.person('projection add workspace', { cwd });
  t.equal(read(cwd, 'state/ACTIVE.md').match(/37 seconds/g).length, 1, 'a file is not told its own lines');
  const [line] = /^#\w{6} .*Ines.*/m.exec(read(cwd, 'USER.md'));
  s.write('spaces/kept/memory/copy.md', `${read(cwd, 'AGENTS.md')}\n- ${line}\n\nA new remark on the video.\n`);
  await eventually(async () => (await texts()).includes('A new remark on the video.'));
  await s.idle();
  t.same(await texts(), [...before, 'A new remark on the video.'].sort());
  t.ok(existsSync(join(cwd, 'memory/recent-work.md')));
});
