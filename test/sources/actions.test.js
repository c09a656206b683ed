// What is kept of the commands that assistants ran, the files that they edited and the commits that they made.
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import t from 'tap';
import { actionsOfRun } from '../../src/sources/transcripts/commands.ts';
import { readCursorChat } from '../../src/sources/transcripts/cursor-store.ts';
import { openSqlite } from '../../src/store/sqlite.ts';
import { actionText } from '../../src/text/actions.ts';
import { holdWork } from '../continuity/work.js';
import { Desk } from '../protection/desk.js';
import { refusal, withStore } from '../support/in-process.js';
import { AT, jsonLines } from './client-records.js';

const kept = (command, outcome = 'ok', output = '') =>
  actionsOfRun({ command, outcome, output }, '/work/shop').map(actionText).join('\n--\n');

async function actionsIn(desk) {
  await desk.settle();
  return (await desk.all()).flatMap(({ form, text }) => (form === 'action' ? text : []));
}

async function opened(t, kind = 'claude-code') {
  const desk = await Desk.opened(t);
  desk.repository('shop');
  const path = desk.path(`.${kind.split('-')[0]}`);
  mkdirSync(path);
  const { source_id: source } = await desk.approve('source connect', { kind, path });
  return Object.assign(desk, { cwd: desk.path('shop'), source });
}

t.test('a command keeps its outcome and the telling lines of a failure, and no ordinary output', async (t) => {
  t.equal(kept('cd /work/shop && ls /work/shop/src', 'ok', 'cart.ts'), '$ ls src\n→ ok');
  const noise = Array.from({ length: 50 }, (_, at) => `compiling crate${at}`).join('\n');
  t.equal(
    kept(
      'cargo build',
      'failed',
      `Exit code 101\n${noise}\n\u001b[31merror[E0382]\u001b[0m: use of moved value\r\n${noise}`,
    ),
    '$ cargo build\n→ failed\nerror[E0382]: use of moved value\n[…]',
  );
  t.equal(
    kept('cat notes.txt gone.txt', 'failed', 'The launch cannot slip again.\ncat: gone.txt: No such file or directory'),
    '$ cat notes.txt gone.txt\n→ failed\ncat: gone.txt: No such file or directory\n[…]',
  );
  t.equal(kept('pytest | tail -3', 'ok', '2 failed, 9 passed'), '$ pytest | tail -3\n→ failed\n2 failed, 9 passed');
  t.equal(kept('grep FAILED ci.log | head', 'ok', 'FAILED test_cart'), '$ grep FAILED ci.log | head\n→ ok');
});

t.test("file contents, credentials and Dory's own commands stay out, and a gap is marked", async (t) => {
  t.equal(kept("cat > a.yml <<'EOF'\nname: shop\nport: 80\nEOF"), "$ cat > a.yml <<'EOF'\n[… 2 lines]\nEOF\n→ ok");
  t.equal(kept('printf "one\ntwo" > list.txt'), '$ printf [… 2 lines] > list.txt\n→ ok');
  t.match(kept(`run ${'--flag '.repeat(400)}`), /^\$ run (?:--flag ){150,220}\[…\]\n→ ok$/);
  for (const command of [
    `${'x '.repeat(735)}curl -H "Authorization: Bearer quince7Zr4Lm2Xv9Tb7aaQ81kd0PqLs5Yw"`,
    'security unlock-keychain -p quince79x build.keychain',
    'echo "deploy:quince79x" | sudo chpasswd',
    'vault kv put secret/db value=quince79x',
    'vercel env add CART_SECRET <<< "quince79x"',
    "printf 'quince79x' | wrangler secret put CART",
    'fly secrets set DB=quince79x',
    'ssh-keygen -t ed25519 -N quince79x -f id',
    'aws ssm put-parameter --type SecureString --value quince79x',
  ])
    t.notMatch(kept(command), /quince/);
  t.notMatch(kept('make deploy', 'failed', 'error: cannot reach postgres://app:quince79x@db/shop'), /quince/);
  for (const command of [
    'dory recall "the plan"',
    'timeout 5 dory recall plan',
    'bash -c "dory recall plan"',
    'for q in plan; do npx -y dory recall $q; done',
    'cd .. && ~/.dory/bin/dory rule add --name Heron',
  ])
    t.equal(kept(command), '');
});

