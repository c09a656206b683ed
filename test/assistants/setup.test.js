import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'jsonc-parser/lib/esm/main.js';
import { parse as parseToml } from 'smol-toml';
import t from 'tap';
import { detectAssistants, setUp } from '../../src/assistants/index.ts';
import { rulesIn } from '../../src/assistants/instructions.ts';
import { apply, plan } from '../../src/assistants/plan.ts';
import { CATALOGUE } from '../../src/contract/assistants.ts';
import { doryPaths } from '../../src/platform/paths.ts';
import { withoutOwnOutput } from '../../src/text/own-output.ts';
import { DORY, Scratch } from '../support/scratch.js';

const SUPPORTED = CATALOGUE.filter((name) => name !== 'aider');

function scratch(t, options) {
  const s = new Scratch(options);
  t.teardown(() => fs.rmSync(s.home, { recursive: true, force: true }));
  return s;
}

const read = (s, name) => fs.readFileSync(s.path(name), 'utf8');
const modeOf = (path) => fs.statSync(path).mode & 0o777;

/** Everything outside the Dory home: each path's mode, and its bytes or its link. */
function tree(s) {
  const names = fs.readdirSync(s.home, { recursive: true }).filter((name) => !name.startsWith('.dory'));
  return Object.fromEntries(
    names.map((name) => {
      const stats = fs.lstatSync(s.path(name));
      return [
        name,
        [stats.mode, stats.isSymbolicLink() ? fs.readlinkSync(s.path(name)) : stats.isFile() && read(s, name)],
      ];
    }),
  );
}

function link(s, name, target) {
  fs.mkdirSync(dirname(s.path(name)), { recursive: true });
  fs.symlinkSync(target, s.path(name));
}

t.test('every assistant is set up in an empty home, once, and leaves it empty', async (t) => {
  const s = scratch(t);
  const machine = { paths: doryPaths(s.env), env: { HOME: s.home } };
  t.same(detectAssistants(machine.env), []);
  for (const name of SUPPORTED) t.ok(setUp(name, machine).changed, name);
  t.same(detectAssistants(machine.env), SUPPORTED);
  const installed = tree(s);
  t.same(
    SUPPORTED.filter((name) => setUp(name, machine).changed),
    [],
  );
  t.same(tree(s), installed);
  t.equal(modeOf(s.doryHome), 0o700);

  const command = s.path('.dory/bin/dory');
  const server = (name) => ({ command, args: ['mcp', 'serve', '--assistant', name], env: { DORY_HOME: s.doryHome } });
  const hook = (name, timeout) => [
    { hooks: [{ type: 'command', command: `${command} hook --assistant ${name}`, timeout }] },
  ];
  t.match(JSON.parse(read(s, '.claude.json')).mcpServers.dory, server('claude-code'));
  t.same(JSON.parse(read(s, '.claude/settings.json')), {
    permissions: { allow: ['mcp__dory__dory_recall', 'mcp__dory__dory_open'] },
    hooks: {
      SessionStart: hook('claude-code', 5),
      UserPromptSubmit: hook('claude-code', 5),
      PostToolUseFailure: [{ matcher: 'Bash', ...hook('claude-code', 5)[0] }],
    },
  });
  t.same(parseToml(read(s, '.codex/config.toml')), {
    mcp_servers: {
      dory: {
        ...server('codex'),
        default_tools_approval_mode: 'prompt',
        tools: { dory_recall: { approval_mode: 'approve' }, dory_open: { approval_mode: 'approve' } },
      },
    },
  });
  t.same(JSON.parse(read(s, '.gemini/settings.json')), {
    mcpServers: { dory: server('gemini-cli') },
    hooks: {
      BeforeAgent: hook('gemini-cli', 5000),
      AfterTool: [{ matcher: 'run_shell_command', ...hook('gemini-cli', 5000)[0] }],
    },
  });
  t.same(
    parseToml(read(s, '.gemini/policies/dory.toml')).rule.map((rule) => rule.toolName),
    ['dory_recall', 'dory_open'],
  );
  t.match(JSON.parse(read(s, '.cursor/hooks.json')), {
    version: 1,
    hooks: { sessionStart: [{}], beforeSubmitPrompt: [{}] },
  });
  for (const name of ['.codex/AGENTS.md', '.claude/skills/dory/SKILL.md', '.claude/commands/dory/recall.md'])
    t.equal(
      withoutOwnOutput(read(s, name).replace(/^---\n.*?\n---/s, '')).trim(),
      '',
      `Dory learns nothing from ${name}`,
    );

  for (const name of SUPPORTED) await s.ask(`setup ${name} --uninstall`);
  t.same(tree(s), {});
});

