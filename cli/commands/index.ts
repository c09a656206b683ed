import { createRequire } from 'node:module';
import type { serve } from '../../mcp/serve.entry.ts';
import { startDaemon, stopDaemon } from '../../src/client/daemon-process.ts';
import type { ClientVerb } from '../../src/contract/verb-table.ts';
import { bundlePath } from '../../src/platform/package-files.ts';
import { answerHook } from '../hook/answer.ts';
import { approveCommand } from './approve.ts';
import { answerOf, type Command } from './command.ts';
import { completionScript } from './completions.ts';
import { help, helpError } from './help.ts';
import { onboard } from './onboard.ts';
import { doctor, rules, setup } from './setup.ts';
import { slash } from './slash.ts';
import { sourceConnect } from './source-connect.ts';

/** The client's verbs, and the one of the daemon's that needs this process's environment first. */
export const COMMANDS: { [Name in ClientVerb | 'source connect']: Command<Name> } = {
  approve: approveCommand,
  completions: async (_session, { shell }) => ({ text: completionScript(shell) }),
  doctor,
  help,
  'help error': helpError,
  hook: async (_session, input) => ({ text: await answerHook(input) }),
  onboard,
  rules,
  setup,
  slash,
  'source connect': sourceConnect,
  'daemon start': async ({ paths, client }) => ({ answer: answerOf('daemon start', await startDaemon(paths, client)) }),
  'daemon stop': async ({ paths, client }) => ({ answer: answerOf('daemon stop', await stopDaemon(paths, client)) }),
  async 'daemon restart'({ paths, client }) {
    await stopDaemon(paths, client);
    return { answer: answerOf('daemon restart', await startDaemon(paths, client)) };
  },
  async 'mcp serve'({ paths }, input) {
    // A bundle of its own, so that no other command pays for loading the SDK.
    const bundle = bundlePath('serve');
    await (createRequire(bundle)(bundle) as { serve: typeof serve }).serve(paths.socket, input);
    return {};
  },
};
