import { appendFileSync, cpSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import t from 'tap';
import { capsuleText } from '../../src/contract/capsule-text.ts';
import { Hosted } from '../support/in-process.js';
import { eventually, ROOT } from '../support/scratch.js';
import { AT, cursorDatabase, hold, jsonLines, KINDS, personOf } from './client-records.js';

const dory = await Hosted.onboarded(t);
const person = personOf(dory);
const NOW = new Date(dory.now).toISOString();
const ids = {};
for (const kind of KINDS) ids[kind] = (await person.connect(kind)).source_id;
await person.approved('source add-root', { folder: join(dory.write('My Journal/today.md', 'A page.'), '..') });

const inConversation = async (id) => (await person.all()).filter(({ origin }) => origin.conversation === id);
const textsIn = async (id) => (await inConversation(id)).map(({ text }) => text);
const heardOf = async (word) => (await person.heard()).filter((text) => text.includes(word));
/** Without asking the daemon to look. */
const noticed = (text) =>
  eventually(async () =>
    (await person.cli.ask('brain list', { limit: 1000 })).atoms.some((atom) => atom.text === text),
  );

for (const kind of ['claude-code', 'codex', 'gemini-cli']) {
  t.test(`${kind}'s recorded files give exactly the person's own words`, async (t) => {
    const recorded = join(ROOT, 'test/fixtures', kind);
    const expected = Object.entries(JSON.parse(readFileSync(join(recorded, 'expected-own-words.json'))));
    const read = async (name, left) => {
      cpSync(recorded, dory.path(name), { recursive: true });
      for (const [file] of left) rmSync(dory.path(name, file));
      const { source_id } = await person.connect(kind, { path: dory.path(name) });
      return (await person.all()).filter(({ origin }) => origin.source === source_id);
    };
    const wordsOf = (atoms, file) =>
      atoms
        .filter(
          ({ role, origin }) =>
            role === 'person' && basename(file).includes(origin.conversation.slice(0, kind === 'gemini-cli' ? 8 : 36)),
        )
        .map(({ text }) => text);

    const atoms = await read(`recorded-${kind}`, []);
    for (const [file, words] of expected) t.strictSame(wordsOf(atoms, file), words, file);
    const replies = atoms.filter(({ role, form }) => role === 'assistant' && form === 'words');
    t.equal(atoms.filter(({ role }) => role === 'person').length, expected.flatMap(([, words]) => words).length);
    t.same(
      [...new Set(replies.map(({ speaker, text }) => `${speaker}: ${text}`))],
      [`${kind}: Basil grows well next to tomatoes.`],
    );
    t.ok(atoms.every(({ project, said_at }) => project === 'garden' && said_at.startsWith('2026-12-25')));

    const fromHistory = await read(`cleaned-${kind}`, expected);
    const typed = expected.filter(([file]) => wordsOf(fromHistory, file).length > 0);
    t.equal(typed.length, kind === 'codex' ? 1 : 2, 'headless prompts are not logged');
    for (const [file, words] of typed) t.strictSame(wordsOf(fromHistory, file), words, `${file}, from the history`);
    t.equal(fromHistory.length, typed.flatMap(([, words]) => words).length);
  });
}

for (const kind of KINDS) {
  t.test(`a conversation with ${kind}`, async (t) => {
    await t.test('is followed as it grows, and outlasts a rewind and a clean-up', async (t) => {
      const id = `live-${kind}`;
      const turns = [{ prompt: `Started in ${kind}.` }, { reply: 'Use this:\n```sh\nmake all\n```\nIt builds.' }];
      const path = hold(dory, kind, { id }, turns);
      await noticed(turns[0].prompt);
      const before = readFileSync(path, 'utf8');
      const whole = readFileSync(hold(dory, kind, { id }, [...turns, { prompt: `Went on in ${kind}.` }]), 'utf8');
      t.ok(await noticed(`Went on in ${kind}.`));
      const rewound = readFileSync(
        hold(dory, kind, { id }, [turns[0], { ref: 'r', prompt: 'Took another way.' }, { output: whole + before }]),
      );
      await person.idle();
      appendFileSync(path, rewound.subarray(0, 30));
      t.same((await person.status(ids[kind])).skipped, {}, 'a half-written line waits');
      rmSync(path);
      t.same(await textsIn(id), [turns[0].prompt, turns[1].reply, `Went on in ${kind}.`, 'Took another way.']);
    });

    await t.test('is contained in a journal, and so are its replies once a tool has been there', async (t) => {
      hold(dory, kind, { id: `in-${kind}`, cwd: dory.path('My Journal') }, [{ prompt: `Inside ${kind}-j.` }]);
      hold(dory, kind, { id: `by-${kind}`, cwd: dory.home }, [
        { call: { command: 'grep journal *.txt' } },
        { reply: `Before ${kind}-j.` },
        { call: { command: ['bash', '-lc', 'cat ~/My\\ Journal/*.md | head'] } },
        { prompt: `Typed ${kind}-j.` },
        { reply: `After ${kind}-j.` },
      ]);
      t.same(await heardOf(`${kind}-j`), [`Before ${kind}-j.`, `Typed ${kind}-j.`]);
      t.equal((await inConversation(`by-${kind}`)).length, 3);
    });
  });
}

t.test('replies are contained by what a sub-agent read, and by a folder that is contained later', async (t) => {
  const look = { call: { file_path: dory.path('My Journal/today.md') } };
  const sub = readFileSync(hold(dory, 'claude-code', { id: 'parent' }, [look]));
  dory.write('claude-code/projects/p/parent/subagents/agent-1.jsonl', sub);
  hold(dory, 'claude-code', { id: 'parent' }, [{ prompt: 'Delegate zq.' }, { call: {} }, { reply: 'Delegated zq.' }]);
  const letter = dory.write('letters/a.md', 'Dear you.');
  hold(dory, 'codex', { id: 'later' }, [{ reply: 'Early zq.' }, { call: { path: letter } }, { reply: 'Late zq.' }]);
  t.same((await heardOf('zq')).sort(), ['Delegate zq.', 'Early zq.', 'Late zq.']);
  await person.approved('source add-root', { folder: dory.path('letters'), contained: true });
  t.same((await heardOf('zq')).sort(), ['Delegate zq.', 'Early zq.']);
});

t.test('a note from Codex is contained once its tools have been in a journal, paused or not', async (t) => {
  hold(dory, 'codex', { id: 'noter' }, [{ call: { cmd: 'cat today.md', workdir: dory.path('My Journal') } }]);
  await person.cli.ask('source pause', { sourceId: ids.codex });
  for (const conversation of ['noter', 'later-on'])
    await dory.as('codex', { conversation }).ask('note add', { text: `The ${conversation} branch builds with cmake.` });
  t.same(await heardOf('cmake'), ['The later-on branch builds with cmake.']);
  await person.approved('source resume', { sourceId: ids.codex });
});

t.test('what Dory served', async (t) => {
  const LINES = [
    'We deploy the storefront with Terraform on Fridays.',
    'My doctor raised my insulin dose for my diabetes.',
  ];
  await person.approved('import', { file: dory.write('said.jsonl', jsonLines(LINES.map((text) => ({ text })))) });
  for (const assistant of KINDS)
    await person.approved('permissions set', { assistant, sharing: 'work,personal', topics: 'all' });
  const recall = async (kind, conversation, question) =>
    capsuleText(await dory.as(kind, { conversation }).ask('recall', { question }));

  await t.test('is not learned again in twenty rounds of recall, restatement and reading', async (t) => {
    const forms = [
      () => LINES[0],
      (round) => `As you told me ${round} times, you deploy the storefront on Fridays, using Terraform. Anything else?`,
      (round) => `Round ${round}.\n\n- Terraform deploys your storefront\n- That happens on Fridays, with Terraform`,
      (_round, capsule) => `Here it is:\n${capsule}\nIt says: "${LINES[0]}"`,
    ];
    const before = (await person.all()).length;
    const turns = Object.fromEntries(KINDS.map((kind) => [kind, []]));
    for (let round = 0; round < 20; round++) {
      for (const kind of KINDS) {
        const output = await recall(
          kind,
          kind === 'cursor' ? `echo-${kind}` : 'elsewhere',
          'How do we deploy the storefront?',
        );
        turns[kind].push({ call: { question: 'deploy' } }, { output }, { reply: forms[round % 4](round, output) });
        hold(dory, kind, { id: `echo-${kind}` }, turns[kind]);
      }
      await person.idle();
    }
    t.same((await person.all()).slice(before), []);
  });

  await t.test('is cut from a reply that also adds something, which a rule on the line then silences', async (t) => {
    const added =
      'A smoke suite against the staging storefront would catch broken Terraform plans before customers notice.';
    const output = await recall('codex', 'adds', 'How do we deploy the storefront?');
    hold(dory, 'codex', { id: 'adds' }, [{ output }, { reply: `You deploy the storefront on Fridays. ${added}` }]);
    t.same(await heardOf('smoke suite'), [added]);
    const { atom_id } = (await person.all()).find(({ text }) => text === LINES[0]);
    await person.cli.ask('rule add', { atom: atom_id });
    t.same(await heardOf('smoke suite'), []);
  });

  await t.test('gives its labels to the replies of that conversation, however it is tied to it', async (t) => {
    const reply = (word) => ({ reply: `Moving the standup to ten would suit the ${word} schedule better.` });
    const output = await recall('claude-code', 'by-name', 'insulin dose');
    await recall('gemini-cli', 'unnamed-1', 'insulin dose');
    hold(dory, 'claude-code', { id: 'by-name' }, [reply('named')]);
    hold(dory, 'claude-code', { id: 'by-capsule' }, [{ output }, reply('quoted')]);
    hold(dory, 'gemini-cli', { id: 'by-time', at: NOW }, [reply('timed')]);
    hold(dory, 'claude-code', { id: 'beside', at: NOW }, [reply('parallel')]);
    hold(dory, 'gemini-cli', { id: 'earlier' }, [reply('old')]);
    hold(dory, 'codex', { id: 'unknown' }, [
      { output: output.replace(/dis_\w+/, 'dis_aaaaaaaaaaaaaa') },
      reply('unknown'),
    ]);
    for (const id of ['by-name', 'by-capsule', 'by-time'])
      t.match(await inConversation(id), [{ topics: ['health'] }], id);
    t.same((await heardOf('standup')).sort(), [reply('old').reply, reply('parallel').reply]);
  });
});

t.test('a conversation in several files is kept once', async (t) => {
  const turns = [{ prompt: 'Pin the linter version.' }, { reply: 'The linter is pinned now.' }];
  const [prompt, reply] = turns.map((turn) => turn.prompt ?? turn.reply);

  await t.test('when Codex archives it', async (t) => {
    const path = hold(dory, 'codex', { id: 'archived' }, turns);
    await person.idle();
    mkdirSync(dory.path('codex/archived_sessions'));
    renameSync(path, dory.path('codex/archived_sessions', basename(path)));
    t.same(await textsIn('archived'), [prompt, reply]);
  });

  await t.test('when Claude Code forks it', async (t) => {
    const copied = turns.map((turn, at) => ({ ...turn, ref: `shared${at}` }));
    hold(dory, 'claude-code', { id: 'trunk' }, copied);
    await person.idle();
    hold(dory, 'claude-code', { id: 'fork' }, [...copied, { prompt: 'Only in the fork.' }]);
    t.same(await textsIn('fork'), ['Only in the fork.']);
  });

  await t.test('when the history comes before its transcript, or is trimmed after it is gone', async (t) => {
    const entry = (sessionId, display) => ({ sessionId, display, timestamp: Date.parse(AT), project: '/gone/shop' });
    dory.write('claude-code/history.jsonl', jsonLines([entry('old', 'An old prompt.'), entry('logged', prompt)]));
    await person.idle();
    const path = hold(dory, 'claude-code', { id: 'logged' }, [...turns, { prompt: 'And then.' }]);
    await person.idle();
    rmSync(path);
    dory.write('claude-code/history.jsonl', jsonLines([entry('logged', prompt), entry('logged', 'And then.')]));
    t.same(await textsIn('logged'), [prompt, reply, 'And then.']);
    t.same(await textsIn('old'), ['An old prompt.']);
  });

  await t.test('and the same words from several clients are said once', async (t) => {
    const { lines } = await person.cli.ask('recall', { question: prompt });
    t.same(
      lines.filter(({ text }) => text === prompt).map(({ role }) => role),
      ['person'],
    );
  });
});

t.test("Codex's history names no folder, so it is left out while a project is skipped", async (t) => {
  const entry = (session_id, ts) => ({ session_id, ts, text: `Typed in ${session_id}.` });
  dory.write('skipping/history.jsonl', jsonLines([entry('nowhere', Date.parse(AT) / 1000)]));
  dory.write('skipping/sessions/2026/03/02/rollout-2026-03-02T09-30-00-nowhere.jsonl.zst', 'Compressed.');
  const { source_id } = await person.connect('codex', { path: dory.path('skipping'), skip: ['/gone/client'] });
  t.same(await heardOf('nowhere'), []);
  await person.connect('codex', { path: dory.path('skipping'), skipNone: true });
  t.same(await textsIn('nowhere'), ['Typed in nowhere.']);
  t.same((await person.status(source_id)).skipped, { damaged: 1 });
  await person.connect('codex', { path: dory.path('skipping'), skip: ['/gone/client'] });
  t.same(await heardOf('nowhere'), []);
});

t.test("Codex's history is contained while a folder is", async (t) => {
  const logged = (root) =>
    dory.write(`${root}/history.jsonl`, jsonLines([{ session_id: root, ts: 1e9, text: `Logged by ${root}.` }]));
  logged('trusting');
  dory.write('trusting/config.toml', `[projects."${dory.path('client/app')}"]\ntrust_level = "trusted"\n`);
  await person.connect('codex', { path: dory.path('trusting') });
  t.same(await heardOf('Logged by'), [], 'it could have been typed in the journal');
  await person.approved('source add-root', { folder: join(dory.write('client/a.md', ''), '..'), contained: true });
  logged('codex');
  t.same(await heardOf('Logged by'), []);
  t.same(await textsIn('codex'), ['Logged by codex.'], 'one of its transcripts was held in the journal');
});

t.test('a removed folder does not keep open what a folder around it contains', async (t) => {
  const folder = join(dory.write('outer/inner/a.md', ''), '..');
  const { source_id: sourceId } = await person.approved('source add-root', { folder });
  await person.cli.ask('source remove', { sourceId });
  await person.approved('source add-root', { folder: dory.path('outer'), contained: true });
  const entry = { sessionId: 'inner', project: folder, timestamp: Date.parse(AT), display: 'Typed deep inside.' };
  dory.write('nested/history.jsonl', jsonLines([entry]));
  await person.connect('claude-code', { path: dory.path('nested') });
  t.same([await textsIn('inner'), await heardOf('deep inside')], [['Typed deep inside.'], []]);
  t.match(await person.approved('source add-root', { folder }), { contained: true });
});

t.test('older files of Gemini CLI and Codex are read, and a bad one stops nothing', async (t) => {
  const messages = [
    { id: 'a', type: 'user', content: 'From the single file.', timestamp: AT },
    { id: 'b', type: 'gemini', content: 'A first try.', timestamp: AT },
  ];
  const write = () =>
    dory.write(
      'gemini-cli/tmp/hashed/chats/session-1-oldstyle.json',
      JSON.stringify({ sessionId: 'oldstyle', messages }),
    );
  write();
  dory.write('gemini-cli/tmp/hashed/chats/session-2-broken.json', '{"sessionId":');
  await person.idle();
  messages[1].content = 'A better answer.';
  write();
  t.same(await textsIn('oldstyle'), ['From the single file.', 'A better answer.']);
  t.match((await person.status(ids['gemini-cli'])).reasons, [
    { cause: 'not_json', count: 1, message: /not valid JSON/ },
  ]);

  const event = (type, message) => ({ timestamp: AT, type: 'event_msg', payload: { type, message } });
  const editor = '# Context from my IDE setup:\n\n## Active file: a.ts\n\n## My request for Codex:\nRename it.';
  appendFileSync(
    hold(dory, 'codex', { id: 'legacy' }, []),
    jsonLines([event('user_message', editor), event('agent_message', 'Renamed.')]),
  );
  t.same(await textsIn('legacy'), ['Rename it.', 'Renamed.']);
});

t.test("Cursor's database", async (t) => {
  mkdirSync(dory.path('editor/globalStorage'), { recursive: true });
  const store = dory.path('editor/globalStorage/state.vscdb');
  const { db, put, chat } = cursorDatabase(store);
  t.teardown(() => db.close());
  const bubbles = [
    { type: 1, text: 'Split the cart module.', createdAt: '2026-04-01T10:00:00Z' },
    { type: 2, text: '', toolFormerData: { rawArgs: '{"target_file":"cart.ts"}', result: 'Tool output.' } },
    { type: 2, text: 'I will spl', thinking: { text: 'Thinking.' } },
  ];
  const inShop = { workspaceIdentifier: { uri: { fsPath: '/gone/shop' } }, subagentComposerIds: ['helper'] };

  await t.test('gives listed bubbles, without sub-agents, drafts or damaged rows, and is never written', async (t) => {
    db.exec('BEGIN');
    chat('chat', bubbles, inShop);
    chat('helper', [{ type: 1, text: 'A task for a sub-agent.' }]);
    chat('draft', []);
    put('bubbleId:chat:abandoned', { type: 1, text: 'Abandoned.' });
    db.exec("INSERT INTO cursorDiskKV VALUES ('composerData:damaged', '{'), ('composerData:empty', NULL); COMMIT");
    const bytes = [store, `${store}-wal`].map((path) => readFileSync(path));
    t.match(await inConversation('chat'), [
      { text: bubbles[0].text, role: 'person', project: 'shop', said_at: /^2026-04-01/ },
      { text: 'I will spl', role: 'assistant', said_at: /^2026-04-01/ },
    ]);
    t.same(await textsIn('helper'), []);
    t.same(
      [store, `${store}-wal`].map((path) => readFileSync(path)),
      bytes,
    );
  });

  await t.test('is followed, and a finished reply replaces its beginning', async (t) => {
    put('bubbleId:chat:b2', { type: 2, text: 'I will split it by concern.' });
    await noticed('I will split it by concern.');
    hold(dory, 'cursor', { id: 'chat' }, [{ prompt: bubbles[0].text }, { reply: 'I will split it by concern.' }]);
    t.same(await textsIn('chat'), [bubbles[0].text, 'I will split it by concern.']);
  });

  await t.test("contains a chat by its workspace's folder", async (t) => {
    const folder = `file://${encodeURI(dory.path('My Journal'))}`;
    const workspace = join(
      dory.write('editor/workspaceStorage/w1/workspace.json', JSON.stringify({ folder })),
      '../state.vscdb',
    );
    const theirs = cursorDatabase(workspace).db;
    theirs
      .exec(`INSERT INTO ItemTable VALUES ('composer.composerData', '{"allComposers":[{"composerId":"older"}]}')`)
      .close();
    db.exec(
      "CREATE TABLE composerHeaders (composerId, workspaceId, isSubagent); INSERT INTO composerHeaders VALUES ('newer', 'w1', 0)",
    );
    for (const id of ['older', 'newer']) chat(id, [{ type: 1, text: `Held in the ${id} xw.` }]);
    t.same(await heardOf('xw'), []);
    t.equal((await person.all()).filter(({ text }) => text.includes('xw')).length, 2);
  });

  await t.test('that is damaged is reported, and the transcripts are read all the same', async (t) => {
    const { source_id } = await person.connect('cursor', {
      editorStore: dory.write('damaged.vscdb', 'No database, this.'.repeat(99)),
    });
    hold(dory, 'cursor', { id: 'still' }, [{ prompt: 'Still read.' }]);
    t.match(await person.status(source_id), { reading: 'failed', trouble: { message: /SQLITE_NOTADB/ } });
    t.same(await textsIn('still'), ['Still read.']);
  });
});

t.test('a restart reads nothing again', async (t) => {
  const before = await person.all();
  await dory.stop();
  await dory.start();
  const { files } = dory.services.memory;
  const saves = t.capture(files, 'save', files.save);
  t.same(await person.all(), before);
  t.same(saves(), []);
});
