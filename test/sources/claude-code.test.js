import { appendFileSync, cpSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import t from 'tap';
import { capsuleText } from '../../src/contract/capsule-text.ts';
import { eventually, ROOT, Scratch } from '../support/scratch.js';

const RECORDED = join(ROOT, 'test/fixtures/claude-code');

let serial = 0;
const prompt = (content, more = {}) =>
  `${JSON.stringify({
    type: 'user',
    uuid: `u${++serial}`,
    sessionId: 's1',
    cwd: '/gone/shop',
    timestamp: '2026-03-02T09:30:00Z',
    message: { role: 'user', content },
    ...more,
  })}\n`;

t.test("recorded transcripts give exactly the person's own words, and an MCP client recalls them", async (t) => {
  const dory = await Scratch.onboarded(t, { model: true });
  cpSync(join(RECORDED, 'projects'), dory.path('.claude/projects'), { recursive: true });
  await dory.person('source connect --kind claude-code');
  await dory.person('permissions set claude-code --sharing work,personal --topics all');
  await dory.idle();

  const atoms = (await dory.revealed()).filter(({ role }) => role === 'person');
  const expected = Object.entries(JSON.parse(readFileSync(join(RECORDED, 'expected-own-words.json'))));
  for (const [file, words] of expected) {
    const kept = atoms.filter(({ origin }) => origin.conversation === basename(file, '.jsonl'));
    t.strictSame(
      kept.map(({ text }) => text),
      words,
      file,
    );
  }
  t.equal(atoms.length, expected.flatMap(([, words]) => words).length);
  t.ok(
    atoms.every(
      ({ role, project, said_at }) => role === 'person' && project === 'garden' && said_at.startsWith('2026-12-25'),
    ),
  );

  const claude = await dory.mcp('claude-code');
  for (const words of new Set(expected.flatMap(([, words]) => words))) {
    const { text } = await claude.call('dory_recall', { question: words });
    t.match(text, `2026-12-25 the person in "garden": ${JSON.stringify(words)}`);
  }
  t.match((await claude.call('dory_recall', { question: 'How often is the garden watered?' })).text, 'every Sunday');
});

t.test('a history that is being written', async (t) => {
  const dory = await Scratch.onboarded(t);
  const env = { CLAUDE_CONFIG_DIR: dory.path('elsewhere') };
  const transcript = dory.write('elsewhere/projects/shop/s1.jsonl', prompt('First prompt.'));
  await dory.person('source connect --kind claude-code --domain work', { env });
  const settled = async () => (await dory.idle()) && dory.listed();

  await t.test('is followed without being asked, and a half-written line waits', async (t) => {
    const line = prompt('Second prompt.');
    appendFileSync(transcript, line.slice(0, 40));
    t.same(await settled(), ['First prompt.']);
    appendFileSync(transcript, line.slice(40));
    t.ok(await eventually(async () => (await dory.listed()).includes('Second prompt.')));
    dory.write('elsewhere/projects/new/s2.jsonl', prompt('In a new project.', { sessionId: 's2' }));
    t.ok(await eventually(async () => (await dory.listed()).includes('In a new project.')));
    t.same((await dory.ask('source status')).sources[0].skipped, {});
  });

  await t.test('is caught up with after a restart, once', async (t) => {
    await dory.ask('daemon stop');
    appendFileSync(transcript, `not json\n${prompt('Third prompt.')}`);
    await dory.ask('daemon start');
    t.same(await settled(), ['First prompt.', 'Second prompt.', 'In a new project.', 'Third prompt.']);
    t.same((await dory.ask('source status')).sources[0].skipped, { not_json: 1 });
  });

  await t.test('loses nothing when it is rewound past its old length, or cleaned up', async (t) => {
    const [first] = readFileSync(transcript, 'utf8').split('\n');
    dory.write(
      transcript,
      `${first}\n${prompt('After the rewind.')}${prompt('Padding.', { pad: 'x'.repeat(600_000) })}`,
    );
    await dory.idle();
    rmSync(transcript);
    t.same((await settled()).slice(3), ['Third prompt.', 'After the rewind.', 'Padding.']);
  });

  await t.test("gives only typed words in the older format too, and never Dory's own", async (t) => {
    const { lines } = await dory.ask('recall "first prompt"');
    const capsule = capsuleText({ disclosure_ref: 'dis_x', lines });
    const records = [
      prompt('<system-reminder>Injected.</system-reminder>Typed around a reminder.'),
      prompt([{ type: 'image' }, { type: 'text', text: 'Typed beside an image.' }]),
      prompt([
        { type: 'tool_result', content: 'Output.' },
        { type: 'text', text: 'Appended by the client.' },
      ]),
      prompt('A sub-agent task.', { isSidechain: true }),
      prompt(`Before.\n${capsule}\nAfter.`),
      prompt(capsule.replaceAll('<', '&lt;').replaceAll('>', '&gt;')),
      prompt(JSON.stringify(capsule).slice(1, -1)),
    ];
    dory.write('elsewhere/projects/shop/old.jsonl', records.join('').replaceAll('\n', '\r\n'));
    t.same((await settled()).slice(6), ['Typed around a reminder.', 'Typed beside an image.', 'Before.\n\nAfter.']);
  });

  await t.test("contains an assistant's notes once its tools have been in a journal", async (t) => {
    dory.write('My Journal/today.md', 'A page.');
    await dory.person(['source', 'add-root', 'My Journal']);
    const used = (input) =>
      prompt('', { type: 'assistant', cwd: dory.home, message: { content: [{ type: 'tool_use', input }] } });
    const heardAfter = async (session, file, input) => {
      dory.write(`elsewhere/projects/shop/${session}.jsonl`, '');
      dory.write(`elsewhere/projects/shop/${session}${file}.jsonl`, used(input));
      const claude = await dory.mcp('claude-code', { env: { CLAUDE_CODE_SESSION_ID: session } });
      await claude.call('remember_this', { text: `The ${session} branch builds with make.` });
      return (await dory.listed()).some((text) => text.includes(session));
    };
    t.ok(await heardAfter('harmless', '', { command: 'grep journal elsewhere/*.md' }));
    t.notOk(await heardAfter('reader', '', { file_path: dory.path('My Journal/today.md') }));
    t.notOk(await heardAfter('shell', '', { command: 'cat ~/My\\ Journal/*.md | head' }));
    t.notOk(await heardAfter('delegate', '/subagents/agent-1', { path: 'My Journal' }));
  });

  await t.test('is contained where it was held in a contained folder, before or after that is connected', async (t) => {
    dory.write('private/a.md', 'A page.');
    const held = (text) => prompt(text, { cwd: dory.path('private'), sessionId: 's3' });
    const path = dory.write('elsewhere/projects/private/s3.jsonl', held('Said earlier.'));
    t.ok((await settled()).includes('Said earlier.'));
    await dory.person('source add-root private --contained');
    appendFileSync(path, held('Said later.'));
    t.same(
      (await settled()).filter((text) => text.startsWith('Said')),
      [],
    );
  });
});
