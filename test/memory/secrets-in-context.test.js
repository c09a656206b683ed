import { appendFileSync } from 'node:fs';
import t from 'tap';
import { Drafter } from '../../src/ingest/drafts.ts';
import { SCRUBBED_BY } from '../../src/ingest/upgrading.ts';
import { passageOf } from '../../src/text/passages.ts';
import { scrubSecrets } from '../../src/text/secrets/scrub.ts';
import { digest } from '../../src/text/statement.ts';
import { Hosted } from '../support/in-process.js';
import { eventually } from '../support/scratch.js';

const HEX = '9f86d081884c7d659a2feaa0c55ad015';
const plain = (marked) => marked.replace(/[«»]/g, '');
const scrubbed = (marked) => marked.replace(/«[^»]*»/g, '[secret]');

const TEXTS = [
  'creds are ana:«Vx7$kkP0q1»',
  'the credentials for staging are admin / «hunter22»',
  'ssh in as deploy with «Xk9!mPq2#vLw»',
  'log in to the router as root using «tulip-4471».',
  'user ana, pass «s3cretpw»',
  'ssh in as deploy with "«Qr7 tLm4 zBx»"',
  'пароль от сервера: «Hh3kkP8q2w»',
  '«Xk9!mPq2#vLw»',
  '| Host | User | Password |\n|---|---|---|\n| db1 | ana | «marzipan» |\n| db2 | bo | `«Tr0ub4dor&3»` |\n| db3 | cy | n/a |',
  'name,password,note\n"Doe, J",«hunter22»,first\nbo,"«a,b9!xyz»",second',
  'host\tAPI key\nprod\t«a8Kd93jfK2m1x0Pq»',
  'USER    PASSWORD\nana     «hunter22»',
  '| User | ana |\n| Password | «hunter22» |\n| Host | postgres1 |',
  '## Database password\n\n«marzipan»\n\nRotate it monthly.',
  'Password:\n```\n«hunter22»\n```\npostgres16',
  `**API key:**\n\n\`\`\`text\n«${HEX}»\n\`\`\``,
  `WORKER_SEED=«${HEX}»`,
  `hashPepper: "«${HEX}»"`,
  'Password\n--------\n«Welcome!»',
  '## DB password\nThe current one is «k8Jd02mZq», rotate it.',
  'creds are ana:«marzipan»',
  '## Secrets\n\nvault-prod-01',
  'RANDOM_SEED=42 and seed: db/seeds/2024_users.sql',
  `commit ${HEX}12345678`,
  '123e4567-e89b-12d3-a456-426614174000',
  'connect as admin with OAuth2',
  'log in as ana with ~/.ssh/id_ed25519',
  '## Password reset\n\nargon2id',
  '## Password\n\nAsk the office manager for it.',
  '| Suite | Pass | Fail |\n|---|---|---|\n| unit | 1204 | 0 |',
  '| Token | Meaning |\n|---|---|\n| IDENT | a name |',
];

t.test('a credential is known by its surroundings, and only it is removed', async (t) => {
  for (const marked of TEXTS) {
    t.equal(scrubSecrets(plain(marked)), scrubbed(marked), marked);
    t.equal(scrubSecrets(scrubbed(marked)), scrubbed(marked), 'twice');
  }
});

const NAMES = { speaker: null, at: 1, conversation: 'c', ref: null, title: null, place: null };
const CONVERSATIONS = [
  ['What is the database password?', '«hunter22»', 'I ran it with `«hunter22»`.'],
  ['It wants the sudo password. Can you send it?', '«marzipan»'],
  ['Please paste the passphrase.', '«correct horse battery staple»'],
  ['I need the password for staging.', "ok, it's «tulip-4471»"],
  ['Which API key should I use?', `«${HEX}»`],
  ['What is the verification code?', '«482913»'],
  ['Shall I reset the password?', 'continue'],
  ['Shall I add the password check?', 'yes please do that'],
  ['Which commit broke the password form?', `${HEX}12345678`],
  ['What is the password?', '«p@ss.word1»'],
  ['Username and password?', 'ana / «hunter22»'],
  ['Should the password be hashed with bcrypt or scrypt?', 'bcrypt'],
  ['I fixed the password form. Which page next?', 'settings'],
  ['Should I add password validation?', 'add validation rules'],
  ['Should I refactor the token refresh?', 'gpt-4o-mini'],
  ['Which branch?', 'release2026'],
];

t.test('an answer is known by its question', async (t) => {
  for (const turns of CONVERSATIONS) {
    const drafter = new Drafter();
    const said = turns.map((text, at) =>
      drafter.draft({ ...NAMES, text: plain(text), role: at % 2 ? 'person' : 'assistant' }),
    );
    t.same(
      said.map(({ passages }) => passages[0].text),
      turns.map(scrubbed),
    );
  }
});

t.test('a column is followed through all the passages of a long table', async (t) => {
  const rows = Array.from({ length: 90 }, (_, at) => `| host-${at} | marzipan${at} |`);
  const text = ['| Host | Password |', '|---|---|', ...rows].join('\n');
  t.notMatch(
    JSON.stringify(new Drafter().draft({ ...NAMES, text, role: 'person' }).passages.map((each) => each.text)),
    /marzipan/,
  );
});

t.test('folding a paste does not part a credential from the label that gives it away', async (t) => {
  const entry = (value) => `Region: north\nCluster: orders\nOwner: platform\nPassword:\n${value}`;
  const text = `these are all failing\n\`\`\`\n${['marzipan7', 'quince42x'].map(entry).join('\n')}\n\`\`\``;
  const kept = JSON.stringify(
    new Drafter().draft({ ...NAMES, text, role: 'person' }).passages.map((each) => each.text),
  );
  t.match(kept, /repeated lines/);
  t.notMatch(kept, /marzipan|quince/);
});

