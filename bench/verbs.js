// Every verb of the daemon, at two sizes of store: its CPU time, and the longest that it holds the request thread.
//   node --import tsx bench/verbs.js <data folder> [--atoms 10000] [--only <pattern>]
// Each runs its first example from the verb table, against a daemon in this process. The larger store is ten times that.
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { needsApproval } from '../src/contract/effects.ts';
import { VERBS } from '../src/contract/verb-table.ts';
import { Hosted } from '../test/support/in-process.js';
import { argvOf, PASSPHRASE } from '../test/support/scratch.js';
import { ASSISTANT, homeWith } from './speed/stores.js';
import { readTexts } from './speed/texts.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { atoms: { type: 'string', default: '10000' }, only: { type: 'string', default: '' } },
});
const texts = readTexts(positionals[0]);

/** These need a Mac, a sandbox, a language model a release or a second machine, or only wait, or end the daemon. */
const LEFT_OUT =
  /^(?:mac |sandbox (?!list)|machine backup (?!status)|wait machine|lane connect|improve|ask|update|uninstall|daemon shutdown|card |keys (?:unlock|protect)|approver (?!status)|approve (?!list)|backup (?:adopt|accept)|recovery reissue|events next|shell|app|model skip|source authorize|sync (?:join|remove)|network corporate (?!status))/;
/** These take most of the store away, or replace it. */
const LAST = [
  'source pause',
  'source disable',
  'source resume',
  'keys rotate',
  'backup restore',
  'backup remove',
  'revert',
  'source remove',
];
const INTERNAL = {
  'line open': ({ handle }) => ({ ref: handle }),
  'capsule standing': () => ({}),
  'note add': () => ({ text: 'The nightly build takes eleven minutes.' }),
  'never-say': () => ({ name: 'Project Osprey' }),
  'hook context': () => ({ moment: 'turn', prompt: texts.questions[0] }),
  'page news': () => ({}),
  'approver status': () => ({}),
};

function placeholders(s) {
  const first = async (command, list, field) => (await s.ask(command))[list][0]?.[field];
  const imported = () => s.services.memory.sources.all().find(({ kind }) => kind === 'import');
  let uses = 0;
  return {
    'atom-id': () => s.services.memory.atoms.idOf(50 * ++uses),
    'source-id': () => imported().id,
    'run-id': () => s.services.memory.runs.latest(imported().id).id,
    'conversation-id': () => first('conversation list --all', 'conversations', 'id'),
    'rule-id': () => first('rule list', 'rules', 'rule_id'),
    'question-id': () => s.services.standing.pins.all()[0]?.id,
    'credential-id': () => first('remote credential list', 'credentials', 'credential_id'),
    'backup-id': () => first('backup list', 'backups', 'backup_id'),
    entity: () => first('entity list', 'entities', 'entity_id'),
    project: () => s.path('work/shop'),
  };
}

async function commandFor(s, fill, verb) {
  const argv = [];
  for (const word of argvOf(VERBS[verb].examples[0]))
    argv.push(/^<.*>$/.test(word) ? String(await fill[word.slice(1, -1)]()) : word.replace(/^~/, s.home));
  if (verb === 'source set') argv.splice(-1, 1, '--domain', 'work');
  const signed = needsApproval(VERBS[verb].effect) ? ['--passphrase-stdin'] : [];
  return async () =>
    (await s.dory([...argv, ...signed], { input: `${PASSPHRASE}\n`, cwd: s.path('work/shop') })).error?.code;
}

async function measure(atoms) {
  const s = await homeWith(texts, atoms, Hosted);
  s.now = Date.now();
  Object.assign(process.env, { HOME: s.home, HF_ENDPOINT: s.env.HF_ENDPOINT });
  s.write('work/shop/.git/HEAD', 'ref: refs/heads/main\n');
  s.write('work/shop/notes.md', 'The shop keeps its orders in Postgres.\n');
  s.write('work/shop/chats.jsonl', '{"text":"We chose Postgres for the orders."}\n');
  s.write('.claude/projects/shop/.keep', '');
  await s.start();
  await s.idle(600);
  const client = s.as(ASSISTANT, { folder: s.path('work/shop'), conversation: 'bench' });
  const [line] = (await client.ask('recall', { question: texts.questions[0], limit: 1 })).lines;
  const fill = placeholders(s);
  const verbs = Object.keys(VERBS).filter((verb) => VERBS[verb].runs !== 'client' && !LEFT_OUT.test(verb));
  const results = new Map();
  for (const verb of [...verbs.filter((each) => !LAST.includes(each)), ...LAST]) {
    if (!new RegExp(values.only).test(verb)) continue;
    const asked = () =>
      client.ask(verb, INTERNAL[verb](line)).then(
        () => undefined,
        (error) => error.body.code,
      );
    const run = verb in INTERNAL ? asked : await commandFor(s, fill, verb);
    const [delay, cpu] = [monitorEventLoopDelay({ resolution: 10 }), process.cpuUsage()];
    delay.enable();
    await setTimeout(20);
    const refusal = await run();
    await setTimeout(20);
    delay.disable();
    const { user, system } = process.cpuUsage(cpu);
    results.set(verb, { ms: (user + system) / 1000, stall: delay.max / 1e6, refusal });
    await s.services.progress?.until(() => s.services.reading.idle && s.services.labelling.idle);
  }
  await s.remove();
  return results;
}

const [small, large] = [await measure(Number(values.atoms)), await measure(10 * Number(values.atoms))];
console.log(
  '| Verb | CPU ms | At ten times the store | Times | Longest stall there, ms | |\n|---|---|---|---|---|---|',
);
for (const [verb, { ms, stall, refusal = '' }] of large) {
  const figures = [small.get(verb).ms, ms].map((each) => each.toFixed(0));
  console.log(
    `| ${verb} | ${figures.join(' | ')} | ${(ms / small.get(verb).ms).toFixed(1)} | ${stall.toFixed(0)} | ${refusal} |`,
  );
}
console.log(
  `\nNot run: ${Object.keys(VERBS)
    .filter((verb) => LEFT_OUT.test(verb))
    .join(', ')}.`,
);
