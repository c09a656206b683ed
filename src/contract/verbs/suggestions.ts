import { argument, choice, count, flag, repeated, text } from '../parameters.ts';
import { REVEAL, type Verbs } from '../verb.ts';

const IDS = argument(repeated(text('id', 'From `suggestion list`, or the id of any atom in your own words', 100)));

export const SUGGESTION_VERBS = {
  'suggestion list': {
    summary: 'List the rules, decisions and lessons that Dory could tell assistants unasked, the likeliest first',
    effect: 'read',
    agentMayRun: true,
    runs: 'daemon',
    parameters: {
      state: choice(
        ['open', 'standing', 'dismissed'],
        'Those that wait for you (the default), that are said, or that you dismissed',
      ),
      all: flag("Those of every project, and not only the working folder's"),
      limit: count('How many (default 20)', 1, 200),
      reveal: REVEAL,
    },
    answer: 'dory-cli-suggestions/1',
    examples: ['suggestion list', 'suggestion list --all --limit 50', 'suggestion list --state standing'],
  },
  'suggestion accept': {
    summary: "Put statements into their project's standing capsule, under one approval",
    effect: 'grant',
    agentMayRun: false,
    runs: 'daemon',
    parameters: { ids: IDS, everywhere: flag('In the capsule of every project') },
    answer: 'dory-cli-suggestion/1',
    examples: ['suggestion accept <atom-id>', 'suggestion accept <atom-id> --everywhere'],
  },
  'suggestion dismiss': {
    summary: 'Turn suggestions down, or take statements out of the standing capsule; they can still be recalled',
    effect: 'narrow',
    agentMayRun: true,
    runs: 'daemon',
    parameters: { ids: IDS },
    answer: 'dory-cli-suggestion/1',
    examples: ['suggestion dismiss <atom-id>'],
  },
} as const satisfies Verbs;
