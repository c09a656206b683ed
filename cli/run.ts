import { isatty } from 'node:tty';
import { EXIT_CODES } from '../src/contract/error-codes.ts';
import { asDoryError } from '../src/contract/errors.ts';
import { plainJson } from '../src/contract/plain-text.ts';
import { type DaemonVerb, VERBS } from '../src/contract/verb-table.ts';
import { VERSION } from '../src/platform/version.ts';
import { askWithApproval } from './approval.ts';
import { type CommandLine, readCommandLine } from './arguments.ts';
import type { Command } from './commands/command.ts';
import { keepFields } from './fields.ts';
import { type Outcome, Session } from './session.ts';

async function perform({ verb, input, flags }: CommandLine): Promise<Outcome> {
  const session = new Session(flags);
  if (VERBS[verb].runs === 'daemon' && !VERBS[verb].prepared) {
    return { answer: await askWithApproval(session, verb as DaemonVerb, input) };
  }
  const { COMMANDS } = await import('./commands/index.ts');
  return (COMMANDS[verb as keyof typeof COMMANDS] as Command<never>)(session, input as never);
}

/** Read from the raw words, so that even a command line that does not parse is refused in the form it asked for. */
function wantsJson(argv: string[]): boolean {
  const flags = argv.slice(0, argv.includes('--') ? argv.indexOf('--') : undefined);
  if (flags.some((word) => /^--(json|fields)(=|$)/.test(word))) return true;
  return !flags.includes('--human') && !isatty(1);
}

/** The one place that prints an outcome and chooses the exit code. */
export async function run(argv: string[]): Promise<number> {
  let line: CommandLine | undefined;
  let outcome: Outcome;
  try {
    if (argv.length === 1 && argv[0] === '--version') outcome = { text: VERSION };
    else {
      line = readCommandLine(argv);
      outcome = await perform(line);
    }
  } catch (error) {
    outcome = { error: asDoryError(error) };
  }

  const { answer, text, error } = outcome;
  const human = wantsJson(argv) && !line?.flags.human ? undefined : await import('./render/index.ts');
  const fields = line?.flags.fields;
  const printed = answer
    ? (human?.renderAnswer(answer) ?? plainJson(fields ? keepFields(answer, fields) : answer))
    : text;
  if (printed) process.stdout.write(`${printed}\n`);
  if (!error) return EXIT_CODES.ok;
  process.stderr.write(`${human?.renderError(error.body) ?? plainJson({ error: error.body })}\n`);
  return EXIT_CODES[error.body.class];
}