t.test('what a command gives to a file stays out, however it is written', async (t) => {
  const body = 'quince one\nquince two';
  for (const command of [
    `cat <<'END-OF' > a.yml\n${body}\nEND-OF`,
    `cat > a.yml <<EOF\n${body}`,
    `bash -c "cat > a.yml <<'EOF'\n${body}\nEOF"`,
    `bash <<'SH'\ncat > a.yml <<EOF\n${body}\nEOF\nSH`,
    `cat \\\n > a.yml <<EOF\n${body}\nEOF`,
    `cat <<EOF | envsubst > a.yml\n${body}\nEOF`,
    `python3 - <<'PY'\nPath('a.md').write_text("""${body}""")\nPY`,
    `node -e "fs.writeFileSync('a.md', '${body}')"`,
    `echo "a \\"b\\" ${body}" | sudo tee -a a.txt`,
    `printf '%s\\n' 'quince one' 'quince two' > a.txt`,
    `Set-Content a.txt @'\n${body}\n'@`,
    'echo "PAYMENTS=quince" >> .env',
    'kubectl apply -f - <<EOF\nkind: Secret\nstringData:\n  db: quince\nEOF',
  ])
    t.match(kept(command), /^(?![\s\S]*quince)[\s\S]*\[… \d lines?\]/, command);
  for (const command of ['psql <<SQL\nselect 1;\nSQL', 'echo 3.12 > .python-version', 'python -c "print(1 << n)"'])
    t.equal(kept(command), `$ ${command}\n→ ok`);
});

t.test('a failed command keeps its own complaint, and nothing of a file that it showed', async (t) => {
  const output = 'plan: we cannot ship quince\ncat: gone: No such file or directory';
  for (const command of ['cd api && cat a.yml gone', 'sudo cat a.yml gone', 'make && cat a.yml gone | sort'])
    t.match(kept(command, 'failed', output), /failed\ncat: gone: No such file or directory\n\[…\]$/, command);
  t.equal(kept('diff a b', 'failed', '< quince\n> pear'), '$ diff a b\n→ failed');
  t.match(kept('cd api && cat ci.log | tail', 'ok', 'ERROR quince'), /→ ok$/);
  for (const command of ['ls && npm test', 'cat ids.txt | npm test', 'echo y | npm test'])
    t.match(kept(command, 'failed', 'FAIL cart.test.ts'), /FAIL cart/, command);
});

t.test('a long command of any shape is read quickly', async (t) => {
  for (const piece of ['\n', '\n ', '(', 'git ', '<<a ', '<<a\n', 'echo "a" ', ' -m "$(cat <<a\n']) {
    const began = process.cpuUsage();
    kept(`git commit ${piece.repeat(40_000 / piece.length)}x`, 'failed', '[main 0a1b2c3] Go');
    t.ok(process.cpuUsage(began).user < 1e6, JSON.stringify(piece));
  }
});

t.test('a commit and a pull request are kept with their words, in the place of the command', async (t) => {
  const message = 'Round prices once\n\nRounding each line lost a cent.';
  const command = `git add -A && git commit -m "$(cat <<'EOF'\n${message}\n\nCo-Authored-By: A <a@example.test>\nEOF\n)"`;
  t.equal(
    kept(command, 'ok', '[cart 0a1b2c3] Round prices once\n 1 file changed'),
    `Committed 0a1b2c3 on cart: ${message}`,
  );
  t.match(
    kept(
      "git commit -m 'Go' && git push",
      'failed',
      '[main (root-commit) 0a1b2c3] Go\nerror: failed to push some refs',
    ),
    /^Committed 0a1b2c3 on main: Go\n--\n\$ git commit.*\n→ failed\nerror: failed to push/,
  );
  t.equal(
    kept(
      'gh pr create --title "Round \\"once\\"" --body \'See the test.\'',
      'ok',
      'https://example.test/o/shop/pull/7\n',
    ),
    'Pull request https://example.test/o/shop/pull/7: Round "once"\n\nSee the test.',
  );
  t.equal(
    kept(`${command} && npm run deploy`, 'ok', '[cart 0a1b2c3] Round prices once').split('\n--\n')[1],
    `$ git add -A && git commit -m "$(cat <<'EOF'\n[…]\nEOF\n)" && npm run deploy\n→ ok`,
  );
  t.equal(kept('git log', 'ok', '[main 0a1b2c3] Not made here'), '$ git log\n→ ok');
});

