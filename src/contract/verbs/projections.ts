import { argument, assistant, choice, optionalArgument, path } from '../parameters.ts';
import { REVEAL, type Verbs } from '../verb.ts';

/** What Dory can keep files for. `openclaw` is a `workspace` whose folder need not be named. */
export const PROJECTED = ['aider', 'workspace', 'openclaw'] as const;
export type Projected = (typeof PROJECTED)[number];

const CLIENT = choice(PROJECTED, 'The client that reads the files');
const READER = assistant('For a workspace: the assistant whose sharing it gets (default openclaw)');

export const PROJECTION_VERBS = {
  'projection add': {
    summary: "Keep the standing capsule in files: one for aider, or a workspace's",
    effect: 'widen',
    agentMayRun: false,
    runs: 'daemon',
    parameters: {
      client: argument(CLIENT),
      folder: path('folder', 'Where it works (default: the working folder; for openclaw, ~/.openclaw/workspace)'),
      assistant: READER,
    },
    answer: 'dory-cli-projection/1',
    examples: ['projection add aider', 'projection add workspace --assistant codex'],
  },
  'projection preview': {
    summary: "Show the files' lines for the working folder, as far as the caller may hear them",
    effect: 'read',
    agentMayRun: true,
    runs: 'daemon',
    parameters: { client: argument(CLIENT), assistant: READER, reveal: REVEAL },
    answer: 'dory-cli-projection-preview/1',
    examples: ['projection preview aider', 'projection preview workspace'],
  },
  'projection status': {
    summary: 'Check the files that Dory keeps, and list them',
    effect: 'read',
    agentMayRun: true,
    runs: 'daemon',
    parameters: { client: optionalArgument(CLIENT) },
    answer: 'dory-cli-projections/1',
    examples: ['projection status'],
  },
  'projection remove': {
    summary: "Take Dory's text out of a client's files, and stop keeping them",
    effect: 'narrow',
    agentMayRun: true,
    runs: 'daemon',
    parameters: {
      client: argument(CLIENT),
      folder: path('folder', "Only this folder's (default: the working folder's, or all if it has none)"),
    },
    answer: 'dory-cli-projection-remove/1',
    examples: ['projection remove aider'],
  },
} as const satisfies Verbs;
