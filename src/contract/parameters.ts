import { ASSISTANT_NAME, PERSON } from './assistants.ts';
import type { Effect } from './effects.ts';
import { DoryError } from './errors.ts';

/** One argument or flag of a verb. The CLI and the daemon both check values with `read`. */
export interface Parameter<Value = unknown> {
  readonly summary: string;
  /** The placeholder in help; null for a flag that takes no value. */
  readonly value: string | null;
  readonly choices?: readonly string[];
  /** The bounds of a whole number. */
  readonly range?: { minimum: number; maximum: number };
  readonly positional?: boolean;
  readonly required?: boolean;
  readonly repeats?: boolean;
  readonly negatable?: boolean;
  /** The CLI makes it absolute against its working folder. */
  readonly isPath?: boolean;
  /** Giving the flag changes the verb's effect to this. */
  readonly effect?: Effect;
  /** Returns the value in its one form, or throws a RangeError that says what was expected. */
  read(given: unknown): Value;
}

function expected(what: string): never {
  throw new RangeError(what);
}

export function text(value: string, summary: string, longest = 1000): Parameter<string> {
  return {
    summary,
    value,
    read(given) {
      if (typeof given !== 'string' || given.trim() === '') expected('some text');
      return given.length <= longest ? given : expected(`at most ${longest} characters`);
    },
  };
}

export function path(value: string, summary: string): Parameter<string> {
  const read = (given: unknown): string =>
    typeof given === 'string' && /^\/[^\0]{0,4095}$/.test(given) ? given : expected('an absolute path');
  return { summary, value, isPath: true, read };
}

export function assistant(summary: string): Parameter<string> {
  return {
    summary,
    value: 'assistant',
    read(given) {
      const name = typeof given === 'string' ? given.toLowerCase() : '';
      return ASSISTANT_NAME.test(name) && name !== PERSON ? name : expected("an assistant's name, like claude-code");
    },
  };
}

export function choice<const Word extends string>(choices: readonly Word[], summary: string): Parameter<Word> {
  const read = (given: unknown): Word =>
    choices.find((word) => typeof given === 'string' && word === given.trim().toLowerCase()) ??
    expected(`one of ${choices.join(', ')}`);
  return { summary, value: choices.join('|'), choices, read };
}

/** Words separated by commas, or `all`, or `none` (also spelled `nothing`). */
export function several<const Word extends string>(choices: readonly Word[], summary: string): Parameter<Word[]> {
  const known: readonly unknown[] = choices;
  return {
    summary,
    value: 'list',
    choices,
    read(given) {
      const words: unknown = typeof given === 'string' ? given.toLowerCase().match(/[^,\s]+/g) : given;
      if (String(words) === 'all') return [...choices];
      if (String(words) === 'none' || String(words) === 'nothing') return [];
      return Array.isArray(words) && words.every((word) => known.includes(word))
        ? choices.filter((word) => words.includes(word))
        : expected(`all, none, or some of ${choices.join(',')}`);
    },
  };
}

export function number(value: string, summary: string, least: number, most: number): Parameter<number> {
  return {
    summary,
    value,
    read(given) {
      const parsed = typeof given === 'string' && /^\d+(\.\d+)?$/.test(given) ? Number(given) : given;
      return typeof parsed === 'number' && parsed >= least && parsed <= most
        ? parsed
        : expected(`a number from ${least} to ${most}`);
    },
  };
}

export function count(summary: string, least: number, most: number): Parameter<number> {
  const amount = number('n', summary, least, most);
  return {
    ...amount,
    range: { minimum: least, maximum: most },
    read: (given) => (Number.isInteger(amount.read(given)) ? amount.read(given) : expected('a whole number')),
  };
}

export function moment(summary: string): Parameter<string> {
  const read = (given: unknown): string =>
    typeof given === 'string' && /^\d{4}-\d\d-\d\d/.test(given) && !Number.isNaN(Date.parse(given))
      ? new Date(given).toISOString()
      : expected('an ISO date, like 2026-03-02T09:30:00Z');
  return { summary, value: 'ISO', read };
}

/** A moment, or a day in this machine's time zone, which stands for its first or its last moment. */
export function endOfPeriod(end: 'first' | 'last', summary: string): Parameter<string> {
  const { read, ...parameter } = moment(summary);
  const time = end === 'first' ? 'T00:00:00' : 'T23:59:59.999';
  return { ...parameter, read: (given) => read(/^\d{4}-\d\d-\d\d$/.test(String(given)) ? given + time : given) };
}

export function flag(summary: string): Parameter<boolean> {
  return { summary, value: null, read: (given) => (typeof given === 'boolean' ? given : expected('true or false')) };
}

/** A flag that also has a `--no-` form. */
export function toggle(summary: string): Parameter<boolean> {
  return { ...flag(summary), negatable: true };
}

export function repeated<Value>(parameter: Parameter<Value>): Parameter<Value[]> {
  return { ...parameter, repeats: true, read: (given) => [given].flat().map(parameter.read) };
}

export function required<Value>(parameter: Parameter<Value>): Parameter<Value> & { required: true } {
  return { ...parameter, required: true };
}

export function argument<Value>(parameter: Parameter<Value>): Parameter<Value> & { required: true } {
  return required(optionalArgument(parameter));
}

export function optionalArgument<Value>(parameter: Parameter<Value>): Parameter<Value> {
  return { ...parameter, positional: true };
}

export type Parameters = Readonly<Record<string, Parameter>>;

type RequiredKeys<Table> = { [Key in keyof Table]: Table[Key] extends { required: true } ? Key : never }[keyof Table];

export type Values<Table extends Parameters> = { [Key in RequiredKeys<Table>]: ReturnType<Table[Key]['read']> } & {
  [Key in Exclude<keyof Table, RequiredKeys<Table>>]?: ReturnType<Table[Key]['read']>;
};

/** A parameter's name as it is typed, such as `--max-tokens` or `<question>`. */
export function spelling(key: string, parameter: Parameter): string {
  const words = key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
  return parameter.positional ? `<${words}>` : `--${words}`;
}

/** Checks what was given against the table. Its errors never repeat a value, which may be private. */
export function readValues<Table extends Parameters>(
  table: Table,
  given: Record<string, unknown>,
  spell: typeof spelling = spelling,
): Values<Table> {
  if (Object.keys(given).some((key) => !Object.hasOwn(table, key))) {
    throw new DoryError('CLI_USAGE', `Unknown input. This takes: ${Object.keys(table).join(', ') || 'nothing'}.`);
  }
  const values: Record<string, unknown> = {};
  for (const [key, parameter] of Object.entries(table)) {
    if (given[key] === undefined || given[key] === null) {
      if (parameter.required) throw new DoryError('CLI_USAGE', `${spell(key, parameter)} is missing.`);
      continue;
    }
    try {
      values[key] = parameter.read(given[key]);
    } catch (error) {
      throw new DoryError('CLI_USAGE', `${spell(key, parameter)} takes ${(error as RangeError).message}.`);
    }
  }
  return values as Values<Table>;
}
