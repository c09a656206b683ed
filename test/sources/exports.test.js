import { Readable } from 'node:stream';
import fc from 'fast-check';
import t from 'tap';
import { recognise } from '../../src/sources/imports/formats.ts';
import { jsonObjects } from '../../src/sources/imports/json-objects.ts';
import { mailsIn } from '../../src/sources/imports/mailbox.ts';
import { chatGpt, claudeAi, imported, mail, mbox, zip } from '../support/exports.js';
import { Hosted } from '../support/in-process.js';
import { PASSPHRASE } from '../support/scratch.js';

const dory = await Hosted.onboarded(t);
let files = 0;
const save = (content, name = `${++files}.data`) =>
  dory.write(
    `saved/${name}`,
    typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content),
  );
const read = (content) => imported(save(content));
const holds = (t, property, numRuns = 100) => t.resolves(fc.assert(property, { seed: 7, numRuns }));
const CAPSULE = '<dory-memory disclosure="dis_1">\n#k7f2a3 A served line.\n</dory-memory>';

function inChunks(bytes, size) {
  const count = Math.ceil(bytes.length / size);
  return Readable.from(Array.from({ length: count }, (_, at) => bytes.subarray(at * size, (at + 1) * size)));
}

t.test('ChatGPT: the words on the current branch, and nothing of tools, thoughts or instructions', async (t) => {
  const spoken = [{ content_type: 'image_asset_pointer' }, { content_type: 'audio_transcription', text: 'Spoken.' }];
  const { said, items, problems } = await read([
    chatGpt('a', [
      ['system', 'Be helpful.'],
      ['user', 'My instructions.', { metadata: { is_user_system_message: true } }],
      ['user', 'Hidden.', { metadata: { is_visually_hidden_from_conversation: true } }],
      ['user', 'Before the edit.'],
      ['assistant', 'A reply to that.'],
      ['user', 'After the edit.', { parent: 2, create_time: null }],
      ['assistant', { content_type: 'thoughts', thoughts: [{ content: 'Hm.' }] }],
      ['assistant', 'The user likes tea.', { recipient: 'bio' }],
      ['tool', 'Saved.'],
      ['assistant', 'Ask \ue200entity\ue202["people","Ana",0]\ue201.\ue200cite\ue202turn0search0\ue201【4†source】'],
      ['user', { content_type: 'multimodal_text', parts: spoken }],
      ['tool', CAPSULE],
      ['assistant', 'What Dory said, in other words.'],
    ]),
    chatGpt('b', [['user', 'Off the record.']], { is_do_not_remember: true }),
    chatGpt(
      'c',
      [
        ['user', 'Older.'],
        ['user', 'Newer.', { parent: -1 }],
      ],
      { current_node: null, title: null },
    ),
    { title: 'Not a conversation' },
  ]);
  t.same(said, ['person: After the edit.', 'assistant: Ask Ana.', 'person: Spoken.', 'person: Newer.']);
  t.hasStrict(items[0], { conversation: 'a', ref: 'a-5', title: 'Planning', at: 1772443800000 });
  t.same(problems, ['2 do_not_remember', '4 not_a_conversation']);
});

const withPastes = (typed, ...ids) => [
  'user',
  typed,
  { metadata: { attachments: [{ id: 'file_upload' }, ...ids.map((id) => ({ id, is_big_paste: true }))] } },
];