t.test('the question may have come in an earlier reading', async (t) => {
  const dory = await Hosted.onboarded(t);
  const line = (type, uuid, text) =>
    `${JSON.stringify({ type, uuid, sessionId: 's', cwd: dory.home, timestamp: '2026-05-01T10:00:00Z', message: { role: type, content: [{ type: 'text', text }] } })}\n`;
  const path = dory.write(
    '.claude/projects/p/s.jsonl',
    line('user', 'a', 'Migrate the database.') + line('assistant', 'b', 'What is the database password?'),
  );
  await dory.person('source connect --kind claude-code');
  await dory.idle();
  await dory.restart();
  appendFileSync(path, line('user', 'c', 'marzipan'));
  await eventually(async () => (await dory.revealed()).length === 3);
  t.equal((await dory.revealed()).at(-1).text, '[secret]');
});

/** Makes the atoms that hold `[secret]` as an earlier scrubber left them. */
function unscrub({ store, memory }, value) {
  store.write((tx) => {
    for (const n of memory.atoms.all()) {
      const { text, title, conversation, ref } = memory.atoms.read(n);
      if (!text.includes('[secret]')) continue;
      const old = passageOf(text.replace('[secret]', value), title).text;
      const copy = memory.transitions.replace(tx, n, old);
      tx.sql('UPDATE passages SET origin = ? WHERE atom = ?').run(
        digest(conversation, ref, 'person', null, title, old),
        copy,
      );
    }
    store.setSetting(SCRUBBED_BY, 1);
  });
}

const NOTES = '# Hosts\n\nJust ssh in as ana with hunter22 on the billing box.\n\n## Database password\n\nhunter22\n';

async function withOldNotes(t) {
  const dory = await Hosted.onboarded(t);
  dory.write('notes/hosts.md', NOTES);
  await dory.person(`source add-root ${dory.path('notes')} --domain work`);
  await dory.idle();
  unscrub(dory.services, 'hunter22');
  await dory.idle();
  return dory;
}

async function readAgain(dory) {
  dory.write('notes/hosts.md', `${NOTES}\n## Other\n\nWe deploy on Fridays.\n`);
  await eventually(async () => (await dory.listed()).includes('We deploy on Fridays.'));
  await dory.idle();
}

t.test('what is stored is scrubbed before anything is said, and keeps its rule', async (t) => {
  const dory = await withOldNotes(t);
  const [creds] = await dory.revealed();
  t.match(creds.text, 'hunter22');
  await dory.ask(`rule add --atom ${creds.atom_id}`);
  const { store } = dory.services;
  store.sql("INSERT INTO questions VALUES (9999, 'cli', 'ssh in as ana with hunter22')").run();
  store.sql("INSERT INTO pins VALUES ('qst_a', 'can I ssh in as ana with hunter22', NULL, 'cli', 'cli', 1)").run();
  await dory.restart();
  t.same(await dory.listed(), ['[secret]']);
  const kept = dory.services.store.sql(
    'SELECT text FROM passages UNION ALL SELECT text FROM questions UNION ALL SELECT question FROM pins',
  );
  t.notMatch(kept.pluck().all().join(), /hunter22/);

  await readAgain(dory);
  t.equal((await dory.revealed()).length, 3, 'reading again doubles nothing');
  t.same((await dory.listed()).sort(), ['We deploy on Fridays.', '[secret]']);
});

t.test('what was erased with its credential does not return without it', async (t) => {
  const dory = await withOldNotes(t);
  await dory.person(`forget ${(await dory.revealed())[0].atom_id}`);
  await dory.restart();
  await readAgain(dory);
  t.notMatch(JSON.stringify(await dory.revealed()), /billing box/);
});

t.test('an older export is scrubbed on its way in', async (t) => {
  const old = await withOldNotes(t);
  await old.person(`export ${old.path('old.jsonl')}`);
  const dory = await Hosted.onboarded(t);
  await dory.person(`import ${old.path('old.jsonl')}`);
  t.same((await dory.revealed()).map(({ text }) => text).sort(), [
    'Just ssh in as ana with [secret] on the billing box.',
    '[secret]',
  ]);
});

t.test('a restored backup is scrubbed, with the facts distilled from it and their quotations', async (t) => {
  const dory = await withOldNotes(t);
  const { store, memory } = dory.services;
  const evidence = memory.atoms.all().at(-1);
  store.write((tx) => {
    const as = { role: 'person', form: 'words', speaker: null, saidAt: 1, retired: 0 };
    memory.derivations.distil(
      tx,
      memory.transitions.reword(tx, evidence, 'The database takes hunter22.', as, []),
      evidence,
      'hunter22',
    );
  });
  await dory.ask('backup create');
  await dory.restart();
  await dory.person('backup restore');
  const atoms = await dory.revealed();
  t.notMatch(JSON.stringify(atoms), /hunter22/);
  t.match(
    atoms.find(({ evidence }) => evidence),
    { text: 'The database takes [secret].', evidence: { quote: '[secret]' } },
  );
});

t.test('nothing is said while the scrubbing cannot be finished', async (t) => {
  const dory = await withOldNotes(t);
  dory.services.store.sql("CREATE TRIGGER stuck BEFORE DELETE ON atoms BEGIN SELECT raise(ABORT, 'stuck'); END").run();
  await dory.restart();
  t.not((await dory.dory('brain list')).code, 0);
  t.equal((await dory.dory('status')).code, 0);
  dory.services.store.sql('DROP TRIGGER stuck').run();
  t.notMatch((await dory.listed()).join(), /hunter22/);
});
