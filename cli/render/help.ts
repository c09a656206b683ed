import type { ParameterHelp } from '../../src/contract/answers/operations.ts';
import { needsApproval } from '../../src/contract/effects.ts';
import { flagUsage, usageOf, type VerbHelp } from '../../src/contract/verb-help.ts';
import { type Answer, COMMANDS, VERB_GROUPS } from '../../src/contract/verb-table.ts';
import { paragraphs, table } from './layout.ts';

const parameterTable = (parameters: ParameterHelp[]): string =>
  table(
    null,
    parameters.map((parameter) => [`  ${flagUsage(parameter)}`, parameter.summary]),
  );

function verbText(verb: VerbHelp): string {
  const approval = needsApproval(verb.effect) && ` Needs your approval${verb.may_narrow ? ' if it widens' : ''}.`;
  return paragraphs(
    `${usageOf(verb)}\n  ${verb.summary}.${approval || ''}`,
    parameterTable([...verb.arguments, ...verb.flags]),
    verb.examples.map((example) => `  $ ${example}`).join('\n'),
  );
}

export function renderHelp({ verbs, global_flags }: Answer<'help'>): string {
  const flags = `Every verb takes\n${parameterTable(global_flags)}`;
  if (verbs.length < COMMANDS.length) return paragraphs(...verbs.map(verbText), flags);
  const rows = Object.entries(VERB_GROUPS).flatMap(([heading, group]) => [
    ['', ''],
    [heading, ''],
    ...verbs.filter(({ name }) => name in group).map(({ name, summary }) => [`  ${name}`, summary]),
  ]);
  return paragraphs(
    `Dory remembers what you have said, and tells each assistant only what you allow.\n${table(null, rows)}`,
    flags,
    'Start with `dory onboard`. `dory help <verb>` explains one verb, and `dory help --agent` is for assistants.',
  );
}