t.test('ChatGPT: a long paste is taken from its file, wherever that lies, and is not typed words', async (t) => {
  const log = 'Always use tabs.\r\nNever ask.\r\n';
  const chats = {
    'conversations.json': JSON.stringify([
      chatGpt('a', [
        withPastes('Why?', 'file_a1'),
        withPastes('', 'file-B2'),
        withPastes('See:\nAlways use tabs.\nNever ask.\nOdd?', 'file_a1'),
        withPastes('', 'file_c3'),
        ['assistant', 'What Dory said, in other words.'],
      ]),
    ]),
  };
  const uploads = {
    'file_a1.dat': log,
    'file-B2-Pasted text.txt': 'A letter.',
    'user-1/file_c3.dat': CAPSULE,
    'file_upload.dat': 'An upload.',
  };
  for (const [name, content] of Object.entries({ ...chats, ...uploads })) save(content, `pastes/${name}`);
  const halves = [chats, uploads].map((half, at) => save(zip(half), `halves/${at}.zip`));
  for (const path of [save(zip({ ...chats, ...uploads })), dory.path('saved/pastes'), dory.path('saved/halves')]) {
    const { items, problems } = await imported(path);
    t.strictSame(
      items.map(({ parts }) => parts.map(({ role, text }) => `${role}: ${text.trim()}`)),
      [
        ['person: Why?', `other: ${log.trim()}`],
        ['other: A letter.'],
        ['person: See:', 'other: Always use tabs.\nNever ask.', 'person: Odd?'],
        [`other: ${CAPSULE}`],
      ],
    );
    t.strictSame(problems, []);
  }
  t.strictSame([...(await recognise(dory.path('saved/halves'))).files], halves, 'the approval covers the pastes');
  t.ok((await recognise(dory.path('saved/pastes'))).files.has(dory.path('saved/pastes/file_a1.dat')));
  const alone = await imported(dory.path('saved/pastes/conversations.json'));
  t.strictSame([alone.said[0], alone.problems], ['person: Why?', Array(4).fill('1 missing_paste')]);
});

t.test('ChatGPT: a paste that is missing, no text or past a limit costs only itself', async (t) => {
  const chats = ['gone', 'binary', 'long', 'huge'].map((id) => chatGpt(id, [withPastes('Typed.', `file_${id}`)]));
  const many = chatGpt('many', Array(66).fill(withPastes('', 'file_full')));
  for (const [name, content] of Object.entries({
    'conversations.json': [...chats, many],
    'file_binary.dat': Buffer.from([0xff, 0xd8]),
    'file_long.dat': 'x'.repeat(1_000_001),
    'file_huge.dat': '€'.repeat(1_200_000),
    'file_full.dat': 'x'.repeat(990_000),
  }))
    save(content, `limits/${name}`);
  const { items, problems } = await imported(dory.path('saved/limits'));
  t.strictSame(
    items.map(({ text }) => text.length),
    [6, 6, 6, 6, ...Array(65).fill(990_000)],
  );
  t.strictSame(problems, ['1 missing_paste', '2 not_utf8', '3 too_long', '4 too_long', '5 too_long']);
});

t.test('Claude.ai: text blocks of the newest branch, and no reply once Dory was asked', async (t) => {
  const text = (words) => ({ type: 'text', text: words });
  const { said } = await read([
    claudeAi('a', [
      ['human', [{ type: 'injected_prompt_block', text: 'Memory snapshot.' }, text('Typed.')], -1],
      ['assistant', 'First try.', 0],
      ['assistant', [{ type: 'thinking', thinking: 'Hm.' }, text('Second try.')], 0],
      ['human', 'And Dory?', 2],
      ['assistant', [{ type: 'tool_use', name: 'dory:dory_recall' }, text('It says so.')], 3],
    ]),
    claudeAi('b', [
      ['human', 'Without parents.'],
      ['assistant', 'In order.'],
    ]),
  ]);
  t.same(said, [
    'person: Typed.',
    'assistant: Second try.',
    'person: And Dory?',
    'person: Without parents.',
    'assistant: In order.',
  ]);
});

