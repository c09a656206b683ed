import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import t from 'tap';
import { namesAndLinks } from '../../src/text/links.ts';
import { proseOf } from '../../src/text/sentences.ts';
import { refusal } from '../support/in-process.js';
import { knowing } from './knowing.js';

const dory = await knowing(t);
const cli = dory.as('cli');
const show = (entity) => cli.ask('entity show', { entity });
const listed = async () => (await cli.ask('brain list', { limit: 1000 })).atoms.map(({ text }) => text).reverse();
const read = (text) => namesAndLinks(proseOf(text));

t.test('a name has the type that the words around it give', async (t) => {
  for (const [text, expected] of [
    ['My sister Ines lives in Porto.', 'Ines person, Porto place'],
    ['Priya Nair leads Project Heron.', 'Priya Nair person, Project Heron project'],
    ['We use postgres and Express in the Kestrel repo.', 'Postgres tool, Express tool, Kestrel project'],
    ['I work at Acme with Dr. Okafor.', 'Acme organisation, Okafor person'],
    ['Oxc said the import is unused. Lint wants a semicolon. The SDK manages retries. Biome thinks so.', ''],
    ['Claude Code told me to ask. Prettier is our editor plugin. PR reviews are slow.', ''],
    ['Deniz reviewed it, and my manager Okoro approved.', 'Deniz person, Okoro person'],
    ['Everyone said Monday was fine. Express your doubts. Caching works on Fridays.', ''],
  ]) {
    const typed = read(text).names.filter(({ type }) => type && type !== 'actor');
    t.equal(typed.map(({ name, type }) => `${name} ${type}`).join(', '), expected);
  }
});

t.test('an alias is learned from the ways in which people give one, and from nothing like them', async (t) => {
  const aliases = (text) =>
    read(text)
      .links.flatMap(({ from, type, to }) => (type === 'alias' ? `${from.name} = ${to.name}` : []))
      .join();
  for (const text of [
    'Robert Hale, also known as Bob, signs the release.',
    'Robert Hale (Bob) signs the release.',
    'Robert "Bob" Hale signs the release.',
    'Robert Hale goes by Bob.',
    'Robert Hale is our auditor. Everyone calls him Bob.',
    'Robert Hale, our auditor, aka Bob, is late.',
    'Bob is short for Robert Hale.',
    "Bob is Robert Hale's nickname.",
  ])
    t.equal(aliases(text), 'Robert Hale = Bob', text);
  t.equal(aliases('Bluebird is the codename for Project Heron.'), 'Project Heron = Bluebird');
  t.equal(aliases('We renamed Heron to Bluebird.'), 'Bluebird = Heron');
  t.equal(aliases('Project Heron is also called "the big bird".'), 'Project Heron = big bird');
  for (const text of [
    'Priya called Tom.',
    'We met in Porto (Portugal).',
    'Is Robert also known as Bob?',
    'Ana and Ben are the same age.',
  ])
    t.equal(aliases(text), '', text);
});

t.test('an entity opens by name, alias, id and link, with its links and lines', async (t) => {
  const shop = dory.path('shop');
  execFileSync('git', ['init', '-q', shop], { env: dory.env });
  const ids = await dory.hear(
    'Priya Nair leads Project Heron.',
    'Project Heron, also known as Bluebird, ships in the autumn.',
    'Heron uses Express and Postgres.',
    'We moved Heron to Fastify.',
    'the bluebird demo went well',
    { text: 'The API uses Redis.', place: shop },
  );
  const { entity, lines } = await show('bluebird');
  t.hasStrict(entity, { type: 'project', name: 'Project Heron', aliases: ['Bluebird'] });
  t.same(entity.links.map(({ type, status, entity }) => `${type} ${entity.name} ${status}`).sort(), [
    'uses Express superseded',
    'uses Fastify current',
    'uses Postgres current',
    'works_on Priya Nair current',
  ]);
  t.same(lines.map(({ atom_id }) => atom_id).sort(), ids.slice(0, 5).sort());
  t.equal((await show('Priya')).entity.name, 'Priya Nair');
  t.match((await show('shop')).entity.links, [{ type: 'uses', entity: { name: 'Redis' } }]);
  t.hasStrict(await cli.ask('graph census', {}), {
    entities: { person: 1, project: 2, tool: 4, place: 0 },
    links: { works_on: 1, uses: 4 },
    aliases: 1,
  });
  t.match(await cli.ask('entity list', { type: 'project', limit: 1 }), {
    entities: [{ entity_id: entity.entity_id }],
    more: true,
  });
  t.match(
    (await dory.dory('entity show Heron --human')).stdout,
    /Aliases +Bluebird\n.*Project Heron uses Express \(superseded\)/s,
  );

  const claude = await dory.mcp('claude-code');
  const opened = await claude.call('dory_open', { ref: 'Project Heron' });
  const uri = `dory://entity/${entity.entity_id}`;
  t.match(opened.text, `Entity: "Project Heron" (project, ${uri}), also called "Bluebird".`);
  t.match((await claude.call('dory_open', { ref: opened.handles[1] })).text, uri, 'a line says whom it names');
  for (const link of [uri, 'dory://entity/Project%20Heron'])
    t.match((await claude.readResource({ uri: link })).contents[0].text, '"Priya Nair" works on "Project Heron"');
  const { entries } = await cli.ask('ledger list', { for: 'claude-code' });
  t.same(entries[0].atom_ids.toSorted(), ids.slice(0, 5).sort(), 'and it is on the record');

  dory.erase(ids);
  t.same((await cli.ask('entity list', {})).entities, []);
  const left = ['mentions', 'links'].map((table) => dory.services.store.sql(`SELECT * FROM ${table}`).all());
  t.same(left, [[], []], 'erasing the atoms leaves nothing of them');
});

