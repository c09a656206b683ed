import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { Command, CommanderError, Option } from 'commander';
import { NO_CONTAINERS } from '../src/contract/checks.ts';
import { anyoneRuns, DoryError } from '../src/contract/errors.ts';
import { flag, type Parameter, readValues, spelling, text, type Values } from '../src/contract/parameters.ts';
import { COMMANDS, readInput, VERBS, type VerbName } from '../src/contract/verb-table.ts';

export const GLOBAL_FLAGS = {
  json: flag('Answer in JSON, and never prompt'),
  human: flag('Answer in words and tables, even into a pipe'),
  fields: text('paths', 'Keep only these dotted paths of the JSON answer, like lines.text,disclosure_ref'),
  passphraseStdin: flag('Read the passphrase from the first line of standard input'),
};
export type GlobalFlags = Values<typeof GLOBAL_FLAGS>;

export interface CommandLine {
  verb: VerbName;
  input: Record<string, unknown>;
  flags: GlobalFlags;
}

/** Marks text that only begins like a flag, such as "-basil" or "--force is risky". No real argument holds a NUL. */
const AS_TEXT = '\0';
const LOOKS_LIKE_FLAG = /^--([a-z][\w-]*(=|$)|$)/i;

function unknownVerb(words: string[]): DoryError {
  if (/^(wait |repair )?(container|docker)s?( |$)/.test(words.join(' '))) {
    return new DoryError('CLI_USAGE', NO_CONTAINERS, { remediation: [anyoneRuns('read', 'agent', 'guide')] });
  }
  const family = COMMANDS.filter((name) => name.startsWith(`${words[0]} `));
  return new DoryError('CLI_USAGE', family.length > 0 ? `Say which: ${family.join(', ')}.` : 'There is no such verb.', {
    remediation: [anyoneRuns('read', 'help')],
  });
}

/** The longest verb with which these words begin. */
export function verbAt(words: string[]): VerbName {
  const verb = [3, 2, 1]
    .map((length) => COMMANDS.find((name) => name === words.slice(0, length).join(' ')))
    .find(Boolean);
  if (verb) return verb;
  throw unknownVerb(words);
}

function addOption(command: Command, key: string, parameter: Parameter): void {
  const name = spelling(key, parameter);
  const option = new Option(parameter.value === null ? name : `${name} <value>`);
  if (parameter.repeats) option.argParser((value, earlier: string[] = []) => [...earlier, value]);
  command.addOption(option);
  if (parameter.negatable) command.addOption(new Option(name.replace('--', '--no-')));
}

function tokenise(verb: VerbName, words: string[]): Record<string, unknown> {
  const command = new Command(verb)
    .helpOption(false)
    .exitOverride()
    .configureOutput({ writeErr: () => {} });
  const parameters = Object.entries({ ...VERBS[verb].parameters, ...GLOBAL_FLAGS });
  const positional = parameters.filter(([, parameter]) => parameter.positional);
  for (const [key, { repeats }] of positional) command.argument(`[${key}${repeats ? '...' : ''}]`);
  for (const [key, parameter] of parameters) if (!parameter.positional) addOption(command, key, parameter);
  try {
    command
      .action(() => {})
      .parse(
        words.map((word) => (word.startsWith('-') && !LOOKS_LIKE_FLAG.test(word) ? AS_TEXT + word : word)),
        { from: 'user' },
      );
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    const message = error.message.replace(/^error: (.)/, (_, first) => first.toUpperCase()).replace(/\s+/g, ' ');
    const excess = error.code === 'commander.excessArguments';
    throw new DoryError('CLI_USAGE', excess ? 'Too many arguments. Put text of several words in quotes.' : message);
  }
  return { ...Object.fromEntries(positional.map(([key], at) => [key, command.processedArgs[at]])), ...command.opts() };
}

function finished(value: unknown, parameter: Parameter | undefined): unknown {
  if (Array.isArray(value)) return value.map((each) => finished(each, parameter));
  if (typeof value !== 'string') return value;
  const given = value.replace(AS_TEXT, '');
  return parameter?.isPath && given !== '' ? resolve(given.replace(/^~(?=\/|$)/, homedir())) : given;
}

/** Moves global flags from in front of the verb to behind it, and reads `--help` as the verb `help`. */
function arranged(argv: string[]): { words: string[]; early: string[] } {
  const words = [...argv];
  const early: string[] = [];
  while (/^--(json|human|fields|passphrase-stdin)(=|$)/.test(words[0] ?? '')) {
    early.push(...words.splice(0, words[0] === '--fields' ? 2 : 1));
  }
  const flags = words.slice(0, words.includes('--') ? words.indexOf('--') : undefined);
  if (words.length > 0 && !flags.includes('--help') && !flags.includes('-h')) return { words, early };
  const topic = flags.slice(
    0,
    flags.findIndex((word) => word.startsWith('-')),
  );
  const about = topic[0] === 'help' ? ['help'] : topic;
  return { words: ['help', ...about], early: [argv.includes('--json') ? '--json' : '--human'] };
}

export function readCommandLine(argv: string[]): CommandLine {
  const { words, early } = arranged(argv);
  const verb = verbAt(words);
  try {
    const given = Object.entries(tokenise(verb, [...early, ...words.slice(verb.split(' ').length)]));
    const among = (global: boolean): Record<string, unknown> =>
      Object.fromEntries(
        given
          .filter(([key]) => key in GLOBAL_FLAGS === global)
          .map(([key, value]) => [key, finished(value, VERBS[verb].parameters[key])]),
      );
    const flags = readValues(GLOBAL_FLAGS, among(true));
    const wantsJson = flags.json || flags.fields;
    if (wantsJson && flags.human) throw new DoryError('CLI_USAGE', '--human cannot go with --json or --fields.');
    if (wantsJson && VERBS[verb].answer === null)
      throw new DoryError('CLI_USAGE', `\`dory ${verb}\` has no JSON answer.`);
    return { verb, input: readInput(verb, among(false)), flags };
  } catch (error) {
    if (error instanceof DoryError) error.body.remediation = [anyoneRuns('read', 'help', ...verb.split(' '))];
    throw error;
  }
}