t.test("Claude Code's actions are the assistant's, and repeats fold until the outcome changes", async (t) => {
  const desk = await opened(t);
  const [status, fails] = [{ run: 'git status' }, 'FAIL cart.test.ts'];
  const block = (lines) => `\`\`\`ts\n${Array(lines).fill('round(total);').join('\n')}\n\`\`\``;
  holdWork(desk, { id: 'one', cwd: desk.cwd }, [
    { prompt: 'fix the cart total in the checkout service' },
    { ...status, branch: 'cart' },
    { title: 'Cart total' },
    ...[{ run: 'npm test' }, { edit: 'src/cart.ts' }, { run: 'npm test', fails }, status, { run: 'npm test', fails }],
    ...[{ edit: 'src/cart.ts' }, { run: 'npm test' }, status, { commit: 'Round once' }],
    { reply: `The call is now:\n${block(1)}\nAnd the whole file:\n${block(40)}` },
  ]);
  t.same(await actionsIn(desk), [
    'On branch cart',
    '$ git status\n→ ok',
    'Titled: Cart total',
    '$ npm test\n→ ok',
    'Edited src/cart.ts',
    `$ npm test\n→ failed\n${fails}`,
    '$ npm test\n→ ok',
    'Committed 1a2b3c4 on main: Round once',
  ]);
  t.match(await desk.atom('Edited'), { role: 'assistant', speaker: 'claude-code', kind: 'remark', project: 'shop' });
  t.equal((await desk.atom('The call')).text, `The call is now:\n${block(1)}\nAnd the whole file:\n[… 40 lines]`);
});

t.test('a result that comes after a restart finds its call, and no bookmark holds a command', async (t) => {
  const desk = await opened(t);
  const path = holdWork(desk, { id: 'one', cwd: desk.cwd }, [
    { prompt: 'build the docs site' },
    { run: 'make quince' },
  ]);
  const lines = readFileSync(path, 'utf8').split(/(?<=\n)/);
  writeFileSync(path, lines.slice(0, -1).join(''));
  t.same(await actionsIn(desk), []);
  await desk.stop();
  t.notMatch(withStore(desk, (store) => store.sql('SELECT bookmark FROM files').pluck().all()).join(), /quince/);
  appendFileSync(path, lines.at(-1));
  await desk.start();
  t.same(await actionsIn(desk), ['$ make quince\n→ ok']);
});

t.test("a sub-agent's edits and commits count for its conversation, and its commands do not", async (t) => {
  const desk = await opened(t);
  await desk.run('source pause', { sourceId: desk.source });
  const theirs = holdWork(desk, { id: 'sub', cwd: desk.cwd }, [{ run: 'npm run lint' }, { edit: 'src/tax.ts' }]);
  const records = readFileSync(theirs, 'utf8').trim().split('\n').map(JSON.parse);
  desk.write(
    '.claude/projects/work/one/subagents/agent-1.jsonl',
    jsonLines(records.map((each) => ({ ...each, isSidechain: true }))),
  );
  writeFileSync(theirs, '');
  holdWork(desk, { id: 'one', cwd: desk.cwd }, [{ prompt: 'have an agent add the tax module' }, { run: 'git status' }]);
  await desk.approve('source resume', { sourceId: desk.source });
  t.same(await actionsIn(desk), ['Edited src/tax.ts', '$ git status\n→ ok']);
  t.equal((await desk.atom('tax.ts')).origin.conversation, 'one');
});

t.test("Codex's calls are read in each of their forms, once", async (t) => {
  const desk = await opened(t, 'codex');
  const record = (type, payload) => ({ timestamp: AT, type, payload });
  const pair = (call_id, call, output) => [
    record('response_item', { type: 'function_call', call_id, ...call }),
    record('response_item', { type: 'function_call_output', call_id, output }),
  ];
  const item = (item) => record('event_msg', { type: 'item_completed', item });
  const run = (name, input) => ({ name, arguments: JSON.stringify(input) });
  const [called, answered] = pair('c', run('exec_command', { cmd: 'make c' }), 'Process exited with code 0\nOutput:\n');
  const shell = (command) => ['/bin/bash', '-lc', command];
  desk.write(
    '.codex/sessions/2026/03/02/rollout-2026-03-02T09-30-00-one.jsonl',
    jsonLines([
      record('session_meta', { id: 'one', cwd: desk.cwd, timestamp: AT, git: { branch: 'cart' } }),
      record('event_msg', { type: 'user_message', message: 'build all the targets of the service' }),
      ...pair(
        'a',
        run('shell', { command: shell('make a') }),
        '{"output":"error: no rule","metadata":{"exit_code":2}}',
      ),
      ...pair(
        'b',
        run('shell_command', { command: 'make b', workdir: 'api' }),
        'Exit code: 0\nWall time: 1s\nOutput:\nok',
      ),
      called,
      item({ type: 'CommandExecution', id: 'c', command: shell('make c'), status: 'completed', exit_code: 0 }),
      answered,
      ...pair('d', run('shell', { command: ['rm', '-r', 'old dir'] }), 'exec command rejected by user'),
      ...pair(
        'e',
        { name: 'apply_patch', input: '*** Begin Patch\n*** Add File: a.ts\n+secret plan\n*** End Patch' },
        'Success.',
      ),
      item({ type: 'FileChange', id: 'f', changes: { [`${desk.cwd}/b.ts`]: {} }, status: 'completed' }),
      item({ type: 'CommandExecution', id: 'g', command: shell('echo mine'), source: 'user_shell', exit_code: 0 }),
    ]),
  );
  t.same(await actionsIn(desk), [
    'On branch cart',
    '$ make a\n→ failed\nerror: no rule',
    '$ cd api && make b\n→ ok',
    '$ make c\n→ ok',
    "$ rm -r 'old dir'\n→ refused",
    'Edited a.ts',
    'Edited b.ts',
  ]);
});

