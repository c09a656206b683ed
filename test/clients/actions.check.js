// Each real client runs a command that fails and one that works, and edits a file. Another then recalls it.
import t from 'tap';
import { eventually } from '../support/scratch.js';
import { LAST_WORDS } from './mock-model.js';
import { stage, turn, withClient } from './turn.js';

const SEED = `if (process.argv.includes('--force')) console.log('Seeded ORDINARY_OUTPUT');
else {
  console.error('Error: the ' + process.argv[2] + ' table is locked');
  process.exitCode = 3;
}`;
const CONTENT = 'FILE_CONTENT';

t.setTimeout(120_000);
t.test('what the real clients do is remembered', { timeout: 120_000 }, async (t) => {
  const claude = await stage(t, 'claude');
  const [codex, gemini] = ['codex', 'gemini'].map((program) => withClient(claude, program));
  const { s, cwd } = claude;
  s.write('project/seed.js', SEED);

  /** `run` and `write` give the client's own tool calls. Returns the conversation that Dory makes of them. */
  async function work(staged, kind, table, args, run, write) {
    const [fails, works] = [`node seed.js ${table}`, `node seed.js ${table} --force`];
    const prompt = `Seed the ${table} table.`;
    await turn(staged, [...args, prompt], [run(fails), run(works), write(`${table}.txt`)]);
    if (kind !== 'claude-code') await s.person(`source connect --kind ${kind} --domain work`);
    const conversation = await eventually(async () => {
      const [found] = (await s.ask(`conversation list --file ${table}.txt`, { cwd })).conversations;
      return found?.ended?.text === LAST_WORDS && found;
    });
    await s.idle();
    t.match(conversation, { assistant: kind, project: 'project', asked: { text: prompt } });
    const atoms = (await s.revealed()).filter(({ origin }) => origin.conversation === conversation.id);
    t.same(
      atoms.flatMap(({ form, text }) => (form === 'action' && !/^(?:Titled:|On branch) /.test(text) ? text : [])),
      [`$ ${fails}\n→ failed\nError: the ${table} table is locked`, `$ ${works}\n→ ok`, `Edited ${table}.txt`],
      `the actions of ${kind} are kept`,
    );
    return conversation;
  }

  const { id } = await work(
    ...[claude, 'claude-code', 'walnut', ['--allowedTools', 'Bash,Write', '-p']],
    (command) => ({ tool: 'Bash', input: { command } }),
    (name) => ({ tool: 'Write', input: { file_path: `${cwd}/${name}`, content: CONTENT } }),
  );
  const { argv, folder } = await s.ask(`conversation resume ${id}`);
  const [resumed] = await turn({ ...claude, cwd: folder }, [...argv.slice(1), '-p', 'Carry on.']);
  t.ok(resumed.includes('Seed the walnut table.'), 'the printed command resumes the conversation');

  await s.ask('setup codex');
  const exec = ['exec', '--skip-git-repo-check'];
  const [before, recalled, outlined] = await turn(
    codex,
    [...exec, 'Good morning.'],
    [
      { tool: 'dory_recall', input: { question: 'How did we seed the walnut table?' } },
      { tool: 'dory_open', input: { ref: id, after: 5 } },
    ],
  );
  t.same(
    [before, recalled].map((request) => request.includes('node seed.js walnut --force')),
    [false, true],
    'Codex recalls the command that worked in Claude Code',
  );
  t.ok(outlined.includes('walnut.txt'), 'and opens the outline');

  const shell = (cmd) => ({ tool: 'exec_command', input: { cmd, login: false } });
  // Codex's own sandbox needs namespaces, which the machine of a check may not give.
  await work(codex, 'codex', 'hazel', [...exec, '--sandbox', 'danger-full-access'], shell, (name) =>
    shell(`apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${name}\n+${CONTENT}\n*** End Patch\nEOF`),
  );
  const yolo = ['-m', 'gemini-2.5-flash', '--approval-mode=yolo', '-p'];
  const geminiShell = (command) => ({ tool: 'run_shell_command', input: { command } });
  await work(gemini, 'gemini-cli', 'pecan', yolo, geminiShell, (name) => ({
    tool: 'write_file',
    input: { file_path: name, content: CONTENT },
  }));

  for (const [staged, kind, args, run] of [
    [claude, 'claude-code', ['--allowedTools', 'Bash', '-p'], (command) => ({ tool: 'Bash', input: { command } })],
    [gemini, 'gemini-cli', yolo, geminiShell],
  ]) {
    await s.ask(`setup ${kind}`);
    const requests = await turn(staged, [...args, 'Good evening.'], [run('node -v'), run('node seed.js hazel')]);
    t.same(
      requests.slice(-2).map((request) => /The same error came up.*seed.js hazel --force/.test(request)),
      [false, true],
      `${kind} is given the earlier fix when the command fails again`,
    );
  }
  t.notMatch(JSON.stringify(await s.revealed()), /ORDINARY_OUTPUT|FILE_CONTENT/, 'output and contents stay out');
});
