import type { OPERATION_ANSWERS, ParameterHelp } from '../../src/contract/answers/operations.ts';
import { needsApproval } from '../../src/contract/effects.ts';
import { backfillText } from '../../src/contract/gate-words.ts';
import { counted } from '../../src/contract/plain-text.ts';
import { flagUsage, usageOf, type VerbHelp } from '../../src/contract/verb-help.ts';
import { type Answer, COMMANDS, VERB_GROUPS } from '../../src/contract/verb-table.ts';
import { dayAndTime, facts, paragraphs, type Renderers, table } from './layout.ts';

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

function renderHelp({ verbs, global_flags }: Answer<'help'>): string {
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

export const OPERATION_RENDERERS: Renderers<keyof typeof OPERATION_ANSWERS> = {
  'dory-cli-status/1': (status) =>
    paragraphs(
      facts([
        ['Daemon', `${status.version}, process ${status.pid}, since ${dayAndTime(status.started_at)}`],
        [
          'Approver',
          status.approver_enrolled_from
            ? `${status.approver}, enrolled from a ${status.approver_enrolled_from}`
            : status.approver,
        ],
        ['Model', status.model],
        [
          'Memory',
          `${counted(status.atoms, 'atom')} from ${counted(status.sources, 'source')}; ${status.memory.replaceAll('_', ' ')}`,
        ],
        ['History', status.backfill !== null && backfillText(status.backfill)],
        ['Unlabelled', status.atoms_waiting > 0 && counted(status.atoms_waiting, 'atom')],
        ['Gate', `${counted(status.rules, 'never-say rule')}, ${counted(status.disclosures, 'disclosure')} on record`],
        ['Waiting', status.intents_pending > 0 && `${counted(status.intents_pending, 'change')} for \`dory approve\``],
      ]),
      status.warnings.join('\n'),
    ),
  'dory-cli-health/1': ({ health, parts }) => paragraphs(`Dory is ${health}.`, table(null, Object.entries(parts))),
  'dev.dory.wait/1': ({ target, until, waited_ms }) =>
    `${target === 'memory' ? 'Memory' : `The ${target}`} is ${until}, after ${(waited_ms / 1000).toFixed(1)} s.`,
  'dory-cli-models/1': ({ folder, models }) =>
    paragraphs(
      table(
        ['JOB', 'STATE', 'MODEL'],
        models.map(({ job, state, name }) => [job, state, name]),
      ),
      `They are kept in ${folder}.`,
    ),
  'dory-cli-daemon/1': ({ running, pid, version, locked }) =>
    running
      ? `doryd ${version} is running as process ${pid}${locked ? ', and is locked.\nRun: dory unlock' : '.'}`
      : 'doryd is stopped.',
  'dory-cli-help/1': renderHelp,
  'dory-cli-help-error/1': (help) => `${help.code} (${help.class}, exit ${help.exit_code})\n${help.explanation}`,
};
