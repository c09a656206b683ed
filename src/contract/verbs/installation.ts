import type { Verbs } from '../verb.ts';

const SERVICE = {
  effect: 'install',
  agentMayRun: false,
  runs: 'client',
  parameters: {},
  answer: 'dory-cli-service/1',
} as const;

export const INSTALLATION_VERBS = {
  'daemon install': {
    ...SERVICE,
    summary: 'Start doryd at login, and again if it crashes',
    examples: ['daemon install'],
  },
  'daemon uninstall': {
    ...SERVICE,
    summary: 'Stop doryd and remove its login service',
    examples: ['daemon uninstall'],
  },
} as const satisfies Verbs;