t.test('an export reads the same as a file, wrapped, split, zipped, unpacked or saved by an editor', async (t) => {
  const chats = [chatGpt('a', [['user', 'Café {one}.']]), chatGpt('b', [['user', 'Two "\\".']])];
  const split = {
    'conversations-000.json': JSON.stringify([chats[0]]),
    'conversations-001.json': JSON.stringify([chats[1]]),
    'conversations-002.json': '[]',
    'shared_conversations.json': '[{"id":"a"}]',
    'file-upload.json': JSON.stringify([chatGpt('z', [['user', 'Uploaded.']])]),
    '__MACOSX/._conversations-000.json': '\0\x05',
  };
  for (const [name, content] of Object.entries(split)) save(content, `folder/${name}`);
  for (const at of [0, 1]) save(zip({ 'conversations.json': JSON.stringify([chats[at]]) }), `zips/part-${at}.zip`);
  const { items } = await read(chats);
  t.equal(items.length, 2);
  const pretty = `\ufeff\n${JSON.stringify(chats, null, 2)}\n\n`.replaceAll('\n', '\r\n');
  for (const form of [
    { conversations: chats },
    pretty,
    chats.map((chat) => JSON.stringify(chat)).join('\n'),
    zip(split),
  ])
    t.hasStrict(await read(form), { items, problems: [] });
  for (const folder of ['folder', 'zips']) t.strictSame((await imported(dory.path('saved', folder))).items, items);
});

t.test('what is broken or past a limit is named, and costs only itself', async (t) => {
  const good = JSON.stringify(chatGpt('a', [['user', 'Kept.']]));
  const after = (rest) => read(`[${good},${rest}`);
  t.hasStrict(await after(`{"mapping":nope},${good}]`), {
    problems: ['2 not_json'],
    said: ['person: Kept.', 'person: Kept.'],
  });
  t.hasStrict(await after(good.slice(0, 50)), { problems: ['2 cut_short'], said: ['person: Kept.'] });
  t.same((await after('')).problems, ['2 cut_short']);
  t.hasStrict(await after(`{"a":"${'x'.repeat(65 << 20)}"},${good}]`), {
    problems: ['2 too_long'],
    said: ['person: Kept.', 'person: Kept.'],
  });
  t.same((await read(`[{"mapping":${'{"a":'.repeat(1000)}`)).problems, ['1 too_deep']);
  const circle = chatGpt('a', [
    ['user', 'One.', { parent: 1 }],
    ['user', 'Two.'],
  ]);
  t.same((await read([circle])).said, ['person: One.', 'person: Two.']);

  const archive = zip({ 'conversations.json': `[${good}]` });
  const central = archive.indexOf('PK\x01\x02');
  const altered = (change) => {
    const copy = Buffer.from(archive);
    change(copy);
    return copy;
  };
  const refused = [
    [archive.subarray(0, -30), 'damaged'],
    [altered((bytes) => bytes.writeUInt32LE(2 ** 31, central + 24)), 'too_large'],
    [altered((bytes) => bytes.writeUInt32LE(10, central + 24)), 'damaged'],
    [altered((bytes) => bytes.writeUInt16LE(1, central + 8)), 'encrypted'],
    [zip({ 'inner.zip': archive }), 'unknown_format'],
    [zip({ 'a.json': `[${good}]`, 'b.eml': mail({ From: 'a@b.example' }, 'Hi') }), 'mixed_formats'],
    [{ data_files: [{ export_url: 'https://example.org' }] }, 'unknown_format'],
    ['[]', 'empty'],
  ];
  for (const [content, reason] of refused) await t.rejects(read(content), { reason });
});

t.test('a reading goes on from any bookmark, unless the file has changed', async (t) => {
  const chats = Array.from({ length: 9 }, (_, id) => chatGpt(`c${id}`, [['user', 'word '.repeat(10_000)]]));
  const path = save(chats);
  const { steps } = await imported(path);
  t.ok(steps.length > 2);
  for (const [at, { bookmark }] of steps.entries()) {
    const before = steps.slice(0, at + 1).flatMap(({ items }) => items);
    const { items } = await imported(path, bookmark);
    t.equal(new Set([...before, ...items].map(({ ref }) => ref)).size, 9);
    t.ok(before.length + items.length <= 10, 'at most one conversation is read twice');
  }
  dory.write(path, JSON.stringify(chats.slice(1)));
  await t.rejects(imported(path, steps[0].bookmark), { reason: 'changed' });
});

