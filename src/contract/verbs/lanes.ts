import { LANE_KINDS } from '../choices.ts';
import { DOMAINS, TOPICS } from '../labels.ts';
import { argument, choice, count, flag, number, several, text } from '../parameters.ts';
import type { Verbs } from '../verb.ts';
import { LONGEST_QUESTION } from './reading.ts';

export const MOST_TOKENS = 1e12;

export const LANE_VERBS = {
  'lane connect': {
    summary: 'Connect a language model, in the place of the one before',
    effect: 'grant',
    agentMayRun: false,
    runs: 'daemon',
    parameters: {
      kind: choice(LANE_KINDS, 'The server. With --url alone: openai, which is any compatible one'),
      url: text('url', "Its address, if not the kind's usual one"),
      model: text('name', 'The model, unless the server has only one', 200),
      key: flag('Ask for an API key at approval. Anthropic and OpenAI themselves always need one'),
      sharing: several(DOMAINS, 'What it may be sent: work (the default), personal, work,personal or nothing'),
      topics: several(TOPICS, 'The sensitive topics that it may be sent: a list, all or none (the default)'),
      budgetTokens: count('The most that it may ever spend (default 200000)', 0, MOST_TOKENS),
      replyTokens: count('The longest reply (default 512). A model that reasons first needs more', 16, 32_000),
      timeout: number('seconds', 'How long one call may take (default 120)', 0.01, 300),
    },
    answer: 'dory-cli-lane/1',
    waits: true,
    examples: ['lane connect --kind ollama --model llama3.2', 'lane connect --kind anthropic --budget-tokens 500000'],
  },
  'lane status': {
    summary: 'Show the lane, what it may be sent, and its budget',
    effect: 'read',
    agentMayRun: true,
    runs: 'daemon',
    parameters: {},
    answer: 'dory-cli-lane/1',
    examples: ['lane status'],
  },
  'lane budget': {
    summary: 'Set the most tokens that the lane may spend in all',
    effect: 'spend',
    mayNarrow: true,
    agentMayRun: true,
    runs: 'daemon',
    parameters: {
      tokens: argument(count('Including those spent so far. Only a raise needs approval', 0, MOST_TOKENS)),
    },
    answer: 'dory-cli-lane/1',
    examples: ['lane budget 1000000'],
  },
  'lane disconnect': {
    summary: 'Stop using the lane, and erase its API key',
    effect: 'narrow',
    agentMayRun: true,
    runs: 'daemon',
    parameters: {},
    answer: 'dory-cli-lane/1',
    examples: ['lane disconnect'],
  },
  improve: {
    summary: 'Have the lane distil facts from what it has not read yet',
    effect: 'spend',
    agentMayRun: false,
    runs: 'daemon',
    parameters: {
      limit: count('At most this many statements, the most promising first', 1, 1_000_000),
      maxTokens: count('Spend at most this many tokens', 1, MOST_TOKENS),
      parallel: count('Calls at a time (default 1 on this machine, and 4 elsewhere)', 1, 16),
    },
    answer: 'dory-cli-improve/1',
    waits: true,
    examples: ['improve', 'improve --limit 50'],
  },
  ask: {
    summary: 'Have the lane answer your question from memory, with citations',
    effect: 'reveal',
    agentMayRun: false,
    runs: 'daemon',
    parameters: { question: argument(text('question', 'Plain words', LONGEST_QUESTION)) },
    answer: 'dory-cli-ask/1',
    waits: true,
    examples: ['ask "why did we leave Express?"'],
  },
} as const satisfies Verbs;
