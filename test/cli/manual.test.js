// Each read and narrowing command that the memory manual gives an agent, against the schemas in docs/schemas.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { z } from 'zod';
import { ROOT, Scratch } from '../support/scratch.js';

const READS = [
  `recall "what stack does the user's current project use?" --json`,
  'recall "<question>" --effort high --domain work',
  ...['--limit 20', '--text "<words>" --json', '--id <atom-id> --for claude-code'].map(
    (flags) => `brain list ${flags}`,
  ),
  ...['why <atom-id>', 'scope', 'explain --last'].map((verb) => `${verb} --for claude-code`),
  ...['--limit 5', '--since 2026-10-01 --json', '--run <run-id>', '--week'].map((flags) => `log ${flags}`),
  ...[
    'status',
    'doctor',
    'digest',
    'metrics',
    'yield',
    'graph census',
    'question list',
    'recovery manifest',
    'help',
  ].map((verb) => `${verb} --json`),
  ...['setup --catalogue', 'projection status', 'remote credential list', 'remote reach status'].map(
    (verb) => `${verb} --json`,
  ),
  ...['scope', 'health report', 'source status', 'source registry', 'rule list', 'ledger verify', 'backup list'],
  ...['projection preview aider', 'setup claude-code --json', 'setup --repair', 'rules cursor'],
];
const NARROWINGS = [
  'sever <atom-id>',
  ...['--atom <atom-id>', '--name "<words>"', '--domain health'].map((flags) => `rule add ${flags}`),
  'revert <run-id>',
  ...['question pin "<question>"', 'question unpin <question-id>'],
  ...['source pause <source-id>', 'source disable <source-id>'],
  ...['remote credential revoke <credential-id>', 'remote reach off', 'projection remove aider'],
];

const dory = await Scratch.onboarded(t);
dory.write('shop/.git/HEAD', '');
dory.write('shop/stack.md', 'The shop runs on Fastify and Postgres.\n');
const cwd = dory.path('shop');
const { source_id } = await dory.person(`source add-root ${cwd} --domain work`);
await dory.idle();
await dory.person('projection add aider', { cwd });
await dory.person('remote reach on --port 0');
await (await dory.mcp('claude-code')).call('dory_recall', { question: 'Fastify' });
const values = {
  question: 'what does the shop run on?',
  words: 'Fastify',
  'source-id': source_id,
  'atom-id': (await dory.ask('brain list')).atoms[0].atom_id,
  'run-id': (await dory.ask('log')).runs[0].run_id,
  'question-id': (await dory.ask('question pin "which database?"', { cwd })).question_id,
  'credential-id': (await dory.person('remote credential create devbox')).credential_id,
};
const { verbs } = await dory.ask('help --json');

async function runsAsWritten(t, written) {
  const { code, json, stderr } = await dory.dory(
    written.replace(/<([a-z-]+)>/, (_, name) => values[name]),
    { cwd },
  );
  const verb = verbs.filter(({ name }) => `${written} `.startsWith(`${name} `)).at(-1);
  const schema = z.fromJSONSchema(JSON.parse(readFileSync(join(ROOT, verb.output_schema))));
  t.same(
    [code, stderr, verb.agent_may_run, json?.contract, schema.safeParse(json).error?.issues],
    [0, '', true, verb.output_contract, undefined],
    `dory ${written}`,
  );
}

t.test('the commands that read', async (t) => {
  for (const written of READS) await runsAsWritten(t, written);
});

t.test('the commands that narrow', async (t) => {
  for (const written of NARROWINGS) await runsAsWritten(t, written);
  t.same(await dory.recalled(values.question), []);
});