t.test('an entity that only withheld atoms know is refused like one that nothing knows', async (t) => {
  const ids = await dory.hear({ text: 'My sister Ines lives in Porto.', hidden: true });
  const { entity } = await dory.person('entity show Ines --reveal');
  t.equal(entity.type, 'person');
  for (const [verb, key] of [
    ['entity show', 'entity'],
    ['line open', 'ref'],
  ]) {
    const invented = await refusal(cli.ask(verb, { [key]: 'Zebedee' }));
    for (const reference of ['Ines', entity.entity_id, `dory://entity/${entity.entity_id}`, 'dory://entity/%'])
      t.strictSame(await refusal(cli.ask(verb, { [key]: reference })), invented);
  }
  dory.erase(ids);
});

t.test('withheld atoms change no entity, alias, link or count', async (t) => {
  const texts = [
    'Priya Nair leads Project Heron.',
    'Priya Shah works at Acme.',
    'Priya said the demo is ready.',
    'Heron, also known as Bluebird, ships soon.',
    'Kestrel, also known as Bluebird, is paused.',
    'Bluebird uses Express.',
    'We moved Bluebird to Fastify.',
    'My colleague Heron lives in Porto.',
  ];
  const known = async () => {
    const { entities } = await cli.ask('entity list', {});
    const shown = await Promise.all(entities.map(({ entity_id }) => show(entity_id)));
    return JSON.stringify([await cli.ask('graph census', {}), shown.map(({ entity, lines }) => [entity, lines])]);
  };
  const unmoved = async (messages) => {
    const ids = await dory.hear(...messages);
    const withHidden = await known();
    dory.erase(ids.filter((_, at) => messages[at].hidden));
    const without = await known();
    dory.erase(ids.filter((_, at) => !messages[at].hidden));
    return withHidden === without;
  };
  const messages = fc.array(fc.record({ text: fc.constantFrom(...texts), hidden: fc.boolean() }), {
    minLength: 6,
    maxLength: 12,
  });
  await t.resolves(fc.assert(fc.asyncProperty(messages, unmoved), { seed: 8, numRuns: 12 }));
});

t.test('a never-say rule takes in aliases, also later and withheld ones, and keeps them for good', async (t) => {
  const sayable = ['A heron-grey theme is planned.', 'Condor Labs sent the invoice.'];
  const [stated] = await dory.hear('Project Osprey, also known as Falcon, is the merger.');
  await dory.hear(
    'Falcon closes in May.',
    'Osprey needs two more reviews.',
    'Merlin has a data room.',
    'Kite is late.',
    ...sayable,
  );
  const rule = await cli.ask('rule add', { name: 'Project Osprey' });
  t.same(Object.keys(rule), Object.keys(await cli.ask('rule add', { name: 'Nothing Known' })));
  t.same(await listed(), ['Merlin has a data room.', 'Kite is late.', ...sayable]);

  const later = await dory.hear(
    { text: 'Kite is short for Merlin.', hidden: true },
    { text: 'We renamed Falcon to Merlin.', hidden: true },
  );
  t.same(await listed(), sayable, 'also the aliases of an alias');
  await cli.ask('note add', { text: 'Project Osprey is also known as Condor Labs.' });
  t.same(await listed(), sayable, 'but none that an assistant gives');

  dory.erase([stated, ...later]);
  await dory.restart();
  await dory.hear('The falcon budget is approved.');
  t.same(await listed(), sayable);
  t.notMatch(JSON.stringify(await cli.ask('rule list', {})), /Falcon|Merlin|Kite/i);
  t.same((await dory.person('rule list --reveal')).rules[0].aliases, ['Osprey', 'Falcon', 'Merlin', 'Kite']);

  await dory.person(`rule remove ${rule.rule_id}`);
  t.ok((await listed()).includes('Falcon closes in May.'));
});
