// Writes docs/schemas and docs/commands.md from the verb table. With --check it only says what is out of date.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { ERROR_SCHEMA } from '../src/contract/answers/error.ts';
import { ANSWER_SCHEMAS } from '../src/contract/answers/index.ts';
import { ERROR_CODES, EXIT_CODES } from '../src/contract/error-codes.ts';
import { flagUsage, schemaPath, usageOf, verbHelp } from '../src/contract/verb-help.ts';
import { COMMANDS, VERB_GROUPS } from '../src/contract/verb-table.ts';

const root = join(import.meta.dirname, '..');

/** Open to new fields and new words, since later releases may add both. */
function published(title, schema) {
  const override = ({ jsonSchema }) => {
    if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    if (!jsonSchema.grows) return;
    jsonSchema.examples = jsonSchema.enum;
    delete jsonSchema.enum;
    delete jsonSchema.grows;
  };
  return `${JSON.stringify({ title, ...z.toJSONSchema(schema, { io: 'input', override }) }, null, 2)}\n`;
}

const cell = (text) => text.replaceAll('|', '\\|');

function verbSection(name) {
  const verb = verbHelp(name);
  const facts = [
    `Effect: \`${verb.effect}\`${verb.may_narrow ? ', or `narrow` if it widens nothing' : ''}.`,
    verb.agent_may_run ? 'An agent may run it.' : "It is the person's.",
    verb.output_schema && `Answer: [\`${verb.output_contract}\`](${verb.output_schema.replace('docs/', '')}).`,
  ];
  const rows = [...verb.arguments, ...verb.flags].map(
    (each) => `| \`${cell(flagUsage(each))}\` | ${cell(each.summary)} |`,
  );
  const table = rows.length > 0 ? `\n| Takes | Meaning |\n|---|---|\n${rows.join('\n')}\n` : '';
  return `### \`${usageOf(verb)}\`\n\n${verb.summary}. ${facts.filter(Boolean).join(' ')}\n${table}`;
}

function reference() {
  const groups = Object.entries(VERB_GROUPS).map(([heading, verbs]) =>
    [`## ${heading}\n`, ...COMMANDS.filter((name) => name in verbs).map(verbSection)].join('\n'),
  );
  const errors = Object.entries(ERROR_CODES).map(
    ([code, [word, text]]) => `| \`${code}\` | ${EXIT_CODES[word]} | ${text} |`,
  );
  return [
    '# Commands\n\n`npm run docs` writes this page from the verb table. [The command line](cli.md) has the conventions.\n',
    ...groups,
    `## Error codes\n\n| Code | Exit | Meaning |\n|---|---|---|\n${errors.join('\n')}\n`,
  ].join('\n');
}

const wanted = new Map([
  ['docs/commands.md', reference()],
  [schemaPath('dory-error/2'), published('dory-error/2', ERROR_SCHEMA)],
  ...Object.entries(ANSWER_SCHEMAS).map(([contract, schema]) => [
    schemaPath(contract),
    published(contract, z.object({ contract: z.literal(contract), ...schema.shape })),
  ]),
]);

mkdirSync(join(root, 'docs/schemas'), { recursive: true });
const present = readdirSync(join(root, 'docs/schemas')).map((name) => `docs/schemas/${name}`);
const current = (file) => (existsSync(join(root, file)) ? readFileSync(join(root, file), 'utf8') : undefined);
const stale = [...new Set([...wanted.keys(), ...present])].filter((file) => current(file) !== wanted.get(file));

if (process.argv.includes('--check')) {
  console.log(
    stale.length > 0 ? `Out of date; run \`npm run docs\`:\n${stale.join('\n')}` : 'The generated docs are current.',
  );
  process.exitCode = stale.length > 0 ? 1 : 0;
} else {
  for (const file of stale) {
    if (wanted.has(file)) writeFileSync(join(root, file), wanted.get(file));
    else rmSync(join(root, file));
  }
}
