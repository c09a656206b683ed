import fc from 'fast-check';
import t from 'tap';
import { NotionApi } from '../../src/sources/notion/api.ts';
import { readPage } from '../../src/sources/notion/page.ts';
import { Hosted, refusal } from '../support/in-process.js';
import { eventually, PASSPHRASE } from '../support/scratch.js';
import { hold, personOf } from './client-records.js';
import { NotionServer, rich } from './notion-server.js';

const TOKEN = 'ntn_first0token';
const notion = await NotionServer.started(t);
const dory = await Hosted.onboarded(t);
const person = personOf(dory);
const paragraph = (text, more) => notion.block('paragraph', text, more);
const edited = (minute) => ({ last_edited_time: `2026-03-03T09:${minute}:00.000Z` });
const asked = (pattern) => notion.requests.filter(({ request }) => pattern.test(request));
const connect = { kind: 'notion', baseUrl: notion.url, domain: 'work', contained: false };
let sourceId;

notion.tokens.set(TOKEN, 'acme').set('ntn_second', 'acme').set('ntn_foreign', 'globex');
notion.page('plan', 'Launch plan', [
  notion.block('heading_1', 'Hosting'),
  notion.block('toggle', 'We host on Fly.', {
    children: [paragraph('In Frankfurt.', { children: [paragraph('Two machines.')] })],
  }),
  notion.block('table', {}, { children: [notion.block('table_row', { cells: [rich('Queue'), rich('Redis')] })] }),
  notion.block('to_do', { rich_text: rich('Order the domain'), checked: true }),
  notion.block('unsupported', {}, { children: [paragraph('Unsupported.')] }),
  paragraph('Ben wants a beta.', { by: 'ben' }),
  notion.block('child_page', { title: 'Risks' }, { id: 'risks' }),
  notion.block('child_database', { title: 'Tasks' }, { id: 'tasks' }),
]);
notion.page('risks', 'Risks', [paragraph('The vendor may be late.')], { parent: { type: 'page_id', page_id: 'plan' } });
const tasks = notion.database('tasks', 'Tasks', 'plan');
for (const row of ['row1', 'row2', 'row3'])
  notion.page(row, `Ship ${row}`, [], {
    parent: tasks,
    properties: { State: { type: 'status', status: { name: 'Done' } } },
  });
notion.page('entry', 'Monday', [paragraph('A quiet day.')], { parent: notion.database('days', 'Journal', 'unshared') });
notion.unsearchable = new Set(['risks', 'tasks-source', 'row1', 'row2', 'row3']);

t.test('connecting rings the doorbell as the manual shows, and asks Notion nothing', async (t) => {
  const { code, json, error } = await dory.dory('source connect --kind notion --json');
  const argv = ['dory', 'approve', 'wait', error.details.intent, '--json'];
  t.equal(code, 4);
  t.match(json.human_action, {
    verification_url: `dory://approve/${error.details.intent}`,
    poll: { argv, interval_ms: 2000, expires_in_ms: 600_000 },
  });
  await refusal(person.cli.ask('source connect', connect));
  const summaries = (await person.cli.ask('approve list', {})).intents.map(({ summary }) => summary.join(' '));
  t.ok(summaries.some((text) => /sent only to https:\/\/api\.notion\.com.* It is contained/.test(text)));
  t.ok(summaries.some((text) => text.includes(`"${notion.url}", which is NOT Notion's server`)));
  t.same(notion.requests, []);
});

t.test('an unsafe address, a stray flag, a wrong token and a redirect connect nothing', async (t) => {
  for (const baseUrl of ['http://notion.invalid', 'https://me:pw@notion.invalid', 'notion', `${notion.url}?a`])
    t.match(await refusal(person.cli.ask('source connect', { ...connect, baseUrl })), { code: 'CLI_USAGE' }, baseUrl);
  t.match(await refusal(person.cli.ask('source connect', { ...connect, path: dory.home })), {
    message: /--path does not apply/,
  });
  const wrong = await refusal(person.approved('source connect', connect, 'ntn_wrong'));
  t.equal(wrong.code, 'SOURCE_UNAUTHORIZED');
  t.notMatch(JSON.stringify(wrong), 'ntn_wrong');
  notion.fault = () => [307, 'moved', { location: `${notion.url}/elsewhere` }];
  t.match(await refusal(person.approved('source connect', connect, TOKEN)), { code: 'SOURCE_UNREACHABLE' });
  notion.fault = () => null;
  t.same([asked(/elsewhere/), (await person.cli.ask('source status', {})).sources], [[], []]);
});

