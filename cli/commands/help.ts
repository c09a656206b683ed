import { ERROR_CODES, type ErrorCode, EXIT_CODES } from '../../src/contract/error-codes.ts';
import { DoryError } from '../../src/contract/errors.ts';
import { parameterHelp, verbHelp } from '../../src/contract/verb-help.ts';
import { COMMANDS, type VerbName } from '../../src/contract/verb-table.ts';
import { VERSION } from '../../src/platform/version.ts';
import { GLOBAL_FLAGS, verbAt } from '../arguments.ts';
import { agentManual } from './agent-manual.ts';
import { answerOf, type Command } from './command.ts';

/** A verb and those below it, or a whole family such as `source`. */
function verbsAbout(words: string[]): readonly VerbName[] {
  const topic = words.join(' ');
  const family = COMMANDS.filter((name) => topic === '' || name === topic || name.startsWith(`${topic} `));
  return family.length > 0 ? family : [verbAt(words)];
}

export const help: Command<'help'> = async ({ flags }, { verb = [], agent }) => {
  // Agents read the manual through a pipe, so it is JSON only on request.
  if (agent && !flags.json && !flags.fields) return { text: agentManual() };
  return {
    answer: answerOf('help', {
      version: VERSION,
      verbs: verbsAbout(verb).map(verbHelp),
      global_flags: parameterHelp(GLOBAL_FLAGS, false),
      exit_contract: 'dory-cli-exit/2',
      exit_codes: EXIT_CODES,
      error_codes: Object.keys(ERROR_CODES),
      ...(agent && { manual: agentManual() }),
    }),
  };
};

export const helpError: Command<'help error'> = async (_session, input) => {
  const code = input.code.trim().toUpperCase();
  if (!Object.hasOwn(ERROR_CODES, code)) {
    throw new DoryError('CLI_USAGE', `There is no such error code. These are: ${Object.keys(ERROR_CODES).join(', ')}.`);
  }
  const [errorClass, explanation] = ERROR_CODES[code as ErrorCode];
  const retryable = errorClass === 'transient';
  return {
    answer: answerOf('help error', {
      code,
      class: errorClass,
      exit_code: EXIT_CODES[errorClass],
      retryable,
      explanation,
    }),
  };
};
