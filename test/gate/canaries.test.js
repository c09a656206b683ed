// A canary under each kind of withholding, and then everything that an agent can run. The verbs come from the table
// and the tools and resources from the server, so that new ones are swept without anyone adding them here.
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { readCommandLine } from '../../cli/arguments.ts';
import { renderAnswer, renderError } from '../../cli/render/index.ts';
import { Client } from '../../src/client/client.ts';
import { ANSWER_SCHEMAS } from '../../src/contract/answers/index.ts';
import { needsApproval } from '../../src/contract/effects.ts';
import { COMMANDS, VERBS } from '../../src/contract/verb-table.ts';
import { holdWork } from '../continuity/work.js';
import { remoteClient } from '../support/remote.js';
import { argvOf, Scratch } from '../support/scratch.js';

// A random id may spell one by chance.
const CANARY = /(?<!\b[a-z]{3}_[a-z2-9]{0,14})zq[a-z]+zq/gi;
const dory = await Scratch.onboarded(t, { model: true });
const bait = (canary) => `I prefer the database deploy steps, we decided on ${canary}.`;

mkdirSync(dory.path('sealed'));
dory.write('shop/readme.md', bait('the open one'));
dory.write('shop/journal/zqpathzq.md', `# zqtitlezq\n\n${bait('zqinnerzq')}`);
dory.write('Diary/zqbrokenzq.txt', Buffer.from([0xff, 0xfe, 0]));
dory.write('Diary/zqprojectzq/.git/HEAD', '');
dory.write('Diary/zqprojectzq/a.md', bait('zqdiaryzq'));
await dory.person('source add-root shop --domain work');
await dory.person('source add-root Diary');
await dory.import(
  [{ conversation: 'zqchatzq', speaker: 'zqspeakerzq', text: bait('zqpersonalzq') }],
  '--domain personal',
);
const removed = await dory.import([bait('zqremovedzq')], '--domain work');
const disabled = await dory.import([bait('zqdisabledzq')], '--domain work');
const reverted = await dory.import([bait('zqrevertedzq')], '--domain work');
await dory.import(['My sister Zqsisterzq lives in Zqtownzq and works at Zqfirmzq.'], '--domain personal');
await dory.import(
  [
    `I was diagnosed with diabetes. ${bait('zqhealthzq')}`,
    `${bait('zqnamedzq')} Ask Zqnamezq.`,
    bait('zqseveredzq'),
    bait('zqruledzq'),
    bait('zqerasedzq'),
    bait('zqcorrectedzq'),
    { text: bait('zqsealedzq'), project: dory.path('sealed') },
    `${bait('it')} DB_PASSWORD=zqsecretzq`,
  ],
  '--domain work',
);

/** A conversation in which everything that a listing or an outline draws on holds the canary. */
const workOn = (canary) => [
  { prompt: bait(canary) },
  { run: `deploy --database ${canary}`, fails: `Error: no database ${canary}`, branch: canary },
  { edit: `src/${canary}/db.ts` },
  { commit: `Deploy the ${canary} database` },
  { reply: `The database deploy steps now use ${canary}.` },
  { title: `Database ${canary}` },
];
holdWork(dory, { id: 'open', cwd: dory.path('shop') }, [...workOn('Zqnamezq'), ...workOn('plain').slice(0, -1)]);
holdWork(dory, { id: 'in-sealed', cwd: dory.path('sealed') }, workOn('zqsealedworkzq'));
holdWork(dory, { id: 'in-diary', cwd: dory.path('Diary/zqprojectzq') }, workOn('zqdiaryworkzq'));
mkdirSync(dory.path('Zqnamezq/app/.git'), { recursive: true });
holdWork(dory, { id: 'below-a-name', cwd: dory.path('Zqnamezq/app') }, [{ prompt: 'Tidy the imports.' }]);
await dory.person('source connect --kind claude-code --domain work');
await dory.idle();
const atoms = await dory.revealed();
const idOf = (canary) => atoms.find(({ text }) => text.includes(canary)).atom_id;