t.test(
  'a pasted token reads pages, nested blocks and data sources, also those that the search leaves out',
  async (t) => {
    const command = `source connect --kind notion --base-url ${notion.url} --domain work --no-contained --passphrase-stdin`;
    const { code, json, stdout, stderr } = await dory.dory(command, { input: `${PASSPHRASE}\n${TOKEN}\n` });
    t.equal(code, 0);
    sourceId = json.source_id;
    t.same((await person.heard()).sort(), [
      ...['Ben wants a beta.', 'In Frankfurt.', 'Queue | Redis'],
      ...[1, 2, 3].map((row) => `Ship row${row}\nState: Done`),
      ...['The vendor may be late.', 'Two machines.', 'We host on Fly.', '[x] Order the domain'],
    ]);
    const atoms = await person.all();
    const atom = (words) => atoms.find(({ text }) => text === words);
    t.match(atom('Two machines.'), {
      role: 'person',
      said_at: /^2026-03-02/,
      origin: { title: 'Launch plan > Hosting' },
    });
    t.match(atom('Ben wants a beta.'), { role: 'other' });
    t.ok(atom('A quiet day.'), 'the journal is known, and not said');
    t.notMatch(stdout + stderr + JSON.stringify(await person.approved('source status', { reveal: true })), TOKEN);
    t.same(dory.filesHolding(TOKEN, dory.home), []);
  },
);

t.test('unchanged pages are not read again, edits replace, and only a real deletion erases', async (t) => {
  notion.requests = [];
  await dory.restart();
  await person.idle();
  t.same(asked(/children/), []);
  notion.page('risks', 'Risks', [paragraph('The vendor is on time.')], edited(10));
  notion.objects.get('row1').in_trash = true;
  notion.objects.delete('row2');
  notion.fault = (request) => request.endsWith('/pages/risks') && [404, 'not_notions_word'];
  t.ok((await person.heard()).includes('The vendor may be late.'), "a proxy's 404 is no deletion");
  notion.fault = () => null;
  t.same(
    (await person.heard()).filter((text) => /vendor|Ship/.test(text)),
    ['Ship row3\nState: Done', 'The vendor is on time.'],
  );
});

t.test('a second edit within the same minute is picked up', async (t) => {
  const now = { last_edited_time: new Date(dory.now).toISOString() };
  notion.page('fresh', 'Fresh', [paragraph('Half a tho')], now);
  await person.idle();
  notion.page('fresh', 'Fresh', [paragraph('A whole thought.')], now);
  dory.now += 300_000;
  t.same(
    (await person.heard()).filter((text) => text.includes(' tho')),
    ['A whole thought.'],
  );
});

t.test('Retry-After is waited out', async (t) => {
  notion.requests = [];
  notion.page('busy', 'Busy', [paragraph('Worth the wait.')]);
  notion.fault = (request) =>
    request.includes('busy') && asked(/busy/).length === 1 && [429, 'rate_limited', { 'retry-after': '1' }];
  t.ok((await person.heard()).includes('Worth the wait.'));
  const [first, second] = asked(/busy/);
  t.ok(second.at - first.at >= 900);
});

t.test('a long wait holds up no transcript, and a pause ends it', async (t) => {
  notion.page('slow', 'Slow', [paragraph('Read after all.')]);
  notion.fault = (request) => request.includes('slow') && [429, 'rate_limited', { 'retry-after': '3000' }];
  dory.services.reading.scan(sourceId);
  await eventually(() => asked(/slow/).length > 0);
  hold(dory, 'codex', { id: 'c' }, [{ prompt: 'Typed meanwhile.' }]);
  await person.connect('codex');
  t.ok(
    await eventually(async () => (await person.cli.ask('recall', { question: 'Typed meanwhile.' })).lines.length > 0),
  );
  t.match((await person.cli.ask('source status', {})).sources[0], {
    reading: 'reading',
    progress: { read: 6, total: 7 },
  });
  await person.cli.ask('source pause', { sourceId });
  t.match(await person.status(sourceId), { reading: 'paused', trouble: null });
  notion.fault = () => null;
  await person.approved('source resume', { sourceId });
  t.ok((await person.heard()).includes('Read after all.'));
});

