// How a line at the prompt divides into a command's words.
import { split } from 'shlex';
import { spelling } from '../../src/contract/parameters.ts';
import { COMMANDS, VERBS } from '../../src/contract/verb-table.ts';
import { GLOBAL_FLAGS } from '../arguments.ts';

const PROSE = ['text', 'question', 'task', 'entity'];

/** For each verb whose one argument is prose: what comes before it, and the first of the verb's flags after it. */
const PROSE_VERBS = COMMANDS.flatMap((verb) => {
  const parameters = Object.entries({ ...VERBS[verb].parameters, ...GLOBAL_FLAGS });
  const positional = parameters.filter(([, { positional }]) => positional);
  if (positional.length !== 1 || !PROSE.includes(positional[0]?.[1].value ?? '')) return [];
  const flags = parameters.flatMap(([key, parameter]) =>
    parameter.positional ? [] : spelling(key, parameter).slice(2),
  );
  const opening = new RegExp(`^${verb.replaceAll(' ', '\\s+')}\\s+(?=[^\\s"'-])`);
  return { verb, opening, flag: new RegExp(`\\s+--(?:no-)?(?:${flags.join('|')})(?=[\\s=]|$)|$`) };
});

/** Undefined while a quote is open. Prose that does not begin with a quote is taken as it was typed, apostrophes and all. */
export function wordsOf(typed: string): string[] | undefined {
  const line = typed
    .trim()
    .replace(/^dory$/, 'help')
    .replace(/^dory\s+/, '');
  const prose = PROSE_VERBS.find(({ opening }) => opening.test(line));
  try {
    if (!prose) return split(line);
    const rest = line.replace(prose.opening, '');
    const end = rest.search(prose.flag);
    return [...prose.verb.split(' '), rest.slice(0, end).replace(/^“([^“”]*)”$/, '$1'), ...split(rest.slice(end))];
  } catch {
    return undefined;
  }
}
