import { ERROR_CODES, type ErrorCode, EXIT_CODES } from '../../src/contract/error-codes.ts';
import { DoryError } from '../../src/contract/errors.ts';
import { parameterHelp, verbHelp } from '../../src/contract/verb-help.ts';
import { COMMANDS, type VerbName } from '../../src/contract/verb-table.ts';
import { VERSION } from '../../src/platform/package-files.ts';
import { GLOBAL_FLAGS, verbAt } from '../arguments.ts';
import { answerOf, type Command } from '../session.ts';
import { agentManual } from './agent-guide.ts';

/** The verbs that help shows for these words: one verb and its subcommands, or a whole family such as `source`. */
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

/** For each pattern of the words typed so far, what may come next. The most particular patterns are first. */
function continuations(among: readonly VerbName[] = COMMANDS): [pattern: string, words: string[]][] {
  const global = parameterHelp(GLOBAL_FLAGS, false).map(({ name }) => name);
  const verbs = among.map(verbHelp).sort((first, second) => second.name.length - first.name.length);
  const next = new Map<string, Set<string>>();
  const offer = (pattern: string, words: string[]): void =>
    void next.set(pattern, new Set([...(next.get(pattern) ?? []), ...words]));
  for (const { name, flags } of verbs) {
    for (const flag of flags) if (flag.value !== null) offer(`${name} *${flag.name} `, flag.choices ?? []);
  }
  for (const verb of verbs) {
    const words = verb.name.split(' ');
    for (const [at, word] of words.entries())
      offer(
        words
          .slice(0, at)
          .map((each) => `${each} `)
          .join(''),
        [word],
      );
  }
  for (const { name, flags, arguments: positional } of verbs) {
    const words = [...positional.flatMap(({ choices }) => choices ?? []), ...flags.map((flag) => flag.name), ...global];
    if (next.has(`${name} `)) offer(`${name} `, words);
    offer(`${name} *`, words);
  }
  return [...next].map(([pattern, words]) => [pattern, [...words]]);
}

/** What the completion scripts would offer after these words, among these verbs. */
export function offersAfter(words: string[], among: readonly VerbName[]): string[] {
  const typed = words.map((word) => `${word} `).join('');
  return continuations(among).find(([pattern]) => new RegExp(`^${pattern.replace('*', '.*')}$`).test(typed))?.[1] ?? [];
}

function shellCases(): string {
  const quote = (pattern: string): string => `"${pattern.replaceAll('*', '"*"')}"`;
  const cases = continuations().map(([pattern, words]) => `    ${quote(pattern)}) offers="${words.join(' ')}" ;;`);
  return `  case "$typed" in\n${cases.join('\n')}\n  esac`;
}

const SCRIPTS = {
  bash: () => `# Load with: source <(dory completions bash)
_dory() {
  local typed="" offers="" word
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do typed+="$word "; done
${shellCases()}
  COMPREPLY=($(compgen -W "$offers" -- "\${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _dory dory`,
  zsh: () => `#compdef dory
# Load with: source <(dory completions zsh)
_dory() {
  local typed="" offers="" word
  for word in \${words[2,CURRENT-1]}; do typed+="$word "; done
${shellCases()}
  compadd -- \${=offers} || _files
}
compdef _dory dory`,
  fish: () => `# Load with: dory completions fish | source
function __dory_offers
  set -l words (commandline -opc)
  set -e words[1]
  switch (string join ' ' -- $words '')
${continuations()
  .map(([pattern, words]) => `    case '${pattern}'\n      printf '%s\\n' ${words.join(' ')}`)
  .join('\n')}
  end
end
complete -c dory -a '(__dory_offers)'`,
};

export function completionScript(shell: keyof typeof SCRIPTS): string {
  return SCRIPTS[shell]();
}