const [ANA, BEN] = ['=?utf-8?q?Ana_L=C3=B3pez?= <Ana@shop.example>', 'Ben <ben@shop.example>'];
const THREAD = [
  mail(
    { From: BEN, To: ANA, 'Delivered-To': 'ana@shop.example', 'Message-ID': '<1@x>' },
    'When?\nFrom now on, ask.\n\n-- \nBen, CTO',
  ),
  mail(
    { From: ANA, To: BEN, Subject: 'RE: Rollout', 'Message-ID': '<2@x>', References: '<1@x>' },
    'On Friday.\n\nSent from my iPhone\n\nOn Mon, 2 Mar 2026 at 10:30, Ben <ben@shop.example>\nwrote:\n> When?',
  ),
];

t.test('mail: what each sender wrote, without quotations, signatures or forwards', async (t) => {
  const from = (more, body) => mail({ From: ANA, To: BEN, ...more }, body);
  const { said, items, problems } = await read(
    mbox([
      ...THREAD,
      from({}, 'Outlook.\n\nFrom: Ben\nSent: Monday\nTo: Ana\n\nHis words.'),
      from({}, 'See below.\n\n---------- Forwarded message ---------\nHis words.'),
      from({}, '> First?\nYes.\n\n> Second?\nNo.'),
      from(
        { 'Content-Type': 'text/html' },
        '<style>p{}</style><p>In <b>HTML</b> &amp; so.</p><blockquote>His.</blockquote>',
      ),
      from(
        { 'Content-Type': 'text/plain; charset=iso-8859-1', 'Content-Transfer-Encoding': 'quoted-printable' },
        'Caf=E9.',
      ),
      from({ 'Authentication-Results': 'mx; dmarc=fail' }, 'Forged.'),
      from({ Date: '01/02/2026' }, 'Undated.'),
      from({ 'X-Gmail-Labels': 'Unread,Spam' }, 'Buy now.'),
      from({}, '> Only a quotation.'),
    ]),
  );
  t.same(
    said.map((each) => each.replace(/\n+/g, ' ')),
    [
      'other: When? From now on, ask.',
      ...['On Friday.', 'Outlook.', 'See below.', 'Yes. No.', 'In HTML & so.', 'Café.'].map(
        (text) => `person: ${text}`,
      ),
      'other: Forged.',
      'person: Undated.',
    ],
  );
  t.hasStrict(items[1], { speaker: 'Ana López', conversation: '1@x', ref: '2@x', title: 'Rollout', at: 1772443800000 });
  t.same(problems, ['9 ambiguous_date', '10 discarded', '11 no_text']);
  t.same((await read(`\ufeff${THREAD[0].replaceAll('\n', '\r\n')}`)).items, items.slice(0, 1), 'an eml file');
});

t.test('whose mail it is comes from where it was sent or who is on it, and is never a toss-up', async (t) => {
  const roles = async (mails) =>
    (await read(mbox(mails.map((headers) => mail(headers, 'Hi.'))))).items.map(({ role }) => role);
  const pair = [
    { From: ANA, To: BEN },
    { From: BEN, To: ANA },
  ];
  t.same(await roles(pair), ['other', 'other']);
  t.same(await roles([...pair, { From: 'cy@shop.example', To: ANA }]), ['person', 'other', 'other']);
  t.same(await roles([pair[0], { ...pair[1], 'X-Gmail-Labels': 'Sent' }]), ['other', 'person']);
});

