import type { serve } from '../../mcp/serve.entry.ts';
import type { ClientVerb } from '../../src/contract/verb-table.ts';
import { loadBundle } from '../../src/platform/package-files.ts';
import { answerHook } from '../hook/answer.ts';
import type { Commands } from '../session.ts';
import { app, approveCommand, CONTINUITY_COMMANDS } from './consent.ts';
import { DIAGNOSTIC_COMMANDS } from './diagnostics.ts';
import { completionScript, help, helpError } from './help.ts';
import { INSTALLATION_COMMANDS } from './installation.ts';
import { KEY_COMMANDS } from './keys.ts';
import { onboard } from './onboard.ts';
import { SANDBOX_COMMANDS } from './sandboxes.ts';
import { doctor, rulesCommand, setup } from './setup.ts';
import { slash } from './slash.ts';
import { SOURCE_COMMANDS } from './sources.ts';

/** The commands that run in this process: the client's verbs, and the daemon's verbs that are marked `prepared`. */
export const CLIENT_COMMANDS: Commands<ClientVerb | 'app'> = {
  ...KEY_COMMANDS,
  ...SOURCE_COMMANDS,
  ...CONTINUITY_COMMANDS,
  ...DIAGNOSTIC_COMMANDS,
  ...INSTALLATION_COMMANDS,
  ...SANDBOX_COMMANDS,
  app,
  approve: approveCommand,
  completions: async (_session, { shell }) => ({ text: completionScript(shell) }),
  doctor,
  help,
  'help error': helpError,
  hook: async (_session, input) => ({ text: await answerHook(input) }),
  onboard,
  rules: rulesCommand,
  setup,
  slash,
  async 'mcp serve'({ paths }, input) {
    await loadBundle<{ serve: typeof serve }>('serve').serve(paths.socket, input);
    return {};
  },
};
