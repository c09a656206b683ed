import { LANE_KINDS } from '../choices.ts';
import { assistant, choice, count, flag, repeated, text, toggle } from '../parameters.ts';
import { CONNECTABLE, SERVICES } from '../source-kinds.ts';
import type { Verbs } from '../verb.ts';
import { MOST_TOKENS } from './lanes.ts';

export const ONBOARDING_VERBS = {
  onboard: {
    summary: 'Set Dory up: the service, the approver, the recovery card, the model, assistants and sources',
    effect: 'install',
    agentMayRun: true,
    runs: 'client',
    parameters: {
      nonInteractive: flag('Ask nothing; return what only the person can do as `owed`'),
      lane: choice(['local', ...LANE_KINDS], 'A language model to connect; local (the default) uses none'),
      laneUrl: text('url', "The lane's address, if not the usual one"),
      laneModel: text('name', "The lane's model", 200),
      budgetTokens: count('The most that the lane may spend', 0, MOST_TOKENS),
      source: repeated(
        text('kind|folder', `Read this: ${[...CONNECTABLE, ...SERVICES].join(', ')}, or a folder`, 4096),
      ),
      assistant: repeated(assistant('Put Dory into this assistant')),
      resume: flag('First wait for the steps that are owed'),
      intent: repeated(text('intent', 'With --resume: what an earlier run asked for', 100)),
      forMs: count('How long --resume waits (default 120000)', 0, 3_600_000),
      service: toggle('Start doryd at login, and on a Mac install Dory.app (the default)'),
      model: toggle('Download the embedding model if it is missing (the default)'),
    },
    answer: 'dory-cli-onboard/1',
    examples: ['onboard --non-interactive --json', 'onboard --non-interactive --lane local --source claude-code'],
  },
} as const satisfies Verbs;