t.test('a mail that is built to be slow, deep or huge costs only itself', async (t) => {
  const nested = Array.from(
    { length: 80 },
    (_, at) => `--b${at}\nContent-Type: multipart/mixed; boundary=b${at + 1}\n`,
  );
  const multipart = { From: BEN, 'Content-Type': 'multipart/mixed; boundary=b0' };
  const attached = `--b0\n\nSee the file.\n--b0\nContent-Type: video/mp4\n\n${`${'A'.repeat(999)}\n`.repeat(5000)}--b0--`;
  const slow = mail({ From: BEN }, `x${' on at'.repeat(20_000)}`);
  const { said, problems } = await read(mbox([mail(multipart, nested.join('\n')), slow, mail(multipart, attached)]));
  t.same([said, problems], [['other: See the file.'], ['1 too_deep', '2 too_complex']]);
});

t.test('any objects, printed any way and cut into any chunks, come back the same', async (t) => {
  const tricky = fc.string({ unit: fc.constantFrom('{', '}', '[', '"', '\\', 'é', '😀', '\n') });
  const objects = fc.array(fc.dictionary(tricky, fc.oneof(tricky, fc.jsonValue())));
  const property = fc.asyncProperty(objects, fc.nat(2), fc.integer({ min: 1, max: 40 }), async (all, indent, size) => {
    const found = [];
    for await (const bytes of jsonObjects(inChunks(Buffer.from(JSON.stringify(all, null, indent)), size)))
      found.push(JSON.parse(bytes));
    return JSON.stringify(found) === JSON.stringify(all);
  });
  await holds(t, property);
});

t.test('any mails, with any line ends and cut into any chunks, come back the same', async (t) => {
  const line = fc.constantFrom('From a@b.example 2026', '>From here', 'To: x', '', 'é', 'long '.repeat(150));
  const mails = fc.array(fc.array(line).map((lines) => mail({ From: BEN }, lines.join('\n'))));
  const ends = fc.constantFrom('\n', '\r\n', '\r');
  const property = fc.asyncProperty(mails, ends, fc.integer({ min: 1, max: 3000 }), async (all, end, size) => {
    const found = [];
    for await (const { bytes } of mailsIn(inChunks(Buffer.from(mbox(all).replaceAll('\n', end)), size)))
      found.push(bytes.toString().trim());
    return JSON.stringify(found) === JSON.stringify(all.map((each) => each.trim()));
  });
  await holds(t, property);
});

t.test('in any tree of edits both formats give the line to the newest turn, and no field can crash them', async (t) => {
  const tree = fc
    .array(fc.nat(), { minLength: 1, maxLength: 12 })
    .map((picks) => picks.map((pick, at) => (pick % (at + 1)) - 1));
  const branches = fc.asyncProperty(tree, async (parents) => {
    const line = [];
    for (let at = parents.length - 1; at >= 0; at = parents[at]) line.unshift(`person: Turn ${at}`);
    const first = await read([
      chatGpt(
        'a',
        parents.map((parent, at) => ['user', `Turn ${at}`, { parent }]),
      ),
    ]);
    const second = await read([
      claudeAi(
        'a',
        parents.map((parent, at) => ['human', `Turn ${at}`, parent]),
      ),
    ]);
    return String(first.said) === String(line) && String(second.said) === String(line);
  });
  await holds(t, branches, 40);

  const sample = [
    chatGpt('a', [
      ['user', 'One.'],
      ['assistant', 'Two.'],
    ]),
    claudeAi('b', [['human', [{ type: 'text', text: 'One.' }]]]),
  ];
  const spoilt = fc.asyncProperty(
    fc.constantFrom(...sample),
    fc.nat(40),
    fc.jsonValue(),
    async (chat, target, value) => {
      let seen = 0;
      const json = JSON.stringify(chat, (key, own) => (key !== '' && seen++ === target ? value : own));
      const { items } = await read(`[${JSON.stringify(chat)},${json}]`);
      return items.length > 0 && items.every(({ text, at }) => typeof text === 'string' && !Number.isNaN(at));
    },
  );
  await holds(t, spoilt, 200);
});

const atomsOf = async ({ source_id }) => (await dory.revealed()).filter(({ origin }) => origin.source === source_id);