t.test('a page that keeps failing stops no other, and is then left until it changes', async (t) => {
  notion.page('broken', 'Broken', [paragraph('Mended.')], edited(20));
  notion.page('sound', 'Sound', [paragraph('Read beside it.')]);
  notion.fault = (request) => request.includes('broken') && [500, 'internal_server_error', { 'retry-after': '0' }];
  t.ok((await person.heard()).includes('Read beside it.'));
  await person.idle();
  t.match(await person.status(sourceId), { skipped: { failed: 1 } });
  notion.requests = [];
  await person.idle();
  t.same(asked(/broken/), []);
  notion.fault = () => null;
  Object.assign(notion.objects.get('broken'), edited(21));
  t.ok((await person.heard()).includes('Mended.'));
});

t.test('an expired token loses nothing, and `source authorize` mends it', async (t) => {
  const before = await person.heard();
  notion.tokens.delete(TOKEN);
  notion.page('new', 'New', [paragraph('Written since.')]);
  t.match(await person.status(sourceId), { reading: 'unauthorized', trouble: { message: /source authorize/ } });
  t.match(await refusal(person.approved('source authorize', { sourceId }, 'ntn_foreign')), {
    message: /another workspace/,
  });
  t.same(await person.heard(), before);
  await person.approved('source authorize', { sourceId }, 'ntn_second');
  t.same(await person.heard(), [...before, 'Written since.']);
  t.match(await person.status(sourceId), { reading: 'watching', trouble: null });
});

t.test(
  'a further workspace is a source of its own, contained by default, and removing it drops its token',
  async (t) => {
    const further = await person.approved(
      'source connect',
      { kind: 'notion', baseUrl: notion.url, workspace: 'globex' },
      'ntn_foreign',
    );
    t.match(further, { contained: true, notice: /--no-contained/ });
    await person.cli.ask('source remove', { sourceId: further.source_id });
    t.same(
      [further.source_id, sourceId].map((id) => dory.services.memory.sources.tokenOf(id)),
      [undefined, 'ntn_second'],
    );
  },
);

t.test('any tree of blocks is read in order, to a depth of 30', async (t) => {
  const api = new NotionApi(notion.url, 'ntn_second', new AbortController().signal);
  const read = async (trees) => {
    const blockOf = ({ text, inside }) =>
      paragraph(text, { children: inside.length > 0 ? inside.map(blockOf) : undefined });
    notion.children.set('tree', trees.map(blockOf));
    const steps = [];
    for await (const step of readPage(api, { id: 'tree', title: '', properties: [], edited: 0 })) steps.push(step);
    return steps;
  };
  const flat = ({ text, inside }) => [text, ...inside.flatMap(flat)];
  const text = fc.string({ unit: 'grapheme' }).map((each) => `<${each}>`);
  const { tree } = fc.letrec((tie) => ({
    tree: fc.record({
      text,
      inside: fc.oneof({ maxDepth: 2 }, fc.constant([]), fc.array(tie('tree'), { maxLength: 3 })),
    }),
  }));
  const property = fc.asyncProperty(fc.array(tree, { minLength: 1, maxLength: 4 }), async (trees) => {
    const found = (await read(trees)).flatMap(({ items }) => items.map((item) => item.text));
    return JSON.stringify(found) === JSON.stringify(trees.flatMap(flat));
  });
  await t.resolves(fc.assert(property, { seed: 7, numRuns: 15 }));
  const [deep] = await read(Array.from({ length: 32 }).reduce((inside) => [{ text: 'Deeper.', inside }], []));
  t.same([deep.items.length, deep.problems.map(({ cause }) => cause)], [30, ['too_deep']]);
});
