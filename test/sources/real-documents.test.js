import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import t from 'tap';
import { readDocument } from '../../src/sources/document.ts';
import { BREAK, withWholeWords } from '../../src/sources/documents/hyphens.ts';
import { chatGpt, claudeAi, imported, mail, mbox, zip } from '../support/exports.js';
import { ROOT, Scratch } from '../support/scratch.js';

const dory = await Scratch.onboarded(t);
process.env.HOME = dory.home;
delete process.env.XDG_CONFIG_HOME;
const INPUTS = join(ROOT, 'test/fixtures/inputs');
const MAIL = 'import @/mail.eml --me ana@shop.example --no-contained';
const FOLDER = 'source add-root @/docs --no-contained';
const CASES = {
  'chatgpt-span-marks': [
    'import @/conversations.json',
    'person: How hot is cone six?',
    'assistant: Cone six is about 1222 degrees Celsius.',
  ],
  'claudeai-voice-note': [
    'import @/conversations.json',
    'person: I order the white clay from the quarry every March.',
    'assistant: I have noted that.',
  ],
  'docx-strikethrough': [FOLDER, 'person: The open day is on Saturday.'],
  'mail-cut-at-rule': [
    MAIL,
    'person: Two things from the meeting. We decided to buy the second kiln in April. The open day moves to the first Saturday of June.',
  ],
  'mail-quoted-header': [MAIL, 'person: Thursday suits me.'],
  'markdown-text-between-rules': [
    FOLDER,
    'person: **QUAY POTTERY** Our workshop is at the old rope works. Thank you for your order.',
  ],
  'obsidian-clipping': [FOLDER, 'other: I am seventy-one and I live in Aberdeen.'],
  'obsidian-scaffolding': [FOLDER],
  'pdf-hyphenation': [
    FOLDER,
    'person: The workshop has replaced every thermocouple in the large kiln, and the maintenance is now done each spring.',
  ],
};

for (const [name, [command, ...expected]] of Object.entries(CASES)) {
  t.test(name, async (t) => {
    cpSync(join(INPUTS, name), dory.path(name), { recursive: true });
    const { source_id } = await dory.person(command.replace('@', dory.path(name)));
    await dory.idle();
    const atoms = (await dory.revealed()).filter(({ origin }) => origin.source === source_id);
    const said = atoms.map(({ role, text }, at) => (role === atoms[at - 1]?.role ? text : `${role}: ${text}`));
    t.equal(said.join(' ').replace(/\s+/g, ' '), expected.join(' '));
  });
}

const read = async (name, content) => {
  const { items } = await readDocument(dory.home, dory.write(name, content), (text) => text);
  return items.map(({ role, text }) => `${role}: ${text.trim()}`);
};
const saved = (content) =>
  imported(dory.write('saved', typeof content === 'string' ? content : JSON.stringify(content)));
const PLAN = unzipSync(readFileSync(join(INPUTS, 'docx-strikethrough/docs/plan.docx')));
const W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';
const run = (text, properties = '') => `<w:r><w:rPr>${properties}</w:rPr><w:t>${text}</w:t></w:r>`;

t.test('Word: what is struck, deleted or hidden is left out, and what is inserted stays', async (t) => {
  const runs = [
    run('A', '<w:strike w:val="0"/><w:vanish w:val="false"/>'),
    run('x', '<w:strike w:val="0"/><w:dstrike/>'),
    run('x', '<w:vanish/>'),
    run('x', '<w:rStyle w:val="Unseen"/>'),
    '<w:del><w:r><w:delText>x</w:delText></w:r></w:del>',
    `<w:moveFrom>${run('x')}</w:moveFrom><w:ins>${run('B')}</w:ins>`,
  ];
  const parts = {
    'word/document.xml': `<w:document ${W}><w:body><w:p>${runs.join('')}</w:p></w:body></w:document>`,
    'word/styles.xml': `<w:styles ${W}><w:style w:type="character" w:styleId="Unseen"><w:rPr><w:vanish/></w:rPr></w:style></w:styles>`,
  };
  t.same(await read('a.docx', zip({ ...PLAN, ...parts })), ['person: AB']);
});

t.test('PDF: a hyphen at the end of a line stays only in a compound', async (t) => {
  const whole = (text) => withWholeWords(text.replaceAll('|', BREAK));
  t.equal(
    whole('well-|known, cloud-|based, up-to-|date, anti-|Stokes, 3-|4'),
    'well-known, cloud-based, up-to-date, anti-Stokes, 3-4',
  );
  t.equal(
    whole('re-|fire and re-fire, Wed-|nesday, self-|ish or selfish'),
    're-fire and re-fire, Wednesday, selfish or selfish',
  );
});

