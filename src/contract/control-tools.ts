import { choice, type Parameters, required, text } from './parameters.ts';
import { VERBS, type VerbName } from './verb-table.ts';

export interface ControlTool {
  title: string;
  description: string;
  /** What it runs. `dory.wait` picks one of several by its `target`. */
  verb: VerbName;
  parameters: Parameters;
}

const WAITS = ['daemon', 'engine', 'memory', 'source', 'machine'] as const;
const STATES = new Set(WAITS.flatMap((target) => VERBS[`wait ${target}`].parameters.until?.choices ?? []));
const { follow: _follow, timeout: _timeout, ...LISTING } = VERBS.events.parameters;

function asCommand(verb: VerbName, title: string): ControlTool {
  return { title, description: `${VERBS[verb].summary}.`, verb, parameters: VERBS[verb].parameters };
}

/**
 * A tool that runs a command. It omits the flags that would hand the server's own variables, SSH agent or elevation to
 * its client.
 */
function asRun(verb: 'sandbox run' | 'machine exec', title: string): ControlTool {
  const { secretEnv: _secrets, sshAgent: _agent, elevated: _elevated, ...parameters } = VERBS[verb].parameters;
  const description = `${VERBS[verb].summary}. The person must have allowed its mounts, network and assistant.`;
  return { title, description, verb, parameters };
}

export function isReadOnly({ verb }: ControlTool): boolean {
  return VERBS[verb].effect === 'read';
}

/** The tools of `dory mcp control`. Only the two that run a command change anything. */
export const CONTROL_TOOLS: Readonly<Record<string, ControlTool>> = {
  'dory.agent_guide': asCommand('agent guide', 'Read the agent guide'),
  'dory.doctor': asCommand('doctor', 'Check the install'),
  'dory.compat': asCommand('compat', 'Check compatibility'),
  'dory.engine_status': asCommand('status', "Read the daemon's status"),
  'dory.machine_list': asCommand('machine list', 'List the kept sandboxes'),
  'dory.machine_exec': asRun('machine exec', 'Run a command in a kept sandbox'),
  'dory.sandbox_run': asRun('sandbox run', 'Run a command in a sandbox'),
  'dory.wait': {
    title: 'Wait for a state',
    description: 'Wait until the daemon, all of memory, one source or a kept sandbox reaches a state.',
    verb: 'wait daemon',
    parameters: {
      target: required(choice(WAITS, 'What to wait for; engine is the daemon')),
      ...VERBS['wait source'].parameters,
      name: text('name', 'For a machine: its name', 40),
      until: choice(
        [...STATES],
        "daemon: running, ready or stopped. memory: idle. source: idle, read or a source's state. machine: running, idle or stopped",
      ),
    },
  },
  'dory.events': { ...asCommand('events', 'Read recent events'), parameters: LISTING },
};
