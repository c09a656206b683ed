import {
  argument,
  assistant,
  choice,
  count,
  flag,
  number,
  type Parameter,
  repeated,
  required,
  text,
} from '../parameters.ts';
import { ENDINGS, NETWORK_MODES } from '../sandbox-words.ts';
import type { Verbs } from '../verb.ts';

/** Within what one timer can count. */
const LONGEST_SECONDS = 24 * 86_400;

const WORD: Parameter<string> = {
  summary: 'The program and its arguments, after --',
  value: 'command',
  read(given) {
    if (typeof given === 'string' && !given.includes('\0')) return given;
    throw new RangeError('words of text');
  },
};
const COMMAND = argument(repeated(WORD));
const NAME = text('name', "A kept sandbox's name, or any sandbox's id", 40);

const GRANTS = {
  mount: repeated(text('path[:target][:ro|rw]', 'A folder or file that it sees; read-only unless marked rw', 8200)),
  network: choice(NETWORK_MODES, 'none (the default), outbound: only --allow-network, full: every public address'),
  allowNetwork: repeated(text('host[:port]', 'A destination that it may reach; a loopback one needs its port', 260)),
  assistant: assistant('Let it recall as this assistant, and as no other'),
};

/** Fixed when a sandbox is made. */
const TERMS = {
  ...GRANTS,
  elevated: flag('Be uid 0 inside, with no more power over the host; needs --network full'),
  keep: flag('Keep the sandbox and its home folder; needs --name'),
  name: text('name', 'The name to keep it under', 40),
  ttlSeconds: count('Delete it this long after it is made, whatever still runs', 1, LONGEST_SECONDS),
  cpuSeconds: count('Processor time for each process', 1, LONGEST_SECONDS),
  memoryMb: count('Memory for each process', 16, 1 << 24),
  diskMb: count('The size of each file that it writes', 1, 1 << 24),
  processes: count('Processes and threads at once', 16, 1 << 22),
  openFiles: count('Open files for each process', 16, 1 << 20),
};

const EACH_RUN = {
  rollback: flag("Put the sandbox's home folder back afterwards"),
  timeout: number(
    'seconds',
    'End the command after this long (default 3600; none at a terminal)',
    0.1,
    LONGEST_SECONDS,
  ),
  outputBytes: count('Drop what each stream prints beyond this (default with --json: 1 MiB)', 1, 1 << 26),
  sshAgent: flag('Let it use your SSH agent'),
};
const SECRETS = { secretEnv: repeated(text('variable', 'Pass this variable of yours to this one command', 200)) };
const REUSE = { reuse: { ...NAME, summary: 'Run in this kept sandbox, with its original grants' } };

/** The command has no more than its caller's own shell has, so starting one widens nothing. */
const RUNS = { effect: 'install', agentMayRun: true, runs: 'client' } as const;
const READS = { effect: 'read', agentMayRun: true, runs: 'daemon', parameters: {} } as const;
const INTERNAL = { effect: 'install', agentMayRun: true, runs: 'internal', waits: true, examples: [] } as const;
const RUN = required(text('id', 'The run', 40));

export const SANDBOX_TERMS: readonly string[] = Object.keys(TERMS);

export const SANDBOX_VERBS = {
  'sandbox run': {
    ...RUNS,
    summary: 'Run a command that sees only its mounts, and memory only through the gate',
    parameters: { command: COMMAND, ...TERMS, ...REUSE, ...EACH_RUN, ...SECRETS },
    answer: 'dev.dory.sandbox.run/1',
    examples: [
      'sandbox run --json --network none --rollback -- /bin/sh -c "uname -a"',
      'sandbox run --json --keep --name dev --assistant claude-code -- dory scope',
    ],
  },
  'sandbox list': {
    ...READS,
    summary: 'List the sandboxes, and what the control server may use',
    answer: 'dev.dory.sandbox.list/1',
    examples: ['sandbox list'],
  },
  'sandbox inspect': {
    ...READS,
    summary: "Show a sandbox's manifest: its isolation, grants and limits",
    parameters: { name: argument(NAME) },
    answer: 'dev.dory.sandbox.manifest/1',
    examples: ['sandbox inspect dev'],
  },
  'machine list': {
    ...READS,
    summary: 'List the kept sandboxes',
    answer: 'dev.dory.machine.list/1',
    examples: ['machine list'],
  },
  'machine exec': {
    ...RUNS,
    summary: 'Run a command in a kept sandbox',
    parameters: { name: argument(NAME), command: COMMAND, ...EACH_RUN, ...SECRETS },
    answer: 'dev.dory.machine.exec/1',
    examples: ['machine exec dev --json -- /bin/sh -c "uname -a"'],
  },
  'wait machine': {
    ...READS,
    summary: 'Wait until a kept sandbox exists, is idle or is gone',
    parameters: {
      name: argument(NAME),
      until: choice(
        ['running', 'idle', 'stopped'],
        'running: it takes commands (the default). idle: and none is under way. stopped: it is gone',
      ),
      timeout: number('seconds', 'How long to wait (default 60)', 0, 604_800),
    },
    answer: 'dev.dory.wait/1',
    waits: true,
    examples: ['wait machine dev --until running --timeout 1'],
  },
  'sandbox kill': {
    ...READS,
    summary: "End a sandbox's commands, and delete it with its home folder",
    effect: 'narrow',
    parameters: { name: argument(NAME) },
    answer: 'dev.dory.sandbox.manifest/1',
    waits: true,
    examples: ['sandbox kill dev'],
  },
  'sandbox allow': {
    summary: 'Let clients of the control server use these grants together, or one kept sandbox',
    effect: 'widen',
    mayNarrow: true,
    agentMayRun: false,
    runs: 'daemon',
    prepared: true,
    parameters: { ...GRANTS, machine: { ...NAME, summary: 'This kept sandbox, with its grants and its files' } },
    answer: 'dory-cli-sandbox-allowance/1',
    examples: ['sandbox allow --network outbound --allow-network example.com:443'],
  },
  'sandbox disallow': {
    ...READS,
    summary: 'Take an allowance back from the control server',
    effect: 'narrow',
    parameters: { allowanceId: argument(text('allowance-id', 'From `sandbox list`', 40)) },
    answer: 'dory-cli-sandbox-allowance/1',
    examples: ['sandbox disallow <allowance-id>'],
  },

  'sandbox begin': {
    ...INTERNAL,
    summary: 'Make or find a sandbox, and enter a run in it',
    parameters: { ...TERMS, ...REUSE, ...EACH_RUN, forControl: flag('The control server asks') },
    answer: 'dory-sandbox-start/1',
  },
  'sandbox attend': {
    ...INTERNAL,
    summary: 'Answer once this run has to end',
    effect: 'read',
    parameters: { run: RUN },
    answer: 'dory-sandbox-order/1',
  },
  'sandbox finish': {
    ...INTERNAL,
    summary: 'Record how a run ended, and clear up after it',
    parameters: { run: RUN, endedBy: required(choice(ENDINGS, 'Why')), exitCode: count('Its status', 0, 255) },
    answer: 'dev.dory.sandbox.manifest/1',
  },
} as const satisfies Verbs;