t.test('properties and quotation marks tell what the person took from others', async (t) => {
  const signed = (name) => zip({ ...PLAN, 'docProps/core.xml': `<p><dc:creator>${name}</dc:creator></p>` });
  t.match(await read('a.docx', signed('Ana López')), [/^person/], 'without a known name a signature tells nothing');
  dory.write('.gitconfig', '[user]\nname = Ana López\nemail = ana@shop.example\n');
  for (const [name, role] of [
    ['Lopez, Ana', 'person'],
    ['Microsoft Office User', 'person'],
    ['Ida Example', 'other'],
  ])
    t.match(await read('a.docx', signed(name)), [new RegExp(`^${role}`)], name);
  const heads = {
    '---\nsource: "https://blog.example/a"\n---': 'other',
    '---\nAuthor: Ida Example\n---': 'other',
    '+++\nauthors = ["Ida"]\n+++': 'other',
    '## Metadata\n- Author: [[Ida]]\n- Full Title: Soda': 'other',
    '[Read on Omnivore](https://omnivore.example/a)': 'other',
    '---\nauthor: "[[Ana Lopez]]"\nurl: https://ana.example/a\n---': 'person',
    '---\nauthor:\nurl: /about/\nsource: a phone call\n---': 'person',
  };
  for (const [head, role] of Object.entries(heads))
    t.equal((await read('a.md', `${head}\n\nI like soda.\n`)).at(-1), `${role}: I like soda.`, head);
  dory.write('vault/.obsidian/app.json', '{}');
  const note = '> I am a poet.\n\n> [!todo] Glaze\n> I buy it.\n\n## Open tasks\n```dataview\nTASK\n```\n\n## Log\n';
  t.same(await read('vault/a.md', note), ['other: > I am a poet.', 'person: > Glaze\n> I buy it.']);
  t.same(await read('a.md', '---\nDear Bo,\nthe plan: we fire on Monday.\n---\nBye.'), [
    'person: Dear Bo,\nthe plan: we fire on Monday.',
    'person: Bye.',
  ]);
});

const ANA = { From: 'ana@shop.example', 'Delivered-To': 'ana@shop.example' };

t.test("mail: the answered or forwarded mail is never the sender's, and their own lines stay", async (t) => {
  const headers = [
    '________________________________\nVon: Bo\nGesendet: Montag, 9. Februar 2026 16:10\nAn: Ana\n',
    '**De :** Bo\n\n**Envoyé :** lundi 9 février 2026\n',
    '发件人：Bo\n发送时间：2026年2月9日 16:10\n主题：船\n',
    'Saatja: Bo <bo@ferry.example>\nSaadetud: 9. veebruar 2026 16:10\nAdressaat: Ana\nTeema: Paat\n',
    '---------- Továbbított levél ---------\nKüldő: Bo <bo@ferry.example>\nDátum: hétfő\nTárgy: Hajó\n',
    'On Monday, February 9, 2026 at 04:10 PM, Bo <bo@ferry.example> wrote:\n',
    'po 9. 2. 2026 v 16:10 odesílatel Bo <bo@ferry.example>\nnapsal:\n\n>',
  ];
  const html = '<p>Yes.</p><hr><div id="divRplyFwdMsg"><b>From:</b> Bo<br><b>Sent:</b> Monday</div><p>I sell.</p>';
  const mails = [
    ...headers.map((header) => mail(ANA, `Yes.\n\n${header}${header.endsWith('>') ? ' ' : '\n'}I sell.`)),
    mail({ ...ANA, 'Content-Type': 'text/html' }, html),
    mail(ANA, 'Yes.\n\n---\nAna López\n+44 20 7946 0000'),
  ];
  t.same(
    (await saved(mbox(mails))).said,
    mails.map(() => 'person: Yes.'),
  );
  const trip = 'My trip:\n\nFrom: Leeds\nDate: 9 May\nTo: York\n\nI come by train.';
  t.same((await saved(mail(ANA, trip))).said, [`person: ${trip}`]);
});

t.test("Gmail's labels count in any language and encoding", async (t) => {
  const base64 = (text) => `=?UTF-8?B?${Buffer.from(text).toString('base64')}?=`;
  const gone = [
    'Papierkorb,Ungelesen',
    '=?UTF-8?Q?Archiv=C3=A9s,Brouillons?=',
    base64('迷惑メール'),
    'Bin',
    `${base64('Кор')}\n ${base64('зина')}`,
  ];
  const kept = ['=?UTF-8?Q?Archiv=C3=A9s,Envoy=C3=A9?=', 'Inbox,Concept', '"Old,Trash",Opened'];
  const { items, problems } = await saved(
    mbox([...gone, ...kept].map((labels, at) => mail({ From: `p${at}@x.example`, 'X-Gmail-Labels': labels }, 'Hi.'))),
  );
  t.same(
    problems,
    gone.map((_, at) => `${at + 1} discarded`),
  );
  t.same(
    items.map(({ role }) => role),
    ['person', 'other', 'other'],
  );
});

t.test('chats: a pasted attachment is a part of its own, and content of an unknown kind is reported', async (t) => {
  const chat = claudeAi('a', [
    ['human', 'Why?'],
    ['human', [{ type: 'hologram' }]],
    ['robot', 'Beep.'],
  ]);
  chat.chat_messages[0].attachments = ['paste-2.txt', 'tax.pdf', ''].map((file_name, at) => ({
    file_name,
    extracted_content: `Log ${at}`,
  }));
  const { items, problems } = await saved([chat]);
  t.same(
    items.map(({ parts }) => parts),
    [
      [
        { text: 'Why?', role: 'person' },
        { text: '\n\nLog 0', role: 'other' },
        { text: '\n\nLog 2', role: 'other' },
      ],
    ],
  );
  t.same(problems, ['1 unknown_content', '1 unknown_content']);
  const multimodal = (content_type) => ['user', { content_type: 'multimodal_text', parts: [{ content_type }] }];
  const turns = [['user', { content_type: 'hologram' }], multimodal('hologram'), multimodal('image_asset_pointer')];
  t.same((await saved(turns.map((turn, at) => chatGpt(`c${at}`, [turn])))).problems, [
    '1 unknown_content',
    '2 unknown_content',
  ]);
});

t.test("the MCP memory server's records are read from an array and below a comment too", async (t) => {
  const entity = { type: 'entity', name: 'Ana', observations: ['Likes tea'] };
  for (const text of [JSON.stringify([entity], null, 2), `// Saved\n${JSON.stringify(entity)}\n`])
    t.same((await saved(text)).said, ['assistant: Ana: Likes tea']);
});
