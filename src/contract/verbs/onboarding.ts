import { flag, toggle } from '../parameters.ts';
import type { Verbs } from '../verb.ts';

export const ONBOARDING_VERBS = {
  onboard: {
    summary: 'Set Dory up: the store, the approver, the daemon and the model',
    effect: 'install',
    agentMayRun: true,
    runs: 'client',
    parameters: {
      nonInteractive: flag('Ask nothing; return what only the person can do as `owed`'),
      service: toggle('This build installs no login service, so either form only starts the daemon'),
      model: toggle('Download the embedding model if it is missing (the default)'),
    },
    answer: 'dory-cli-onboard/1',
    examples: ['onboard --non-interactive --json'],
  },
} as const satisfies Verbs;