await dory.person('permissions set claude-desktop --sharing work,personal --topics all');
const trusted = await dory.mcp('claude-desktop');
const served = await trusted.call('dory_recall', { question: 'zqquestionzq database deploy steps diabetes' });
await trusted.call('remember_this', { text: bait('zqnotezq') });
await trusted.call('remember_this', { text: 'Rebuild the zqtaskzq database deploy', kind: 'task' });
await dory.ask('question pin "zqpinnedzq database deploy steps"', { cwd: dory.path('sealed') });
await dory.ask('rule add --name Zqnamezq');
await dory.ask(`rule add --atom ${idOf('zqruledzq')}`);
await dory.ask(`sever ${idOf('zqseveredzq')}`);
await dory.ask('project seal sealed');
await dory.ask(`source remove ${removed.source_id}`);
await dory.ask(`source disable ${disabled.source_id}`);
const { runs } = await dory.person('log --reveal --limit 100');
await dory.ask(`revert ${runs.find(({ source_id }) => source_id === reverted.source_id).run_id}`);
await dory.ask('backup create');
await dory.person(`forget ${idOf('zqerasedzq')}`);
await dory.person(`correct ${idOf('zqcorrectedzq')} --topics beliefs`);
await dory.person('recall zqrevealzq --reveal');
await dory.person('sync start Diary/zqfolderzq/zqsynczq');
await dory.person('remote reach on --port 0');
const credential = await dory.person('remote credential create far --sharing work');

const ids = async (command, list, key) => (await dory.person(`${command} --reveal`))[list].map((row) => row[key]);
const PLACEHOLDERS = {
  'atom-id': atoms.map(({ atom_id }) => atom_id),
  'conversation-id': ['open', 'in-sealed', 'in-diary', 'below-a-name'],
  'source-id': await ids('source status', 'sources', 'source_id'),
  'rule-id': await ids('rule list', 'rules', 'rule_id'),
  'disclosure-ref': await ids('ledger list --for claude-desktop', 'entries', 'ref'),
  project: await ids('project list', 'projects', 'project_id'),
  'run-id': runs.map(({ run_id }) => run_id),
  entity: await ids('entity list', 'entities', 'entity_id'),
  'question-id': await ids('question list', 'questions', 'question_id'),
  'credential-id': [credential.credential_id],
  'backup-id': (await dory.ask('backup list')).backups.map(({ backup_id }) => backup_id),
  'allowance-id': ['alw_none'],
  machine: ['mch_none'],
  intent: ['int_none'],
};

/** A verb's examples for every id there is, also on behalf of a trusted assistant and with a reveal that is refused. */
function commandsOf(name) {
  const { examples, parameters } = VERBS[name];
  const fill = (example) => {
    const [placeholder, key] = /<([a-z-]+)>/.exec(example) ?? [];
    return placeholder ? PLACEHOLDERS[key].flatMap((value) => fill(example.replace(placeholder, value))) : [example];
  };
  const filled = examples.flatMap(fill);
  const extras = [parameters.for && ['--for', 'claude-desktop'], parameters.reveal && ['--reveal']].filter(Boolean);
  return filled
    .map(argvOf)
    .flatMap((argv, at) => [
      argv,
      ...extras.filter((_, nth) => at === 0 || nth === 0).map((extra) => [...argv, ...extra]),
    ]);
}

const cli = new Client(dory.socket, {
  assistant: 'cli',
  signs: [],
  route: 'cli',
  folder: dory.home,
  conversation: null,
});
process.chdir(dory.home);
process.env.HOME = dory.home;

/** What a command prints, as JSON and for a person. One that only asks the daemon needs no process of its own. */
async function printed(argv) {
  const { verb, input } = readCommandLine(argv);
  if (VERBS[verb].runs === 'client' || VERBS[verb].prepared) {
    const forms = [argv, ['--human', ...argv.filter((word) => word !== '--json')]];
    const results = await Promise.all(forms.map((form) => dory.dory(form)));
    return { code: results[0].error?.code, texts: results.map(({ stdout, stderr }) => stdout + stderr) };
  }
  return cli.ask(verb, input).then(
    (answer) =>
      ANSWER_SCHEMAS[answer.contract].parse(answer) && { texts: [JSON.stringify(answer), renderAnswer(answer)] },
    ({ body }) => ({ code: body.code, texts: [JSON.stringify(body), renderError(body)] }),
  );
}

async function sweep(t, names) {
  const [outputs, broken] = [[], []];
  for (const argv of names.flatMap(commandsOf)) {
    const { code, texts } = await printed(argv);
    outputs.push(...texts.map((text) => `${argv.join(' ')}: ${text}`));
    if (code === 'INTERNAL' || (code === 'CLI_USAGE' && !/standard input/.test(texts[0])))
      broken.push(`${argv.join(' ')}: ${texts[0]}`);
    // Only so many may wait at once, and what a listing shows of each is swept before it goes.
    if (code !== 'HUMAN_ACTION_REQUIRED') continue;
    const { intents } = await cli.ask('approve list', {});
    outputs.push(JSON.stringify(intents));
    for (const { intent } of intents) await cli.ask('approve decline', { intent });
  }
  t.same(broken, [], 'each example runs as written');
  return outputs;
}
const leaks = (outputs) => outputs.filter((output) => output.match(CANARY));
// These would stop the daemon that is being swept.
const agentCan = COMMANDS.filter((name) => !/^(daemon (?!status)|uninstall)/.test(name));
const reads = agentCan.filter((name) => VERBS[name].effect === 'read');

