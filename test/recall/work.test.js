// Questions about past work, asked of a history that is large enough for the fitted ranking to decide everything.
import { mkdirSync } from 'node:fs';
import t from 'tap';
import { writeHistory } from '../../bench/histories/sets.js';
import { readHistory } from '../../training/ranking/histories.js';
import { holdWork } from '../continuity/work.js';
import { Scratch } from '../support/scratch.js';

const dory = await Scratch.onboarded(t, { model: true });
const tiles = readHistory('tiles');
const cwd = writeHistory(dory, { conversations: tiles.conversations.slice(0, 10) });
const elsewhere = dory.path('blog');
mkdirSync(`${elsewhere}/.git`, { recursive: true });
const filler = 'The exporter walks the zoom levels in order and writes one archive for each of them. '.repeat(6);

holdWork(dory, { id: 'fonts', cwd, day: '2026-07-07' }, [
  { prompt: 'the glyph renderer crashes on startup in the container, look into it' },
  { reply: 'Let me check the glyph renderer.' },
  { run: 'docker run tiles render-glyphs', fails: 'error: libfreetype.so.6: cannot open shared object file' },
  { reply: 'The slim base image leaves that library out, because only the builder stage installs it.' },
  { edit: 'docker/Runtime.dockerfile' },
  { run: 'docker buildx bake runtime --load' },
  { commit: 'Install the font library in the final stage' },
  { reply: 'Fixed: the final stage now installs the package itself, and the container starts.' },
]);
holdWork(dory, { id: 'archives', cwd, day: '2026-07-14' }, [
  { prompt: 'explain the exporter, and then add a resume flag to it' },
  {
    reply: `${filler}\n\nIts messages are hard-coded in English, so they ought to move into a catalogue that volunteers can translate into French and German.`,
  },
  { prompt: 'our backend uses Axum and Postgres' },
  { prompt: 'now make the resume flag skip finished archives', branch: 'resume' },
  { edit: 'src/export.rs', branch: 'resume' },
  { run: 'pkill tiles' },
  { reply: 'The flag skips finished archives. The progress bar still starts from zero, which is left to do.' },
]);
holdWork(dory, { id: 'blog', cwd: elsewhere, day: '2026-07-15' }, [
  { prompt: 'add a dark theme to the blog stylesheet' },
  { reply: 'The stylesheet now follows the colour scheme of the system.' },
]);
const wiki = dory.path('wiki');
mkdirSync(`${wiki}/.git`, { recursive: true });
holdWork(dory, { id: 'wiki', cwd: wiki, day: '2026-06-30' }, [
  { prompt: 'give every page of the wiki a table of contents' },
  { edit: 'page.html' },
  { prompt: 'nest the headings too' },
  { edit: 'page.html' },
  { reply: 'Subheadings are now nested below their sections.' },
]);
holdWork(dory, { id: 'asking', cwd, day: '2026-07-16' }, [
  { prompt: 'where did we stop?' },
  { reply: 'Let me check.' },
]);
await dory.person('source connect --kind claude-code');
await dory.idle();

async function told(question, { from = cwd, flags = [] } = {}) {
  const { lines } = await dory.ask(['recall', question, '--now', '2026-07-16T12:00:00Z', ...flags], { cwd: from });
  return lines.map(({ text }) => text);
}

t.test('an error finds its cause and the fix, before any announcement', async (t) => {
  for (const flags of [[], ['--effort', 'low']]) {
    const lines = await told('libfreetype.so.6: cannot open shared object file. How was that fixed?', { flags });
    for (const wanted of [/^The slim base image/, /^Fixed: the final/, /^Committed .*font library/])
      t.ok(
        lines.slice(0, 6).some((text) => wanted.test(text)),
        `${wanted} ${flags}`,
      );
    t.notOk(lines.includes('Let me check the glyph renderer.'));
  }
});

t.test('an announcement comes after the findings, even where it has the words', async (t) => {
  const lines = await told('what was wrong with the glyph renderer?', { flags: ['--limit', '100'] });
  const at = lines.indexOf('Let me check the glyph renderer.');
  t.ok(at < 0 || at > lines.findIndex((text) => text.startsWith('The slim base image')));
  t.match(lines.slice(0, 5).join(), /slim base image|final stage/);
});

t.test('a "how" finds the command, and a file what was changed there', async (t) => {
  t.match((await told('how did we build the runtime image with buildx?'))[0], /^\$ docker buildx bake/);
  t.match((await told('what did we change in Runtime.dockerfile and why?')).slice(0, 4).join(), /final stage/);
});

t.test('a long reply is found by the meaning of a later passage', async (t) => {
  const flags = ['--limit', '5'];
  t.match((await told('Lassen sich die Meldungen ins Französische übersetzen?', { flags })).join(), /volunteers/);
});

t.test('a subject that never came up gets no line', async (t) => {
  t.same(await told('why did we pick Keycloak for the SAML login of the tile server?'), []);
  t.not((await told('why did we pick Keycloak for the SAML login?', { flags: ['--limit', '3'] })).length, 0);
});

t.test('"where did we stop?" gets the last request and its outcome in this project', async (t) => {
  for (const question of [
    'Where did we stop?',
    'where did I leave off',
    'what was I working on last time?',
    'catch me up',
    "what's left to do?",
  ]) {
    const lines = await told(question);
    t.match(
      lines.slice(0, 3),
      [/^now make the resume flag/, /progress bar still starts/, 'On branch resume'],
      question,
    );
    t.notMatch(lines.join('\n'), /pkill|dark theme|where did we stop/);
  }
  t.same(await told('Where did we stop?', { from: wiki }), [
    'nest the headings too',
    'Subheadings are now nested below their sections.',
    'give every page of the wiki a table of contents',
    'Edited page.html',
  ]);
  t.notMatch((await told('where did we stop with the glyph renderer?'))[0], /resume flag/, 'a subject is searched for');
});

t.test('a day or a week is told from what happened in it, this project first', async (t) => {
  for (const question of ['sum up last week', 'what did I do on July 7?']) {
    const lines = await told(question);
    t.match(lines.slice(0, 2), [/^the glyph renderer crashes/, /^Committed/], question);
    t.notMatch(lines.join('\n'), /exporter|dark theme|Let me check/);
  }
  t.match((await told('what did I do on Tuesday?'))[0], /^explain the exporter/);
  const week = await told('what have we worked on this week?');
  t.match([week[0], week.at(-2)], [/^explain the exporter/, /dark theme/]);
});

t.test('a statement that names the tools answers a question about the stack, however it is put', async (t) => {
  for (const question of [
    "what stack does the user's current project use?",
    'which framework is the backend on?',
    'tell me the tech we use',
    'what database are we using',
  ])
    t.ok((await told(question)).includes('our backend uses Axum and Postgres'), question);
});
