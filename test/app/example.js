// A small memory with something of every kind that the page shows.
import { utimesSync } from 'node:fs';

export const HTML =
  '<img src=x onerror="document.title=1"><script>document.title=2</script> is how the <b>banner</b> broke.';

export async function fill(dory) {
  dory.write('shop/.git/HEAD', '');
  const notes = dory.write('shop/decisions.md', '# Decisions\n\nWe deploy the shop on Tuesdays, never on Fridays.\n');
  const journal = dory.write(
    'Journal/2026-03-15.md',
    'The orders database migration kept me awake again. I doubt that I want this job.\n',
  );
  for (const file of [notes, journal]) utimesSync(file, new Date('2026-03-15'), new Date('2026-03-15'));
  await dory.person('source add-root shop --domain work');
  await dory.person('source add-root Journal');
  const work = [
    HTML,
    'We use MySQL for the orders database.',
    'I prefer small pull requests, each with its own test.',
    'The orders database for Project Heron must stay in Frankfurt.',
    'I will miss the orders database migration: my chemotherapy is on Thursday.',
    'We moved the orders database from MySQL to Postgres.',
  ];
  await dory.import(
    work.map((text, day) => ({ text, at: `2026-03-0${day + 1}T09:30:00Z` })),
    '--domain work',
  );
  await dory.import(
    [{ text: 'We are walking the coast path in June.', at: '2026-03-09T18:00:00Z' }],
    '--domain personal',
  );
  await dory.idle();
  await dory.ask('rule add --name "Project Heron"');
  const [claude, codex] = [await dory.mcp('claude-code'), await dory.mcp('codex')];
  await codex.call('dory_recall', { question: 'When do we deploy the shop?' });
  await claude.call('dory_recall', { question: 'How does the user like pull requests?' });
  await claude.call('dory_recall', { question: 'What do we use for the orders database?' });
  await dory.dory('permissions set claude-desktop --sharing work,personal');
}
