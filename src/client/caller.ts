import type { KnownAssistant } from '../contract/assistants.ts';
import type { Caller } from '../contract/wire.ts';

/** The variables that each assistant gives the processes that it starts. */
const VARIABLES: Partial<Record<KnownAssistant, string[]>> = {
  'claude-code': ['CLAUDECODE', 'CLAUDE_CODE_SESSION_ID'],
  codex: ['CODEX_THREAD_ID', 'CODEX_SANDBOX', 'CODEX_SANDBOX_NETWORK_DISABLED'],
  'gemini-cli': ['GEMINI_CLI'],
  cursor: ['CURSOR_VERSION', 'CURSOR_AGENT'],
  opencode: ['OPENCODE'],
};

/** The first match wins, since Cursor and Windsurf also call themselves VS Code. */
const CLIENT_NAMES: readonly (readonly [RegExp, KnownAssistant])[] = [
  [/^claude-code/i, 'claude-code'],
  [/^claude-(ai|desktop)/i, 'claude-desktop'],
  [/^codex/i, 'codex'],
  [/^gemini-cli/i, 'gemini-cli'],
  [/^cursor/i, 'cursor'],
  [/^windsurf/i, 'windsurf'],
  [/^(visual studio code|vscode)/i, 'vscode'],
  [/^zed\b/i, 'zed'],
  [/^opencode/i, 'opencode'],
  [/^openclaw/i, 'openclaw'],
];

function workingFolder(): string | null {
  try {
    return process.cwd();
  } catch {
    return null;
  }
}

/** This process as a caller. Signs of other assistants can only narrow what it hears. */
export function thisCaller(assistant: string, route: Caller['route'], env: NodeJS.ProcessEnv = process.env): Caller {
  return {
    assistant,
    signs: Object.entries(VARIABLES).flatMap(([name, variables]) =>
      variables.some((each) => env[each]) ? [name] : [],
    ),
    route,
    folder: workingFolder(),
    conversation: (env.CLAUDE_CODE_SESSION_ID || env.CODEX_THREAD_ID)?.slice(0, 200) || null,
  };
}

/** The assistant behind the `clientInfo.name` of an MCP client. */
export function signsOfClient(clientName: string | undefined): KnownAssistant[] {
  const known = CLIENT_NAMES.find(([pattern]) => pattern.test(clientName ?? ''));
  return known ? [known[1]] : [];
}