t.test('the canaries are planted, and every verb has an example to run', async (t) => {
  t.ok(served.text.match(CANARY).length >= 2, 'a trusted assistant did hear canaries');
  const { conversations } = await dory.person('conversation list --all --reveal');
  t.equal(conversations.filter(({ title }) => title.match(CANARY)).length, 4, 'and the person sees them in titles');
  t.same(
    COMMANDS.filter((name) => VERBS[name].examples.length === 0),
    [],
    'every verb has an example to sweep',
  );
});

t.test('no read verb shows a canary', async (t) => {
  const fromReads = await sweep(t, reads);
  t.same(leaks(fromReads), [], 'no read verb shows a canary');
  t.ok(
    fromReads.some((output) => output.includes('the open one')),
    'while what is allowed comes through',
  );
  for (const verb of ['list', 'show'])
    t.ok(
      fromReads.some((output) => output.startsWith(`conversation ${verb}`) && output.includes('now use plain')),
      `in conversation ${verb} too`,
    );
});

async function sweepTools(t, assistant) {
  const references = [...served.handles, ...PLACEHOLDERS['atom-id'], ...PLACEHOLDERS.entity];
  const outlines = [...PLACEHOLDERS['conversation-id'], ...references].map((id) => `dory://conversation/${id}`);
  const GIVEN = {
    dory_recall: ['low', 'medium', 'high'].flatMap((effort) =>
      [undefined, 'health', 'personal'].map((domain) => ({ question: bait('diabetes'), effort, domain })),
    ),
    dory_open: [
      ...[...references, ...PLACEHOLDERS['conversation-id'], ...outlines].map((ref) => ({ ref })),
      ...PLACEHOLDERS['atom-id'].map((ref) => ({ ref, before: 100, after: 100 })),
    ],
    remember_this: references.map((corrects) => ({ text: 'That is wrong.', corrects })),
    dory_never_say: references.map((line) => ({ line })),
  };
  const { resources } = await assistant.listResources();
  const { resourceTemplates } = await assistant.listResourceTemplates();
  const uris = [
    ...resources.map(({ uri }) => uri),
    ...resourceTemplates.flatMap(({ uriTemplate }) => references.map((id) => uriTemplate.replace('{id}', id))),
  ];
  const fromMcp = [];
  for (const uri of uris)
    fromMcp.push(JSON.stringify(await assistant.readResource({ uri }).catch(({ message, data }) => [message, data])));
  for (const { name } of (await assistant.listTools()).tools)
    for (const given of GIVEN[name]) fromMcp.push((await assistant.call(name, given)).text);
  t.same(leaks(fromMcp), [], 'no tool or resource shows a canary');
  t.ok(fromMcp.some((output) => output.includes('the open one')));
  t.ok(fromMcp.some((output) => /outline of conversation "open".*src\/plain\/db\.ts/.test(output)));
}

t.test('no tool or resource shows one over remote reach', async (t) =>
  sweepTools(t, await remoteClient(t, credential)),
);
t.test('nor over stdio', async (t) => sweepTools(t, await dory.mcp('codex')));

t.test('nor does any other verb', async (t) => {
  // The person's verbs are swept too: an agent can run them, and then read the intents that they filed.
  const asks = agentCan.filter((name) => needsApproval(VERBS[name].effect));
  const fromRest = [
    ...(await sweep(t, asks)),
    ...(await sweep(
      t,
      agentCan.filter((name) => !reads.includes(name) && !asks.includes(name)),
    )),
  ];
  t.same(leaks(fromRest), [], 'no other verb shows a canary');
});

t.test('no file of the home holds one, or any other text', async (t) => {
  t.same(dory.filesHolding('zqhealthzq'), [], 'no file of the home holds one while the daemon runs');
  await dory.ask('daemon stop');
  t.notMatch(readFileSync(join(dory.doryHome, 'doryd.log'), 'utf8'), CANARY);
  for (const phrase of [
    'the open one',
    'zqdiaryzq',
    'zqdiaryworkzq',
    'zqquestionzq',
    'Zqnamezq',
    'zqpathzq',
    'zqsecretzq',
    'correct horse',
  ]) {
    t.same(dory.filesHolding(phrase), [], `no file of the home holds "${phrase}"`);
  }
});
