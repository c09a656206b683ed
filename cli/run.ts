import { isatty } from 'node:tty';
import { EXIT_CODES } from '../src/contract/error-codes.ts';
import { asDoryError, DoryError } from '../src/contract/errors.ts';
import { plainJson, plainText } from '../src/contract/plain-text.ts';
import { refuseInShell } from '../src/contract/shell-powers.ts';
import { type DaemonVerb, VERBS } from '../src/contract/verb-table.ts';
import type { Envelope } from '../src/contract/wire.ts';
import { VERSION } from '../src/platform/package-files.ts';
import { askWithApproval } from './approval.ts';
import { type CommandLine, readCommandLine } from './arguments.ts';
import { CliSession, type Command, type CommandResult, type InShell } from './session.ts';

const INTERRUPTED = 'Stopped waiting. A change that doryd had begun may still be made.';

function pick(value: unknown, paths: string[][]): unknown {
  if (paths.some((path) => path.length === 0) || typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((element) => pick(element, paths));
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, field]) => {
      const below = paths.filter(([first]) => first === key).map((path) => path.slice(1));
      return below.length > 0 ? [[key, pick(field, below)]] : [];
    }),
  );
}

/** `--fields a,b.c`. A path that the answer does not have is passed over, as optional fields come and go. */
function keepFields(answer: object, fields: string): unknown {
  return pick(
    answer,
    ['contract', ...fields.split(',')].map((path) => path.trim().split('.')),
  );
}

/** In a shell every read shows everything, and every task change is the person's unless it says otherwise. */
function forShell({ verb, input: given, flags }: CommandLine, { typed }: InShell): CommandLine {
  const { parameters } = VERBS[verb];
  const mine = parameters.mine && { mine: given.assistant === undefined };
  const input = { ...mine, ...given, ...(parameters.reveal && { reveal: true }) };
  refuseInShell(verb, input);
  if (typed && flags.passphraseStdin) throw new DoryError('CLI_USAGE', 'This shell asks for the passphrase itself.');
  return { verb, input, flags };
}

async function perform({ verb, input }: CommandLine, session: CliSession): Promise<CommandResult> {
  if (verb === 'shell') return (await import('./shell/shell.ts')).shell(session, runCommandLine);
  if (VERBS[verb].runs === 'daemon' && !VERBS[verb].prepared) {
    return { answer: await askWithApproval(session, verb as DaemonVerb, input) };
  }
  const { CLIENT_COMMANDS } = await import('./commands/index.ts');
  return (CLIENT_COMMANDS[verb as keyof typeof CLIENT_COMMANDS] as Command<never>)(session, input as never);
}

/** Looks at the raw words, so that even a command line that does not parse is refused in the form that it asked for. */
function wantsJson(argv: string[]): boolean {
  const flags = argv.slice(0, argv.includes('--') ? argv.indexOf('--') : undefined);
  if (flags.some((word) => /^--(json|fields)(=|$)/.test(word))) return true;
  return !flags.includes('--human') && !isatty(1);
}

/** The one place that prints an outcome and chooses the exit code. */
export async function runCommandLine(argv: string[], shell?: InShell): Promise<number> {
  let line: CommandLine | undefined;
  const renderers = async (): Promise<typeof import('./render/index.ts') | undefined> =>
    wantsJson(argv) && !line?.flags.human ? undefined : import('./render/index.ts');
  const textOf = async (answer: Envelope): Promise<string> =>
    (await renderers())?.renderAnswer(answer) ??
    plainJson(line?.flags.fields ? keepFields(answer, line.flags.fields) : answer);
  const emit = async (answer: Envelope): Promise<boolean> => {
    const text = await textOf(answer);
    return new Promise((resolve) => process.stdout.write(`${text}\n`, (error) => resolve(!error)));
  };

  let outcome: CommandResult;
  try {
    if (argv.length === 1 && argv[0] === '--version') outcome = { text: VERSION };
    else {
      line = readCommandLine(argv);
      if (shell) line = forShell(line, shell);
      const session = new CliSession(line.flags, emit, shell?.cancel, shell);
      outcome = await perform(line, session);
      // After a failure, standard error holds the error alone, for programs to parse.
      if (!outcome.error) for (const detail of session.details) session.tell(plainText(detail));
    }
  } catch (error) {
    outcome = shell?.cancel.aborted ? { text: INTERRUPTED } : { error: asDoryError(error) };
  }

  const { answer, text, error } = outcome;
  const printed = answer ? await textOf(answer) : text;
  if (printed) process.stdout.write(`${printed}\n`);
  if (!error) return outcome.exitCode ?? EXIT_CODES.ok;
  process.stderr.write(`${(await renderers())?.renderError(error.body) ?? plainJson({ error: error.body })}\n`);
  return EXIT_CODES[error.body.class];
}
