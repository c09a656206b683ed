import { isatty } from 'node:tty';
import { type Ran, runInSandbox } from '../../src/client/sandbox-run.ts';
import { ENDING_TEXTS } from '../../src/contract/sandbox-words.ts';
import type { Input } from '../../src/contract/verb-table.ts';
import type { Envelope } from '../../src/contract/wire.ts';
import { resolvedMount } from '../../src/sandbox/mounts.ts';
import { askWithApproval } from '../approval.ts';
import { answerOf, type CliSession, type CommandResult, type Commands } from '../session.ts';

/** Without --json the streams are the command's own, in a pipe too, as they would be without the sandbox. */
function runCommands(forControl: boolean): Commands<'sandbox run' | 'machine exec'> {
  const run = async (
    session: CliSession,
    input: Input<'sandbox run'>,
    answer: (ran: Ran) => Envelope,
  ): Promise<CommandResult> => {
    const { paths, client, flags } = session;
    const streams = flags.json || flags.fields ? 'captured' : isatty(0) && isatty(1) ? 'terminal' : 'relayed';
    const ran = await runInSandbox({ paths, client, streams, forControl }, input);
    if (streams === 'captured') return { answer: answer(ran), exitCode: ran.exit_code };
    if (ran.stdout_truncated || ran.stderr_truncated) session.tell('\ndory: The output was cut at --output-bytes.');
    if (ran.ended_by !== 'exited') session.tell(`dory: The command ${ENDING_TEXTS[ran.ended_by]}.`);
    return { exitCode: ran.exit_code };
  };
  return {
    'sandbox run': (session, input) =>
      run(session, input, (ran) => answerOf('sandbox run', { schema: 'dev.dory.sandbox.run', version: 1, ...ran })),
    'machine exec': (session, { name, ...input }) =>
      run(session, { ...input, reuse: name }, (ran) =>
        answerOf('machine exec', { schema: 'dev.dory.machine.exec', version: 1, ...ran }),
      ),
  };
}

/** The sandbox commands as the control server runs them, with only the grants that the person has allowed it. */
export const CONTROL_RUNS: Commands<'sandbox run' | 'machine exec'> = runCommands(true);

export const SANDBOX_COMMANDS: Commands<'sandbox run' | 'machine exec' | 'sandbox allow'> = {
  ...runCommands(false),
  'sandbox allow': async (session, input) => ({
    answer: await askWithApproval(session, 'sandbox allow', { ...input, mount: input.mount?.map(resolvedMount) }),
  }),
};
