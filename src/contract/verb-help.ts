import type { ParameterHelp } from './answers/operations.ts';
import { type Parameters, spelling } from './parameters.ts';
import { type Answer, VERBS, type VerbName } from './verb-table.ts';

export type VerbHelp = Answer<'help'>['verbs'][number];

/** Where the package keeps a contract's JSON Schema. */
export function schemaPath(contract: string): string {
  return `docs/schemas/${contract.replace('/', '.v')}.json`;
}

export function parameterHelp(parameters: Parameters, positional: boolean): ParameterHelp[] {
  return Object.entries(parameters)
    .filter(([, parameter]) => Boolean(parameter.positional) === positional)
    .flatMap(([key, parameter]) => {
      const { value, summary, required = false, choices, effect = null } = parameter;
      const help = {
        name: spelling(key, parameter),
        value,
        summary,
        required,
        choices: choices ? [...choices] : null,
        effect,
      };
      const negated = { ...help, name: help.name.replace('--', '--no-'), summary: `The opposite of ${help.name}` };
      return parameter.negatable ? [help, negated] : [help];
    });
}

export function verbHelp(name: VerbName): VerbHelp {
  const { summary, parameters, effect, mayNarrow = false, agentMayRun, answer, examples } = VERBS[name];
  return {
    name,
    summary,
    arguments: parameterHelp(parameters, true),
    flags: parameterHelp(parameters, false),
    effect,
    may_narrow: mayNarrow,
    agent_may_run: agentMayRun,
    answers_json: answer !== null,
    output_contract: answer,
    output_schema: answer && schemaPath(answer),
    examples: examples.map((example) => `dory ${example}`),
  };
}

export function flagUsage({ name, value }: ParameterHelp): string {
  return value === null || name.startsWith('<') ? name : `${name} <${value}>`;
}

/** A verb's usage line, such as `dory why <atom-id>`, with the flags that it requires. */
export function usageOf(verb: VerbHelp): string {
  const positional = verb.arguments.map(({ name, required }) => (required ? name : `[${name}]`));
  return ['dory', verb.name, ...positional, ...verb.flags.filter(({ required }) => required).map(flagUsage)].join(' ');
}
