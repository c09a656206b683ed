import { argument, choice, flag, optionalArgument, repeated, text, toggle } from '../parameters.ts';
import type { Verbs } from '../verb.ts';

const LIFECYCLE = {
  effect: 'install',
  agentMayRun: false,
  runs: 'client',
  parameters: {},
  answer: 'dory-cli-daemon/1',
} as const;
const READ = { effect: 'read', agentMayRun: true, runs: 'daemon', parameters: {} } as const;

export const OPERATION_VERBS = {
  status: {
    ...READ,
    inSandbox: true,
    summary: 'The daemon, the approver, the model and counts',
    answer: 'dory-cli-status/1',
    examples: ['status'],
  },
  'health report': {
    ...READ,
    summary: "Each part's condition, in a word",
    answer: 'dory-cli-health/1',
    examples: ['health report'],
  },
  'model status': {
    ...READ,
    summary: 'Which models are present',
    answer: 'dory-cli-models/1',
    examples: ['model status'],
  },
  'model fetch': {
    summary: 'Download the models that are missing',
    effect: 'install',
    agentMayRun: true,
    runs: 'daemon',
    parameters: { reranker: toggle('Also the reranker of --effort high (the default)') },
    answer: 'dory-cli-models/1',
    waits: true,
    examples: ['model fetch'],
  },
  'model skip': {
    summary: 'Go on without the embedding model, under the weaker floor of words',
    effect: 'widen',
    mayNarrow: true,
    agentMayRun: false,
    runs: 'daemon',
    parameters: {},
    answer: 'dory-cli-models/1',
    examples: ['model skip'],
  },
  'daemon start': { ...LIFECYCLE, summary: 'Start doryd in the background', examples: ['daemon start'] },
  'daemon stop': { ...LIFECYCLE, summary: 'Stop doryd', examples: ['daemon stop'] },
  'daemon restart': { ...LIFECYCLE, summary: 'Stop doryd and start it again', examples: ['daemon restart'] },
  'daemon status': {
    ...LIFECYCLE,
    summary: 'Whether doryd runs, and its pid',
    effect: 'read',
    runs: 'daemon',
    unlimited: true,
    whileShut: 'locked',
    examples: ['daemon status'],
  },
  'daemon shutdown': {
    ...LIFECYCLE,
    summary: 'Answer, then exit',
    runs: 'internal',
    unlimited: true,
    whileShut: 'always',
    examples: [],
  },
  help: {
    ...READ,
    summary: 'List the verbs, or explain one',
    runs: 'client',
    parameters: {
      verb: optionalArgument(repeated(text('verb', 'A verb, like brain list'))),
      agent: flag('Print the manual for agents'),
    },
    answer: 'dory-cli-help/1',
    examples: ['help --json', 'help brain list'],
  },
  'help error': {
    ...READ,
    summary: 'Explain an error code, offline',
    runs: 'client',
    parameters: { code: argument(text('code', 'For example DAEMON_UNREACHABLE')) },
    answer: 'dory-cli-help-error/1',
    examples: ['help error HUMAN_ACTION_REQUIRED'],
  },
  completions: {
    ...READ,
    summary: 'Print a completion script for a shell',
    runs: 'client',
    parameters: { shell: argument(choice(['bash', 'zsh', 'fish'], 'The shell')) },
    answer: null,
    examples: ['completions zsh'],
  },
} as const satisfies Verbs;
