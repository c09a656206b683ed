import { generateKeyPairSync } from 'node:crypto';
import fc from 'fast-check';
import t from 'tap';
import { scrubSecrets } from '../../src/text/secrets/scrub.ts';

// Tokens are put together here, so that no scanner takes this file for a leak.
const filler = (length, alphabet = 'aB3dE5gH7jK9mN1pQ') => alphabet.repeat(length).slice(0, length);
const hex = (length) => filler(length, '3fa9c07be1d5');
const jwt = ['ey', `J${filler(30)}.ey`, `J${filler(40)}.${filler(43)}`].join('');

const TOKENS = [
  ['sk-', `ant-api03-${filler(90)}`],
  ['sk-', `proj-${filler(60)}`],
  ['sk_', `live_${filler(24)}`],
  ['gh', `p_${filler(36)}`],
  ['github_', `pat_${filler(22)}_${filler(59)}`],
  ['gl', `pat-${filler(20)}`],
  ['AK', `IA${filler(16, 'QW3RT7ZP')}`],
  ['AI', `za${filler(35)}`],
  ['xo', `xb-1234567890-1234567890-${filler(24)}`],
  ['np', `m_${filler(36)}`],
  ['h', `f_${filler(34)}`],
  ['S', `G.${filler(22)}.${filler(43)}`],
  ['do', `p_v1_${hex(64)}`],
  ['123456789:', `AA${filler(33)}`],
  ['AGE-SECRET', `-KEY-1${filler(58, 'QW3RT7ZP')}`],
  ['$2', `b$12$${filler(53)}`],
  [jwt],
].map((pieces) => pieces.join(''));

/** The credential stands between « and ». */
const MARKED = [
  'postgres://app:«s3cr3t»@db.internal:5432/app',
  'mongodb+srv://root:«p@ss!word»@cluster0.example.net/?retryWrites=true',
  'redis://:«swordfish»@localhost:6379',
  'amqp://guest:«ab/cd+ef»@queue',
  `git clone https://«${hex(40)}»@example.com/a/b.git`,
  'Server=db;User Id=sa;Password=«Tr0ub4dor»;Encrypt=true',
  'user:«pw123»@tcp(127.0.0.1:3306)/app',
  `https://example.com/v1?api_key=«${hex(32)}»&page=2`,
  `https://hooks.slack.com/services/«T0000/B0000/${filler(24)}»`,
  `curl -H "Authorization: Bearer «${filler(30)}»" https://example.com`,
  'Authorization: Basic «dXNlcjpwYXNz»',
  `X-Api-Key: «${hex(32)}»`,
  `Cookie: «sid=${hex(24)}; theme=dark»`,
  'curl -u admin:«hunter2» https://example.com',
  'mysql -u root -p«hunter2» shop',
  'sshpass -p «swordfish» ssh box',
  'docker login -u me -p "«two words»" registry',
  'deploy --password «swordfish» --verbose',
  `deploy --token=«${hex(20)}»`,
  "CREATE USER a IDENTIFIED BY '«swordfish»';",
  'machine example.com login ana password «swordfish»',
  'export DB_PASSWORD=«swordfish»',
  'PGPASSWORD=«postgres» psql -h db',
  `AWS_SECRET_ACCESS_KEY=«/${filler(20)}/${filler(18)}»`,
  `MAPS_KEY_PROD="«${filler(24)}»"`,
  '{"user":"ana","password":"«it\\"s-mine»","port":5432}',
  '"{\\"client_secret\\": \\"«abc123def»\\"}"',
  'db:\n  password: «swordfish»\n  port: 5432',
  '- name: DB_PASSWORD\n  value: «swordfish»',
  "const apiKey = '«abcdef123456»';",
  '<password>«swordfish»</password>',
  '**Password:** «hunter2»',
  'my wifi password is «sunflower»',
  'My password is «Tr0ub4dor&3», please remember it.',
  'The password for the staging database is «hunter2».',
  'the passphrase is «purple monkey dishwasher».',
  'my password is «sunshine» and my user name is ana',
  'The admin password is "«open sesame»" for now',
  'I changed my password to «Winter2026!»',
  'log in with user ana and password «hunter2» then click save',
  'use «hunter22» as the password',
  'login: admin / «Passw0rd»',
  'Mein WLAN-Passwort ist «Sonne123»',
  '我的密码是«abc12345»，别忘了',
  'the PIN is «4821»',
  '{"passphrase": "«correct horse battery staple»"}',
  'my password is «monkey»',
  'The wifi password is «sunflower» at the office',
  'The password I set yesterday is «Xk29fjs»',
  'Password: «correct horse battery staple»',
  'user admin pass «s3cret99»',
  'docker run -e POSTGRES_PASSWORD=«mysecretpassword» -d postgres',
  'jwt_secret: «mysupersecret»',
  'echo «hunter2» | sudo -S ls',
  'The door code is «4821», top floor',
  'My bank card PIN: «0042»',
  `here is the token «${filler(32)}» for staging`,
  `Our Datadog API key is «${hex(32)}».`,
  'seed phrase: «apple river stone cloud maple tiger lemon orbit piano quilt robot sugar»',
  'My recovery codes are «a1b2c-3d4e5, f6a7b-8c9d0» so keep them',
  'card «4111 1111 1111 1111» exp 12/29 cvv «123»',
  'Amex «3782-822463-10005».',
  'pay with «5555555555554444»',
];