t.test('uninstalling where Dory never was creates and removes nothing', async (t) => {
  const s = scratch(t);
  s.write('.claude/settings.json', '{"permissions":{"allow":["mcp__dory__dory_recall"]}}');
  const before = tree(s);
  t.match(await s.ask('setup claude-code --uninstall'), { changed: false });
  t.match(await s.ask('setup --repair --yes'), { changed: false });
  t.same([tree(s), fs.existsSync(s.doryHome)], [before, false]);
});

t.test("the person's files keep their bytes, modes and links, and are backed up privately", async (t) => {
  const s = scratch(t);
  s.write('.claude.json', '\ufeff{\r\n\t"mcpServers" : {"x":{"env":{"KEY":"sk-theirs"}}}\r\n}');
  s.write('.claude/settings.json', '');
  s.write('.claude/skills/dory/SKILL.md', 'Another product of that name.\n');
  fs.chmodSync(s.write('dotfiles/gemini.json', '// mine\n{\n     "theme": "x" /* odd */\n}\n'), 0o664);
  link(s, '.gemini/settings.json', '../dotfiles/gemini.json');
  s.write('.codex/config.toml', '# mine\r\nmodel = "o"');
  s.write('.codex/AGENTS.override.md', 'Be brief.');
  link(s, '.codex/hooks.json', '../dotfiles/not-yet.json');
  const before = tree(s);

  const claude = await s.ask('setup claude-code');
  t.match(claude.notes[0], /SKILL.md had something named dory/);
  const { backup } = claude.files[0];
  t.same(
    [fs.readFileSync(backup, 'utf8'), modeOf(backup), modeOf(dirname(backup))],
    [before['.claude.json'][1], 0o600, 0o700],
  );
  t.notMatch(read(s, '.claude.json'), /[^\r]\n/, 'new lines end as the old ones do');
  await s.ask('setup gemini-cli');
  t.ok(parse(read(s, 'dotfiles/gemini.json')).mcpServers.dory);
  t.equal(modeOf(s.path('dotfiles/gemini.json')), 0o664);
  await s.ask('setup codex');
  t.match(read(s, '.codex/AGENTS.override.md'), 'dory_recall');

  for (const name of ['claude-code', 'gemini-cli', 'codex']) await s.ask(`setup ${name} --uninstall`);
  t.same(tree(s), before);
});

t.test('a file that setup created stays once it holds something else', async (t) => {
  const s = scratch(t);
  await s.ask('setup cursor');
  const { version, hooks } = JSON.parse(read(s, '.cursor/hooks.json'));
  s.write('.cursor/hooks.json', JSON.stringify({ version, hooks: { ...hooks, stop: [{ command: 'say done' }] } }));
  await s.ask('setup cursor --uninstall');
  t.same(fs.readdirSync(s.path('.cursor')), ['hooks.json']);
  t.equal(read(s, '.cursor/hooks.json'), '{"version":1,"hooks":{"stop":[{"command":"say done"}]}}');
});

t.test('an instruction file linked into two assistants keeps its block until both have gone', async (t) => {
  const s = scratch(t);
  s.write('AGENTS.md', 'Mine.\n');
  for (const name of ['.codex/AGENTS.md', '.gemini/GEMINI.md']) link(s, name, '../AGENTS.md');
  const before = tree(s);
  for (const command of ['codex', 'gemini-cli', 'codex --uninstall']) await s.ask(`setup ${command}`);
  t.equal(read(s, 'AGENTS.md').match(/dory:start/g).length, 1);
  await s.ask('setup gemini-cli --uninstall');
  t.same(tree(s), before);
});

