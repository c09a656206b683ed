import { choice, count, flag, number, optionalArgument, path, text } from '../parameters.ts';
import type { Verbs } from '../verb.ts';

const CLIENT = { effect: 'read', agentMayRun: true, runs: 'client', parameters: {} } as const;
const DAEMON = { ...CLIENT, runs: 'daemon' } as const;

const TIMEOUT = number('seconds', 'How long to wait (default 60)', 0, 604_800);
const WAIT = { answer: 'dev.dory.wait/1', waits: true } as const;
const WAIT_DAEMON = {
  ...CLIENT,
  ...WAIT,
  parameters: {
    until: choice(
      ['running', 'ready', 'stopped'],
      'running: it answers (the default). ready: its store is open too. stopped: it has ended',
    ),
    timeout: TIMEOUT,
  },
} as const;

const REPAIR = {
  parameters: { apply: { ...flag('Make the repair; without this, only say what it would be'), effect: 'install' } },
  answer: 'dev.dory.repair/1',
} as const;

const AFTER = count('Only the events that follow the one with this `seq`', 0, Number.MAX_SAFE_INTEGER);

export const DIAGNOSTIC_VERBS = {
  'agent guide': {
    ...CLIENT,
    summary: "This build's commands, schemas, safety rules, tools and recovery loop",
    answer: 'dev.dory.agent.guide/1',
    examples: ['agent guide --json'],
  },
  readiness: {
    ...CLIENT,
    summary: 'Whether Dory is usable, stage by stage, and who mends what is not',
    answer: 'dev.dory.readiness/1',
    examples: ['readiness --json'],
  },
  compat: {
    ...CLIENT,
    summary: 'Whether this Node and the installed assistants suit this build',
    answer: 'dev.dory.compat/1',
    examples: ['compat'],
  },
  metrics: {
    ...DAEMON,
    summary: 'Latency percentiles, queue depths, sizes and resources',
    answer: 'dory-cli-metrics/1',
    examples: ['metrics --json'],
  },
  events: {
    ...DAEMON,
    whileShut: 'always',
    summary: 'What the daemon has done lately, in counts and closed words',
    prepared: true,
    parameters: {
      follow: flag('Print each new event as it happens, one a line'),
      after: AFTER,
      limit: count('At most this many (default 100)', 1, 1000),
      timeout: number('seconds', 'With --follow: stop after this long', 0, 604_800),
    },
    answer: 'dev.dory.events/1',
    examples: ['events --limit 20', 'events --follow --timeout 1'],
  },
  'events next': {
    ...DAEMON,
    summary: 'Answer as soon as there is an event after this one',
    runs: 'internal',
    whileShut: 'always',
    parameters: { after: AFTER },
    answer: 'dev.dory.events/1',
    waits: true,
    examples: [],
  },
  'wait daemon': {
    ...WAIT_DAEMON,
    summary: 'Wait until doryd runs, is ready or has stopped',
    examples: ['wait daemon --until running --timeout 60'],
  },
  'wait engine': {
    ...WAIT_DAEMON,
    summary: 'The same as wait daemon',
    examples: ['wait engine --until running --timeout 60'],
  },
  'wait memory': {
    ...DAEMON,
    ...WAIT,
    summary: 'Wait until every source is read, labelled and indexed',
    parameters: { until: choice(['idle'], 'The state to wait for'), timeout: TIMEOUT },
    examples: ['wait memory --until idle --timeout 60'],
  },
  'wait source': {
    ...DAEMON,
    ...WAIT,
    summary: 'Wait until a source is read, or is in a state',
    parameters: {
      sourceId: optionalArgument(text('source-id', 'From `dory source status`; without it, every source', 100)),
      until: choice(
        ['idle', 'read', 'active', 'paused', 'disabled', 'removed'],
        'idle: read and labelled (the default). read: its files are read. The rest are its states',
      ),
      timeout: TIMEOUT,
    },
    examples: ['wait source <source-id> --until idle --timeout 60'],
  },
  'repair socket': {
    ...CLIENT,
    ...REPAIR,
    summary: 'Have doryd answer on its socket again',
    examples: ['repair socket', 'repair socket --apply'],
  },
  'repair indexes': {
    ...DAEMON,
    ...REPAIR,
    summary: 'Check the search indexes against the text, and make them again',
    waits: true,
    examples: ['repair indexes', 'repair indexes --apply'],
  },
  'repair service': {
    ...CLIENT,
    ...REPAIR,
    summary: 'Have doryd start at login, from this Node and this Dory',
    examples: ['repair service'],
  },
  'repair clock': {
    ...DAEMON,
    ...REPAIR,
    summary: 'Accept a clock that was set back as the right one',
    examples: ['repair clock'],
  },
  'support bundle': {
    ...CLIENT,
    summary: 'Write a file of counts and closed words to share with whoever helps you',
    parameters: {
      active: flag("Include doctor's active checks"),
      output: { ...path('file', 'A new file to write (default: in the Dory home)'), effect: 'install' },
    },
    answer: 'dev.dory.support.bundle/1',
    examples: ['support bundle --json --active'],
  },
  'mcp control': {
    ...CLIENT,
    summary: 'Serve the diagnostic and sandbox tools over stdio',
    parameters: { readOnly: flag('Block the two tools that run a command') },
    answer: null,
    examples: ['mcp control --read-only'],
  },
} as const satisfies Verbs;