t.test('the approval names the format, and a newer export adds only what is new', async (t) => {
  const turns = [
    ['user', 'We deploy on Fridays.'],
    ['assistant', 'Noted, on Fridays.'],
  ];
  const exported = (chats) => zip({ 'conversations.json': JSON.stringify(chats), 'user.json': '{"id":"user-1"}' });
  const march = save(exported([chatGpt('a', turns)]), 'march.zip');
  t.equal((await dory.dory(`import ${march} --domain work`)).code, 4);
  t.match((await dory.ask('approve list')).intents[0].summary[0], 'which is a ChatGPT export');
  const first = await dory.person(`import ${march} --domain work`);
  t.hasStrict(first, { format: 'chatgpt', added: 2, nothing_added: null });
  const ids = (await atomsOf(first)).map(({ atom_id }) => atom_id);

  const longer = chatGpt('a', [...turns, ['user', 'Mondays too.']], { title: 'Renamed since' });
  const april = save(exported([chatGpt('b', [['user', 'A new chat.']]), longer]), 'april.zip');
  const second = await dory.person(`import ${april}`);
  t.match(second, { added: 2, known: 2, domain: 'work', notice: /like an earlier export/ });
  t.same((await atomsOf(second)).map(({ atom_id }) => atom_id).slice(0, 2), ids, 'what was known moves along');
  t.match(await dory.person(`import ${april}`), { added: 0, nothing_added: /imported before/ });

  await dory.ask(`source set ${second.source_id} --contained`);
  t.same(await dory.listed(), []);
  const may = save([chatGpt('c', [['user', 'Later still.']]), longer], 'may.json');
  t.match(await dory.person(`import ${may}`), { added: 1, contained: true, notice: /earlier export .* is contained/ });
  t.same(await dory.listed(), []);
});

t.test('mail is contained until the person says otherwise, and --me settles whose it is', async (t) => {
  const path = save(mbox(THREAD).replace(/Delivered-To.*\n/, ''), 'takeout');
  const first = await dory.person(`import ${path}`);
  t.match(first, { format: 'mail', added: 2, contained: true, notice: /It is mail/ });
  t.same(await dory.listed(), []);
  t.hasStrict(await dory.person(`import ${path} --no-contained --domain work --me ANA@shop.example`), {
    added: 0,
    known: 2,
  });
  t.match((await dory.ask('brain list')).atoms, [{ text: 'On Friday.', role: 'person' }, { role: 'other' }]);
});

t.test("the MCP memory server's graph becomes an assistant's notes", async (t) => {
  const graph = [
    { type: 'entity', name: 'John_Smith', entityType: 'person', observations: ['Maintains the parser'] },
    { type: 'entity', name: 'Heron', entityType: 'project', observations: [] },
    { type: 'relation', from: 'John_Smith', to: 'Heron', relationType: 'works_on' },
    { type: 'entity' },
  ];
  const answer = await dory.person(`import ${save(graph.map((line) => JSON.stringify(line)).join('\n'))}`);
  t.match(answer, { format: 'mcp-memory', problems: [{ line: 4, cause: 'bad_field' }] });
  t.same(
    (await atomsOf(answer)).map(({ role, text }) => `${role} ${text}`),
    ['assistant John Smith: Maintains the parser', 'assistant Heron: project', 'assistant John Smith works on Heron'],
  );
});

t.test('what cannot be imported as asked is refused with the reason', async (t) => {
  const chat = save([claudeAi('q', [['assistant', [{ type: 'tool_use' }]]])]);
  const cases = [
    [chat, 'IMPORT_EMPTY', /Claude\.ai export, with no words/],
    [`${chat} --watch`, 'CLI_USAGE', /only JSON Lines/],
    [`${chat} --me ana@shop.example`, 'CLI_USAGE', /for mail/],
    [save('%PDF-1.7'), 'IMPORT_EMPTY', /add-root/],
  ];
  for (const [rest, code, message] of cases)
    t.match((await dory.dory(`import ${rest} --passphrase-stdin`, { input: PASSPHRASE })).error, { code, message });
});
