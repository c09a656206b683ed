// Writes a Dory home of the current format to test/fixtures/stores, with the answers that it must always give.
// Run it once for each format, before that is released: npm run bundle && node --import tsx scripts/keep-store.js
import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { MIGRATIONS } from '../src/store/schema.ts';
import { ROOT, Scratch } from '../test/support/scratch.js';

const target = join(ROOT, 'test/fixtures/stores', `format-${MIGRATIONS.length}`);
if (existsSync(target)) throw new Error(`${target} is there already, and a released store is never written again.`);

/** Each with the fields that come from what was stored, and not from the judgement of one build. */
const QUESTIONS = {
  'brain list --limit 1000 --reveal':
    'atoms.atom_id,atoms.text,atoms.role,atoms.speaker,atoms.said_at,atoms.origin,atoms.verdict,atoms.reason',
  'rule list --reveal': 'rules',
  permissions: 'assistants',
  'project list --reveal': 'projects',
  'source status --reveal':
    'sources.source_id,sources.kind,sources.state,sources.contained,sources.domain,sources.atoms',
  'ledger list --answers --limit 1000 --reveal': 'entries',
  'log --limit 100 --reveal': 'runs.run_id,runs.reverted,runs.added',
  'question list --reveal': 'questions',
  'remote credential list': 'credentials.credential_id,credentials.assistant,credentials.expires_at',
  'recovery manifest': 'card',
};

const dory = await Scratch.onboarded(null, { model: true });
try {
  cpSync(join(ROOT, 'examples/claude'), dory.path('.claude'), { recursive: true });
  cpSync(join(ROOT, 'examples/shop'), dory.path('shop'), { recursive: true });
  const { words } = await dory.person('recovery reissue');
  await dory.ask('recovery confirm', { input: `${words.join(' ')}\n` });
  await dory.person('source connect --kind claude-code');
  await dory.person('source add-root shop --domain work');
  const texts = [
    'We use MySQL for orders.',
    'Ask Zoë about Project Heron.',
    '来週東京に引っ越します。',
    'Builds take an hour.',
  ];
  const more = ['The cache is Redis.', 'The door code is in the drawer.', 'We moved orders from MySQL to Postgres.'];
  const dated = [...texts, ...more].map((text, day) => ({ text, at: `2026-03-0${day + 1}T09:30:00Z` }));
  await dory.import(dated, '--domain work');
  await dory.import(['A run that was taken back.']);
  await dory.ask(`revert ${(await dory.person('log --reveal')).runs[0].run_id}`);
  await dory.idle();

  const atoms = await dory.revealed();
  const idOf = (word) => atoms.find(({ text }) => text.includes(word)).atom_id;
  await dory.ask('rule add --name "Project Heron"');
  await dory.ask('rule add --domain money --for codex');
  await dory.ask(`sever ${idOf('an hour')}`);
  await dory.person(`correct ${idOf('Redis')} --text "The cache is Valkey."`);
  await dory.person(`forget ${idOf('door code')}`);
  await dory.person('permissions set claude-desktop --sharing work,personal --topics health');
  await dory.ask('question pin "which database holds orders?"');
  await dory.person('task start "Move the checkout to the new payments API" --mine --domain work', {
    cwd: dory.path('shop'),
  });
  await dory.person('remote credential create devbox --sharing work');
  const codex = await dory.mcp('codex');
  const { handles } = await codex.call('dory_recall', { question: 'which database holds orders?' });
  await codex.call('remember_this', { text: 'Orders are in Postgres 17.', corrects: handles[0] });
  await dory.ask(`project seal ${dory.path('shop')}`);
  await dory.idle();
  await dory.ask('backup create');

  const answers = {};
  for (const [command, fields] of Object.entries(QUESTIONS))
    answers[`${command} --fields ${fields}`] = await dory.person(`${command} --fields ${fields}`);
  await dory.stop();
  cpSync(dory.doryHome, join(target, 'home'), {
    recursive: true,
    filter: (path) => !basename(path).startsWith('doryd.'),
  });
  const kept = { written_at: new Date().toISOString(), words, handle: handles[0], answers };
  writeFileSync(join(target, 'expected.json'), `${JSON.stringify(kept, null, 1)}\n`);
} finally {
  await dory.remove();
}
