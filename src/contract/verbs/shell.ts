import { type Parameter, required, text } from '../parameters.ts';
import type { Verbs } from '../verb.ts';

export const SHELL_LOGIN: Parameter<string> = text('login', 'The secret that one `dory shell` process made', 100);

export const SHELL_VERBS = {
  shell: {
    summary: 'Open a prompt at which you read everything and keep your own words, under one approval',
    effect: 'reveal',
    agentMayRun: false,
    runs: 'daemon',
    prepared: true,
    parameters: {},
    answer: 'dory-cli-shell/1',
    examples: ['shell'],
  },
  'shell end': {
    summary: "End a shell's login",
    effect: 'install',
    agentMayRun: false,
    runs: 'internal',
    parameters: { login: required(SHELL_LOGIN) },
    answer: 'dory-cli-shell/1',
    examples: [],
  },
} as const satisfies Verbs;