const HARMLESS = [
  `commit ${hex(40)} fixes it`,
  'id 123e4567-e89b-12d3-a456-426614174000',
  'session_id: 123e4567-e89b-12d3-a456-426614174000',
  '/Users/ana/src/app/secrets/token.ts:12:5',
  'at 2026-03-02T09:30:00Z, or 1772443800004 in milliseconds',
  'order 4111 1111 1111 1112',
  'token = getToken()',
  'login({ user, password: input, token: accessToken })',
  'const password = req.body.password;',
  'password = os.environ["DB_PASSWORD"]',
  'connect(user=user, password=db_password)',
  'interface Login { password: string; token: Token }',
  'PASSWORD=$DB_PASSWORD',
  `token: \${{ secrets.GITHUB_TOKEN }}`,
  `postgres://app:\${PASSWORD}@db/app`,
  'API_KEY=<your key>',
  'OPENAI_API_KEY=sk-...',
  'PWD=/home/ana/src',
  'password_file: /run/secrets/db',
  'max_tokens=4096, token: 512',
  '{ total: 3, pass: 3 }',
  'Authorization: Bearer $TOKEN',
  'Bearer authentication is required',
  'the password is wrong',
  'The password is incorrect!',
  'The password is hashed with bcrypt.',
  'The password is stored in 1Password',
  'my password is too short',
  'the password is 12 characters long',
  'Forgot password: send a reset link',
  'The token is expired and the key is missing.',
  'The --password flag is deprecated',
  'docker login --password-stdin',
  'mysql -u root -p shop',
  'mkdir -p src && docker run -p 8080:80 web',
  'http://localhost:3000/@ana and git@example.com:a/b.git',
  'sk-learn-compatible-estimators',
  'pin node to 20.11 and pin 13 is the LED',
  'A seed phrase is the list of words that you need for the wallet and must never share with anyone',
  'The file starts with -----BEGIN PRIVATE KEY----- and then the body.',
  'The launch codename is heron',
];

t.test('a vendor token is removed wherever it stands', async (t) => {
  for (const token of TOKENS) {
    t.equal(scrubSecrets(`try ${token}, then "${token}".`), 'try [secret], then "[secret]".', token.slice(0, 5));
  }
  t.equal(scrubSecrets(`notes_${TOKENS[3]}.md`), 'notes_[secret].md', 'in a file name');
});

t.test('a credential is known by its place, and only it is removed', async (t) => {
  for (const marked of MARKED) {
    const expected = marked.replace(/«[^»]*»/g, '[secret]');
    t.equal(scrubSecrets(marked.replace(/[«»]/g, '')), expected, expected);
  }
});

t.test('what only looks like a credential stays', async (t) => {
  for (const text of HARMLESS) t.equal(scrubSecrets(text), text, text);
});

t.test('a private key is removed, whole or in part', async (t) => {
  const pem = generateKeyPairSync('rsa', { modulusLength: 1024 })
    .privateKey.export({ type: 'pkcs8', format: 'pem' })
    .trim();
  const lines = pem.split('\n');
  const forms = {
    whole: pem,
    'with escaped newlines': lines.join('\\n'),
    'on one line': lines.join(' '),
    quoted: lines.join('\n> '),
    'without its end': lines.slice(0, 5).join('\n'),
    'without its beginning': lines.slice(4).join('\n'),
    'without armour': lines.slice(1, -1).join(''),
  };
  for (const [form, key] of Object.entries(forms)) {
    t.equal(scrubSecrets(`Mine:\n${key}\nWhy is it refused?`), 'Mine:\n[secret]\nWhy is it refused?', form);
  }
  t.equal(scrubSecrets(`${forms['without its end']}\nand\n${pem}`), '[secret]\nand\n[secret]', 'one after another');
});

t.test('scrubbing twice changes nothing more', async (t) => {
  const piece = fc.constantFrom(
    ...TOKENS,
    ...HARMLESS,
    ...MARKED.flatMap((text) => text.split(/[«»]/)),
    ' ',
    '\n',
    '"',
  );
  const texts = fc.sample(fc.array(piece, { maxLength: 8 }), { seed: 1, numRuns: 2000 });
  const once = texts.map((pieces) => scrubSecrets(pieces.join('')));
  t.same(once.map(scrubSecrets), once);
});

t.test('a megabyte of repeats does not hide the credential after it', async (t) => {
  for (const unit of [
    'a',
    '1',
    'token=',
    'eyJ',
    'password is ',
    '://a:',
    '"',
    '-----BEGIN PRIVATE KEY-----',
    'curl ',
  ]) {
    const scrubbed = scrubSecrets(`${unit.repeat(2 ** 20 / unit.length)}\nthen ${TOKENS[3]}`);
    t.ok(scrubbed.endsWith('[secret]') && !scrubbed.includes(TOKENS[3]), unit);
  }
});