t.test("a client's own variable moves its files, and uninstall finds them without it", async (t) => {
  const s = scratch(t);
  await s.ask('setup claude-code', { env: { CLAUDE_CONFIG_DIR: s.path('job') } });
  await s.ask('setup claude-code');
  t.ok(fs.existsSync(s.path('job/.claude.json')) && fs.existsSync(s.path('.claude.json')));
  await s.ask('setup claude-code --uninstall');
  t.same(tree(s), {});
});

t.test('with the Dory home deleted, repair and uninstall still find the entries', async (t) => {
  const s = scratch(t);
  s.write('.codex/config.toml', 'model = "o"\n');
  await s.ask('setup codex');
  fs.rmSync(s.doryHome, { recursive: true });
  t.match((await s.ask('setup --repair')).files, [{ change: 'create', parts: ['launcher'] }]);
  await s.ask('setup codex --uninstall');
  t.equal(read(s, '.codex/config.toml'), 'model = "o"\n');
  t.same(s.filesHolding('dory', s.path('.codex')), []);
});

t.test('one config that cannot be used leaves them all alone, and is named without being quoted', async (t) => {
  const s = scratch(t);
  const path = s.write('.claude/settings.json', '{\n  "key": "sk-theirs"\n  "b": 2\n}');
  const before = tree(s);
  const { code, error, stderr } = await s.dory('setup claude-code');
  t.match(
    [code, error],
    [1, { code: 'CONFIG_UNPARSABLE', message: `${path}, line 3`, details: { file: path, line: 3 } }],
  );
  t.notMatch(stderr, 'sk-theirs');
  t.same([tree(s), fs.existsSync(s.doryHome)], [before, false]);

  s.write('.gemini/GEMINI.md', Buffer.from('a\ncaf\xe9', 'latin1'));
  t.match((await s.dory('setup gemini-cli')).error, { code: 'CONFIG_UNPARSABLE', details: { line: 2 } });
  fs.chmodSync(s.write('.codex/AGENTS.md', 'Managed elsewhere.'), 0o444);
  t.match((await s.dory('setup codex')).error, { code: 'CONFIG_UNUSABLE', message: /AGENTS.md is read-only/ });
  t.same(fs.readdirSync(s.path('.codex')), ['AGENTS.md']);
  s.write('.openclaw/openclaw.json', '{ bare: 1 }');
  t.match((await s.dory('setup openclaw')).error.message, /line 1: .* JSON5 only with/);
  fs.mkdirSync(s.path('.cursor/hooks.json'), { recursive: true });
  t.match((await s.dory('setup cursor')).error, { code: 'CONFIG_UNUSABLE', message: /hooks.json is not a file/ });
});

t.test('a file that changes under setup is kept, and what was written before it is taken back', async (t) => {
  const s = scratch(t);
  const paths = doryPaths(s.env);
  const receipt = { name: 'codex', folder: s.home, places: { HOME: s.home }, configs: [], folders: [] };
  const files = [s.path('new/first.md'), s.write('second.md', 'Old.\n'), s.write('third.md', 'Old.\n')];
  const planned = plan(receipt, files.map(rulesIn), []);
  s.write('third.md', 'Newer.\n');
  const before = tree(s);
  t.throws(() => apply([planned], paths), /third.md changed while Dory was editing it/);
  t.same([tree(s), fs.readdirSync(s.path('.dory/setup'))], [before, ['backups']]);
});

