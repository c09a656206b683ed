import type { OPERATION_ANSWERS } from '../../src/contract/answers/operations.ts';
import { counted } from '../../src/contract/plain-text.ts';
import { renderHelp } from './help.ts';
import { dayAndTime, facts, paragraphs, type Renderers, table } from './layout.ts';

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
