import { choice, type Parameters, required } from './parameters.ts';
import { VERBS, type VerbName } from './verb-table.ts';

export interface ControlTool {
  title: string;
  description: string;
  /** What it runs. `dory.wait` picks one of several by its `target`. */
  verb: VerbName;
  parameters: Parameters;
}

const WAITS = ['daemon', 'engine', 'memory', 'source'] as const;
const STATES = new Set(WAITS.flatMap((target) => VERBS[`wait ${target}`].parameters.until?.choices ?? []));
const { follow: _follow, timeout: _timeout, ...LISTING } = VERBS.events.parameters;

function asCommand(verb: VerbName, title: string): ControlTool {
  return { title, description: `${VERBS[verb].summary}.`, verb, parameters: VERBS[verb].parameters };
}

/** The tools of `dory mcp control`. None of them answers with memory, or changes anything. */
export const CONTROL_TOOLS: Readonly<Record<string, ControlTool>> = {
  'dory.agent_guide': asCommand('agent guide', 'Read the agent guide'),
  'dory.doctor': asCommand('doctor', 'Check the install'),
  'dory.compat': asCommand('compat', 'Check compatibility'),
  'dory.engine_status': asCommand('status', "Read the daemon's status"),
  'dory.wait': {
    title: 'Wait for a state',
    description: 'Wait until the daemon, all of memory or one source reaches a state.',
    verb: 'wait daemon',
    parameters: {
      target: required(choice(WAITS, 'What to wait for; engine is the daemon')),
      ...VERBS['wait source'].parameters,
      until: choice(
        [...STATES],
        "daemon: running, ready or stopped. memory: idle. source: idle, read or a source's state",
      ),
    },
  },
  'dory.events': { ...asCommand('events', 'Read recent events'), parameters: LISTING },
};
