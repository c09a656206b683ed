import { argument, choice, optionalArgument, path } from '../parameters.ts';
import { REVEAL, type Verbs } from '../verb.ts';

/** The clients without MCP for which Dory can keep a file. */
export const PROJECTED = ['aider'] as const;
export type Projected = (typeof PROJECTED)[number];

const CLIENT = choice(PROJECTED, 'The client that reads the file');

export const PROJECTION_VERBS = {
  'projection add': {
    summary: 'Keep the standing capsule in a file, for a client without MCP',
    effect: 'widen',
    agentMayRun: false,
    runs: 'daemon',
    parameters: { client: argument(CLIENT), folder: path('folder', 'Where it works (default: the working folder)') },
    answer: 'dory-cli-projection/1',
    examples: ['projection add aider'],
  },
  'projection preview': {
    summary: "Show the file's lines for the working folder, as far as the caller may hear them",
    effect: 'read',
    agentMayRun: true,
    runs: 'daemon',
    parameters: { client: argument(CLIENT), reveal: REVEAL },
    answer: 'dory-cli-projection-preview/1',
    examples: ['projection preview aider'],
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
    summary: "Delete a client's file and stop keeping it",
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