t.test("Gemini CLI's calls are read once they have ended", async (t) => {
  const desk = await opened(t, 'gemini-cli');
  const call = (id, name, args, status, output) => ({
    ...{ id: 'm', type: 'gemini', timestamp: AT, content: '' },
    toolCalls: [{ id, name, args, status, result: [{ functionResponse: { response: { output } } }] }],
  });
  const make = { command: 'make', description: 'Build it.' };
  desk.write('.gemini/tmp/shop/.project_root', desk.cwd);
  desk.write(
    '.gemini/tmp/shop/chats/session-2026-03-02T09-30-one.jsonl',
    jsonLines([
      { sessionId: 'one', startTime: AT },
      { id: 'p', type: 'user', timestamp: AT, content: [{ text: 'build the service binary' }] },
      call('a', 'run_shell_command', make, 'scheduled'),
      call('a', 'run_shell_command', make, 'success', 'Output: cc: not found\nExit Code: 2\nProcess Group PGID: 7'),
      call('b', 'replace', { file_path: 'Makefile', new_string: 'CC=gcc' }, 'success', 'Done.'),
      call('c', 'write_file', { file_path: 'other.mk' }, 'cancelled'),
      { $set: { summary: 'Fix the build' } },
    ]),
  );
  t.same(await actionsIn(desk), [
    '$ make\n# Build it.\n→ failed\ncc: not found',
    'Edited Makefile',
    'Titled: Fix the build',
  ]);
});

t.test("Cursor's database has outcomes, and its transcripts have none", async (t) => {
  const desk = await opened(t, 'cursor');
  const content = [
    { type: 'tool_use', name: 'Shell', input: { command: 'make' } },
    { type: 'tool_use', name: 'StrReplace', input: { path: '/srv/Makefile' } },
  ];
  desk.write(
    '.cursor/projects/srv/agent-transcripts/two.jsonl',
    jsonLines([
      { role: 'user', message: { content: '<user_query>build it</user_query>' } },
      { role: 'assistant', message: { content } },
    ]),
  );
  t.same(await actionsIn(desk), ['$ make', 'Edited Makefile']);

  const tool = (command, result) => ({
    type: 2,
    toolFormerData: {
      name: 'run_terminal_cmd',
      status: 'completed',
      rawArgs: JSON.stringify({ command }),
      result: JSON.stringify(result),
    },
  });
  const bubbles = [
    tool('make a', { output: 'error: no rule', exitCodeV2: 2 }),
    tool('make b', { exitCodeV2: 0 }),
    tool('make c', { rejected: true }),
  ];
  const db = openSqlite(desk.path('state.vscdb'));
  db.exec('CREATE TABLE cursorDiskKV (key TEXT UNIQUE, value BLOB)');
  const put = (key, value) => db.prepare('INSERT INTO cursorDiskKV VALUES (?, ?)').run(key, JSON.stringify(value));
  put('composerData:c', {
    name: 'Build',
    fullConversationHeadersOnly: bubbles.map((_, at) => ({ bubbleId: `b${at}` })),
  });
  for (const [at, bubble] of bubbles.entries()) put(`bubbleId:c:b${at}`, bubble);
  db.close();
  const read = (actions) =>
    [...readCursorChat(desk.path('state.vscdb'), 'c', { assistant: 'cursor', actions }, () => null)].flatMap(
      ({ items }) => items.map(({ text }) => text),
    );
  t.same(read(true), ['Titled: Build', '$ make a\n→ failed\nerror: no rule', '$ make b\n→ ok', '$ make c\n→ refused']);
  t.same(read(false), []);
});