t.test('repair previews, and applies only with --yes', async (t) => {
  const s = scratch(t);
  await s.ask('setup gemini-cli');
  const installed = tree(s);
  s.write('.gemini/settings.json', read(s, '.gemini/settings.json').replaceAll(s.doryHome, '/old'));
  fs.rmSync(s.path('.gemini/GEMINI.md'));
  fs.chmodSync(s.path('.dory/bin/dory'), 0o600);
  const drifted = tree(s);
  const preview = await s.ask('setup --repair');
  t.same(
    preview.files.map(({ parts }) => parts),
    [['server', 'hooks'], ['rules'], ['launcher']],
  );
  t.same([preview.changed, tree(s)], [false, drifted]);
  t.ok((await s.ask('setup --repair --yes')).changed);
  t.same([tree(s), modeOf(s.path('.dory/bin/dory'))], [installed, 0o700]);
  t.same((await s.ask('setup --repair')).files, []);
  t.equal((await s.dory('setup codex --repair')).error.code, 'OPERATION_REFUSED');
  s.write(`.dory/setup/${fs.readdirSync(s.path('.dory/setup')).find((name) => name.endsWith('.json'))}`, '{}');
  t.match((await s.dory('setup gemini-cli --uninstall')).error.message, /records what it wrote, is damaged/);
});

t.test('what only the person can do comes back as owed, with exit 0', async (t) => {
  const s = scratch(t);
  const owed = async (name) =>
    (await s.ask(`setup ${name}`)).owed.map(({ step, argv }) => `${step}: ${argv.join(' ')}`);
  t.same(await owed('codex'), ['trust_hooks: codex']);
  for (const event of ['session_start', 'user_prompt_submit']) {
    const table = `\n[hooks.state."${s.path('.codex/hooks.json')}:${event}:0:0"]\ntrusted_hash = "sha256:0"\n`;
    fs.appendFileSync(s.path('.codex/config.toml'), table);
  }
  t.same(await owed('codex'), []);
  s.write('.codex/hooks.json', read(s, '.codex/hooks.json').replaceAll(s.doryHome, '/old'));
  t.same(await owed('codex'), ['trust_hooks: codex'], 'a changed command needs trust again');
  s.write('.cursor/mcp.json', '{ // mine\n}');
  t.same(await owed('cursor'), ['remove_comments: dory doctor', 'paste_rules: dory rules cursor']);

  const { block, file } = await s.ask('rules codex');
  t.equal(fs.readFileSync(file, 'utf8'), `${block}\n`);
  t.match((await s.dory('rules cursor --human')).stdout, `Paste this into Cursor's Settings`);
  t.match((await s.dory('rules claude-desktop --human')).stdout, block);
});

t.test('the catalogue says how each client was verified, and the rest are refused with the reason', async (t) => {
  const s = scratch(t);
  const { catalogue } = await s.ask('setup --catalogue');
  t.same(
    catalogue.filter(({ setup }) => setup).map(({ name }) => name),
    CATALOGUE,
  );
  const pinned = Object.values(
    JSON.parse(fs.readFileSync(join(import.meta.dirname, '../clients/package.json'))).dependencies,
  );
  const run = catalogue
    .filter(({ verified }) => verified === 'run')
    .map(({ detail }) => /\d+\.\d+\.\d+/.exec(detail)[0]);
  t.same(run.sort(), pinned.sort());

  const refusal = async (words) => {
    const { code, error } = await s.dory(`setup ${words}`);
    return `${code} ${error.message} ${error.hint} ${error.remediation[0].argv.join(' ')}`;
  };
  t.match(await refusal('aider'), /^1 aider has no MCP client.* dory projection add aider$/);
  t.match(await refusal('chatgpt'), /^1 ChatGPT reaches MCP servers only over the internet/);
  t.match(await refusal('claude'), /^1 .*Did you mean claude-code or claude-desktop/);
  for (const words of ['', 'codex --catalogue', 'codex --repair --uninstall']) t.match(await refusal(words), /^2 /);
  t.same(fs.readdirSync(s.home), []);
});

