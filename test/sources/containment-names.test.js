import { mkdirSync, symlinkSync } from 'node:fs';
import t from 'tap';
import { containedByDefault, isContainedInside, isUnderJournal } from '../../src/memory/containment.ts';
import { Scratch } from '../support/scratch.js';

const s = await Scratch.onboarded(t);

t.test('mail and journals inside a folder are contained, and source code is not', async (t) => {
  const files = {
    'Mail/ana.md': true,
    'Mail/README.md': true,
    'old/Messages/2024/bob.txt': true,
    'Journal/README.md': true,
    'Journal/2024-05-01.md': true,
    'Journal/build.py': true,
    'shop/package.json': false,
    'shop/src/journal.ts': false,
    'shop/src/mail/README.md': false,
    'shop/src/features/messages/welcome.txt': false,
    'shop/messages/en.json': false,
    'shop/messages/README.md': false,
    'shop/src/journal/entry.ts': false,
    'shop/src/journal/README.md': false,
    'shop/src/journal/monday.md': true,
  };
  for (const name of Object.keys(files)) s.write(`root/${name}`, '');
  for (const [name, contained] of Object.entries(files))
    t.equal(isContainedInside(s.path('root'), s.path('root', name)), contained, name);
  t.same([isUnderJournal(s.path('root/shop/src/journal')), isUnderJournal(s.path('root/Journal'))], [false, true]);
  t.same(
    [containedByDefault(s.path('root/shop/src/mail')), containedByDefault(s.path('root/old/Messages/2024'))],
    [null, 'personal mail or messages'],
  );
});

t.test('the name alone decides for a path that is gone', async (t) => {
  const paths = ['Mail/a.md', 'Journal/README.md', 'src/mail/README.md'];
  t.same(
    paths.map((name) => isContainedInside('/gone/root', `/gone/root/${name}`)),
    [true, true, false],
  );
});

t.test('a link on the way contains what is connected or imported through it', async (t) => {
  for (const name of ['a', 'b/2024', 'c', 'd', 'e'])
    s.write(`disk/${name}/page.md`, `The heron nests at site ${name}.`);
  s.write('disk/f/lines.jsonl', `${JSON.stringify({ role: 'user', text: 'The heron nests at site f.' })}\n`);
  mkdirSync(s.path('links'));
  const links = { Journal: '../disk/a', Diary: '../disk/b', Mail: '../disk/c', short: 'Mail', plain: '../disk/d' };
  for (const [name, target] of Object.entries({ ...links, Tagebuch: '../disk/e', Messages: '../disk/f' }))
    symlinkSync(target, s.path('links', name));
  for (const given of ['Journal', 'Diary/2024', 'short', 'plain', 'Tagebuch --no-contained'])
    await s.person(`source add-root links/${given} --domain work`);
  await s.person('import links/Messages/lines.jsonl --domain work');
  await s.idle();
  t.same(
    JSON.stringify(await s.listed())
      .match(/site \w/g)
      .sort(),
    ['site d', 'site e'],
  );
});