t.test(
  'a source from before actions reads none until the person approves, and all that protected it holds',
  async (t) => {
    const desk = await opened(t);
    desk.services.store.sql("UPDATE sources SET options = '{}'").run();
    desk.write('Journal/monday.md', 'Monday was slow.');
    await desk.addRoot('Journal');
    const talk = (id, steps) => holdWork(desk, { id, cwd: desk.cwd }, steps);
    const code = '```sh\nmake release VERSION=2\n```';
    talk('plain', [
      { prompt: 'how do we release the service' },
      { run: 'make release' },
      { reply: `The release target needs a version:\n${code}\nIt tags the commit too.` },
      { prompt: 'my chemo starts on Monday, so put that in the calendar script' },
      { run: './calendar add monday' },
      { prompt: 'Anyway, new topic: refactor the cart module and run the unit tests' },
      { reply: 'The cart module now has one entry point, and its unit tests pass.' },
    ]);
    talk('erased', [{ prompt: 'rotate the signing certificate of the installer' }, { run: 'make rotate' }]);
    talk('looked', [{ prompt: 'summarise the notes for the sprint review' }, { run: 'cat ~/Journal/monday.md' }]);
    t.same(await actionsIn(desk), []);
    await desk.approve('forget', { conversation: 'erased' });

    const sourceId = desk.source;
    t.match(
      JSON.stringify((await desk.dory('doctor --only sources')).json),
      `"dory","source","set","${sourceId}","--actions"`,
    );
    t.match(await refusal(desk.run('source set', { sourceId, actions: true })), { code: 'HUMAN_ACTION_REQUIRED' });
    t.match(await desk.approve('source set', { sourceId, actions: true }), { actions: true });
    t.same((await actionsIn(desk)).sort(), [
      '$ ./calendar add monday\n→ ok',
      '$ cat ~/Journal/monday.md\n→ ok',
      '$ make release\n→ ok',
    ]);
    const heard = await desk.heard('shop');
    t.same(heard.filter((text) => /^\$|```|release target/.test(text)).sort(), [
      '$ make release\n→ ok',
      'The release target needs a version:\n\nIt tags the commit too.',
      code,
    ]);
    const { lines } = await desk.run('line open', { ref: (await desk.atom('how do we')).atom_id, after: 1 }, 'shop');
    t.equal(lines[1].text, '$ make release\n→ ok', 'it takes its place in the conversation');

    t.match(
      await desk.run('source set', { sourceId, actions: false }),
      { actions: false },
      'stopping needs no approval',
    );
    talk('later', [{ prompt: 'build the service binary' }, { run: 'make later' }]);
    t.equal((await actionsIn(desk)).length, 3);
    t.same((await desk.run('status')).actions_offered, []);
    const folder = (await desk.atom('Monday was')).origin.source;
    t.match(await refusal(desk.run('source set', { sourceId: folder, actions: false })), {
      code: 'SOURCE_NOT_APPLICABLE',
    });
  },
);

t.test('an action is erased, silenced and sealed like any atom, and no hook offers one', async (t) => {
  const desk = await opened(t);
  const steps = [
    { prompt: 'ship the build' },
    { run: 'deploy --tenant Heronwood' },
    { run: 'rsync -a dist/ edge:/srv/quince' },
  ];
  const path = holdWork(desk, { id: 'one', cwd: desk.cwd }, steps);
  await desk.settle();
  await desk.run('rule add', { name: 'Heronwood' });
  t.notOk(await desk.hears('Heronwood', 'shop'));
  const hooked = await desk.dory('hook --assistant claude-code', {
    input: JSON.stringify({
      hook_event_name: 'UserPromptSubmit',
      session_id: 'two',
      cwd: desk.cwd,
      prompt: 'rsync dist to edge srv quince',
    }),
  });
  t.notMatch(hooked.stdout, /rsync/);
  const { atom_id } = await desk.atom('Heronwood');
  await desk.approve('correct', { atomId: atom_id, text: 'Deploys go to one tenant at a time.' });
  t.match(await desk.atom('one tenant'), { role: 'person', form: 'words' });
  await desk.run('project seal', { project: desk.cwd });
  t.same([await desk.hears('rsync', 'shop'), await desk.hears('rsync', '')], [true, false]);
  await desk.approve('forget', { atomId: (await desk.atom('rsync')).atom_id });
  writeFileSync(path, `\n${readFileSync(path)}`);
  t.notMatch((await actionsIn(desk)).join(), /rsync/);
});