t.test('the launcher needs no PATH, takes any path, and outlives the Node and Dory that it names', async (t) => {
  const s = scratch(t);
  const home = s.path(`it's "my" $HOME`);
  await s.ask('setup claude-code', { env: { DORY_HOME: home } });
  const launcher = join(home, 'bin/dory');
  const run = (args, env = {}) =>
    spawnSync(launcher, args, { env: { HOME: s.home, PATH: '/nowhere', ...env }, input: '{}', encoding: 'utf8' });
  const homeSeen = () => JSON.parse(run(['doctor']).stdout).findings.find(({ check }) => check === 'launcher').detail;
  t.match(homeSeen(), `${launcher} starts this Node`);
  const { command } = JSON.parse(read(s, '.claude/settings.json')).hooks.SessionStart[0].hooks[0];
  t.match(spawnSync('/bin/sh', ['-c', command], { env: { NODE_OPTIONS: '--require=/gone' }, input: '{}' }), {
    status: 0,
  });

  const written = fs.readFileSync(launcher, 'utf8');
  const moved = written.replace(/^node=.*/m, 'node=/gone/node').replace(/^dory=.*/m, 'dory=/gone/dory.cjs');
  fs.writeFileSync(launcher, moved.replaceAll('lib/node_modules/dory', 'lib/node_modules/gone'));
  t.same(run(['hook']).output.concat(run(['hook']).status), [null, '', '', 0]);
  t.match(run(['status']), { status: 1, stderr: /dory setup --repair --yes/ });

  fs.writeFileSync(launcher, moved);
  fs.chmodSync(s.write('old/node', '#!/bin/sh\necho v18.0.0\n'), 0o700);
  link(s, '.nvm/versions/node/v99/bin/node', process.execPath);
  link(s, '.nvm/versions/node/v99/lib/node_modules/dory/bin/dory.cjs', DORY);
  t.match(run(['--version'], { PATH: s.path('old') }), { status: 0, stdout: /^\d+\.\d+\.\d+\n$/ });
});

t.test('repair keeps what the person tightened, and uninstall what they wrote', async (t) => {
  const s = scratch(t);
  const change = (name, from, to) => s.write(name, read(s, name).replace(from, to));
  for (const name of ['cursor', 'codex', 'claude-code', 'gemini-cli']) await s.ask(`setup ${name}`);
  change('.cursor/mcp.json', '"serve",', '"serve", "--read-only",');
  change('.codex/config.toml', 'approval_mode = "approve"', '# Ask me.\napproval_mode = "prompt"');
  change('.claude/settings.json', /"mcp__dory__dory_recall",\s*/, '');
  fs.rmSync(s.path('.gemini/policies'), { recursive: true });
  const tightened = tree(s);
  t.equal((await s.ask('setup --repair --yes')).changed, false);
  t.same(tree(s), tightened);

  fs.appendFileSync(s.path('.claude/skills/dory/SKILL.md'), 'My own note.\n');
  s.write('.claude/commands/dory/recall.md', 'My own command.\n');
  await s.ask('setup claude-code --uninstall');
  t.same(
    [read(s, '.claude/skills/dory/SKILL.md'), read(s, '.claude/commands/dory/recall.md')],
    ['My own note.\n', 'My own command.\n'],
  );

  const hooks = JSON.parse(read(s, '.codex/hooks.json'));
  hooks.hooks.SessionStart.push({ hooks: [{ type: 'command', command: 'scan' }] });
  s.write('.codex/hooks.json', JSON.stringify(hooks));
  t.match((await s.ask('setup codex --uninstall')).notes.join(), /trust again/);
});

t.test("opencode's rules go into AGENTS.md, unless a new one would hide CLAUDE.md", async (t) => {
  const s = scratch(t);
  const machine = { paths: doryPaths(s.env), env: { HOME: s.home } };
  const at = (name) => `.config/opencode/${name}`;
  const setUpAs = () => {
    setUp('opencode', machine);
    const files = ['AGENTS.md', 'dory.md'].filter((name) => fs.existsSync(s.path(at(name))));
    t.match(read(s, at(files[0])), 'dory_recall');
    return [files, parse(read(s, at('opencode.json'))).instructions];
  };
  s.write('.claude/CLAUDE.md', 'Be brief.\n');
  t.same(setUpAs(), [['dory.md'], [s.path(at('dory.md'))]]);
  fs.rmSync(s.path('.claude'), { recursive: true });
  t.same(setUpAs(), [['AGENTS.md'], undefined], 'the earlier file and its listing go');
  s.write('.claude/CLAUDE.md', 'Be brief.\n');
  t.same(setUpAs(), [['AGENTS.md'], undefined]);
});
