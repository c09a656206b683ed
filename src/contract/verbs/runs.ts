import { argument, assistant, count, flag, moment, text } from '../parameters.ts';
import { REVEAL, type Verbs } from '../verb.ts';

const RUN = text('run-id', 'From log', 100);
const READ = { effect: 'read', agentMayRun: true, runs: 'daemon' } as const;

export const RUN_VERBS = {
  log: {
    ...READ,
    inSandbox: true,
    summary: 'What Dory took in, run by run, the newest first',
    parameters: {
      limit: count('Runs a page (default 20); with --run, atoms a page (default 100)', 1, 1000),
      since: moment('Only runs from this moment on'),
      week: flag('The last seven days, with totals for each day'),
      run: { ...RUN, summary: 'This run, with all of its atoms' },
      cursor: text('cursor', 'Continue from the `next_cursor` of the page before'),
      for: assistant("Add this assistant's verdict"),
      reveal: REVEAL,
    },
    answer: 'dory-cli-log/1',
    examples: ['log --limit 5', 'log --since 2026-10-01', 'log --week --for claude-code', 'log --run <run-id>'],
  },
  revert: {
    summary: 'Retire what a run added',
    effect: 'narrow',
    agentMayRun: true,
    runs: 'daemon',
    parameters: {
      runId: argument(RUN),
      undo: { ...flag('Restore it, once the person approves'), effect: 'widen' },
      liftHolds: { ...flag("Even if a hold of the person's goes with it, once they approve"), effect: 'widen' },
    },
    answer: 'dory-cli-revert/1',
    examples: ['revert <run-id>', 'revert <run-id> --undo'],
  },
  digest: {
    ...READ,
    inSandbox: true,
    summary: 'Counts for the last day: read, kept, said, and waiting on the person',
    parameters: {},
    answer: 'dory-cli-digest/1',
    examples: ['digest'],
  },
  yield: {
    ...READ,
    inSandbox: true,
    summary: 'For each source and lane: messages read, atoms kept, atoms later said, tokens spent',
    parameters: {},
    answer: 'dory-cli-yield/1',
    examples: ['yield'],
  },
} as const satisfies Verbs;
