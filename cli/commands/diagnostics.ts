import type { control } from '../../mcp/control.entry.ts';
import { withAssistants } from '../../src/assistants/index.ts';
import { diagnoseService, diagnoseSocket } from '../../src/client/repairs.ts';
import { followEvents, waitForDaemon } from '../../src/client/waiting.ts';
import { asDoryError, DoryError, remediesOf } from '../../src/contract/errors.ts';
import { repaired } from '../../src/contract/repairs.ts';
import type { DaemonVerb, VerbName } from '../../src/contract/verb-table.ts';
import { loadBundle } from '../../src/platform/package-files.ts';
import { answerOf, CliSession, type Command, type CommandResult, type Commands } from '../session.ts';
import { agentGuide } from './agent-guide.ts';
import { CONTROL_RUNS } from './sandboxes.ts';
import { doctor } from './setup.ts';

const readiness: Command<'readiness'> = async ({ paths }) => {
  const report = await withAssistants((assistants) => assistants.readiness({ paths, env: process.env }));
  const answer = answerOf('readiness', report);
  const blocked = report.stages.filter(({ state }) => state === 'blocked');
  if (report.ready) return { answer };
  const stages = blocked.map(({ name }) => name);
  const particulars = { remediation: remediesOf(blocked), details: { stages } };
  return { answer, error: new DoryError('NOT_READY', `Blocked: ${stages.join(', ')}.`, particulars) };
};

const compat: Command<'compat'> = async ({ paths }) => {
  const report = await withAssistants((assistants) => assistants.compat({ paths, env: process.env }));
  const answer = answerOf('compat', report);
  const unsupported = report.components.filter(({ state }) => state === 'unsupported');
  if (report.ok) return { answer };
  const message = `Unsupported: ${unsupported.map(({ name }) => name).join(', ')}.`;
  return { answer, error: new DoryError('NOT_COMPATIBLE', message, { remediation: remediesOf(unsupported) }) };
};

const events: Command<'events'> = async ({ client, emit, cancel }, input) => {
  const { follow, timeout, after, limit } = input;
  if (!follow && timeout !== undefined) throw new DoryError('CLI_USAGE', '--timeout goes with --follow.');
  if (!follow) return { answer: await client.ask('events', { after, limit }) };
  const stop = new AbortController();
  cancel?.addEventListener('abort', () => stop.abort());
  if (timeout !== undefined) setTimeout(() => stop.abort(), Math.ceil(timeout * 1000)).unref();
  for await (const event of followEvents(client, input, stop.signal)) {
    if (!(await emit({ contract: 'dev.dory.event/1', ...event }))) break;
  }
  return {};
};

/** Runs a tool of the control server by running the matching command in this process. */
async function runTool(verb: VerbName, input: Record<string, unknown>, cancel: AbortSignal): Promise<CommandResult> {
  const session = new CliSession({ json: true }, undefined, cancel);
  const commands: Partial<Record<VerbName, (session: CliSession, input: never) => Promise<CommandResult>>> = {
    ...DIAGNOSTIC_COMMANDS,
    ...CONTROL_RUNS,
    doctor,
  };
  try {
    return (
      (await commands[verb]?.(session, input as never)) ?? {
        answer: await session.client.ask(verb as DaemonVerb, input),
      }
    );
  } catch (error) {
    return { error: asDoryError(error) };
  }
}

export const DIAGNOSTIC_COMMANDS: Commands<
  | 'agent guide'
  | 'readiness'
  | 'compat'
  | 'events'
  | 'wait daemon'
  | 'wait engine'
  | 'repair socket'
  | 'repair service'
  | 'support bundle'
  | 'mcp control'
> = {
  'agent guide': async () => ({ answer: answerOf('agent guide', agentGuide()) }),
  readiness,
  compat,
  events,
  'wait daemon': async ({ client }, input) => ({
    answer: answerOf('wait daemon', await waitForDaemon(client, 'daemon', input)),
  }),
  'wait engine': async ({ client }, input) => ({
    answer: answerOf('wait engine', await waitForDaemon(client, 'engine', input)),
  }),
  'repair socket': async ({ paths, client }, { apply }) => ({
    answer: answerOf('repair socket', await repaired('socket', await diagnoseSocket(paths, client), apply)),
  }),
  'repair service': async ({ paths, client }, { apply }) => ({
    answer: answerOf('repair service', await repaired('service', diagnoseService(paths, client), apply)),
  }),
  async 'support bundle'({ paths }, input) {
    const bundle = await withAssistants(({ supportBundle }) => supportBundle({ paths, env: process.env }, input));
    return { answer: answerOf('support bundle', bundle) };
  },
  async 'mcp control'(_session, { readOnly = false }) {
    await loadBundle<{ control: typeof control }>('control').control(runTool, readOnly);
    return {};
  },
};
