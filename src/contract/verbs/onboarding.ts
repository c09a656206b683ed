import { assistant, choice, count, flag, repeated, text, toggle } from '../parameters.ts';
import type { Verbs } from '../verb.ts';

export const ONBOARDING_VERBS = {
  onboard: {
    summary: 'Set Dory up: the store, the approver, the model, assistants and sources',
    effect: 'install',
    agentMayRun: true,
    runs: 'client',
    parameters: {
      nonInteractive: flag('Ask nothing; return what only the person can do as `owed`'),
      lane: choice(['local'], 'Where models run; local (the default) sends no text anywhere'),
      source: repeated(text('kind|folder', 'Read this: claude-code, or a folder', 4096)),
      assistant: repeated(assistant('Put Dory into this assistant')),
      resume: flag('First wait for the steps that are owed'),
      intent: repeated(text('intent', 'With --resume: a source that an earlier run asked for', 100)),
      forMs: count('How long --resume waits (default 120000)', 0, 3_600_000),
      service: toggle('This build installs no login service, so either form only starts the daemon'),
      model: toggle('Download the embedding model if it is missing (the default)'),
    },
    answer: 'dory-cli-onboard/1',
    examples: ['onboard --non-interactive --json', 'onboard --non-interactive --lane local --source claude-code'],
  },
} as const satisfies Verbs;
