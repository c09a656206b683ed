/** The name under which the command line asks. */
export const CLI = 'cli';

/** The recipient that the ledger names for `--reveal`. No caller may claim it. */
export const PERSON = 'person';

/** The connected language model, as a recipient. Sharing and rules can name it, and no caller may claim it. */
export const LANE = 'lane';

/** How an assistant calls its hooks, and how it differs from the others in that. */
export interface HookTraits {
  /** The events that setup registers, as the assistant spells them, each with the moment that it stands for. */
  events: Readonly<Record<string, 'start' | 'prompt' | 'turn' | 'failure'>>;
  /** Its tool that runs commands, which is the only one whose failures Dory is told of. */
  shellTool?: string;
  /** An event of another assistant's that this one sends too, and that Dory must not answer. */
  ignoredEvent?: string;
  /** A field that only this assistant puts into a payload. */
  payloadField?: string;
  /** Whether a payload looks like this assistant's. It is asked only when no event name or field settles that. */
  resembles?(payload: Record<string, unknown>): boolean;
  /** The assistant wants a flat JSON object in reply, even when there is nothing to add. */
  flatReply?: true;
  /** The assistant also runs the hooks in another's settings. `ownFile`, below the home folder, holds its own. */
  borrows?: { from: string; ownFile: string };
}

/** What Dory knows an assistant by. Its settings are described by its adapter, in src/assistants. */
export interface AssistantTraits {
  /** The name that people know it by. */
  title: string;
  /** Variables that it gives the processes that it starts. Any of them is a sign of it. */
  variables?: readonly string[];
  /** The variable that holds the id of its conversation. */
  conversationVariable?: string;
  /** Matches the `clientInfo.name` of its MCP client. */
  clientName?: RegExp;
  hook?: HookTraits;
}

const SESSION_EVENTS = { SessionStart: 'start', UserPromptSubmit: 'prompt' } as const;

const TRAITS = {
  'claude-code': {
    title: 'Claude Code',
    variables: ['CLAUDECODE', 'CLAUDE_CODE_SESSION_ID'],
    conversationVariable: 'CLAUDE_CODE_SESSION_ID',
    clientName: /^claude-code/i,
    hook: { events: { ...SESSION_EVENTS, PostToolUseFailure: 'failure' }, shellTool: 'Bash' },
  },
  'claude-desktop': { title: 'Claude Desktop', clientName: /^claude-(ai|desktop)/i },
  cursor: {
    title: 'Cursor',
    variables: ['CURSOR_VERSION', 'CURSOR_AGENT'],
    clientName: /^cursor/i,
    hook: {
      events: { sessionStart: 'start', beforeSubmitPrompt: 'prompt' },
      payloadField: 'cursor_version',
      flatReply: true,
      borrows: { from: 'claude-code', ownFile: '.cursor/hooks.json' },
    },
  },
  codex: {
    title: 'Codex',
    variables: ['CODEX_THREAD_ID', 'CODEX_SANDBOX', 'CODEX_SANDBOX_NETWORK_DISABLED'],
    conversationVariable: 'CODEX_THREAD_ID',
    clientName: /^codex/i,
    hook: {
      events: SESSION_EVENTS,
      resembles: (payload) =>
        'turn_id' in payload ||
        (typeof payload.transcript_path === 'string' && payload.transcript_path.includes('/rollout-')),
    },
  },
  'gemini-cli': {
    title: 'Gemini CLI',
    variables: ['GEMINI_CLI'],
    clientName: /^gemini-cli/i,
    hook: {
      events: { BeforeAgent: 'turn', AfterTool: 'failure' },
      shellTool: 'run_shell_command',
      // Gemini CLI puts a start hook's context in front of a headless prompt. That stops slash commands from
      // expanding, and drops the prompt from its history.
      ignoredEvent: 'SessionStart',
    },
  },
  vscode: {
    title: 'VS Code',
    // Its agent's terminals have this. TERM_PROGRAM and VSCODE_* are no sign: any assistant run in the editor has them.
    variables: ['COPILOT_AGENT'],
    clientName: /^(visual[ -]studio[ -]code|vscode|vscodium|code - )/i,
    // It runs Claude Code's hooks under the same event names, and adds the time, which Claude Code never sends.
    hook: { events: {}, resembles: (payload) => 'timestamp' in payload || 'hookEventName' in payload },
  },
  windsurf: { title: 'Windsurf', clientName: /^windsurf/i },
  zed: { title: 'Zed', clientName: /^zed\b/i },
  opencode: { title: 'opencode', variables: ['OPENCODE'], clientName: /^opencode/i },
  openclaw: { title: 'OpenClaw', clientName: /^openclaw/i },
  aider: { title: 'aider' },
} satisfies Record<string, AssistantTraits>;

export type KnownAssistant = keyof typeof TRAITS;

export const ASSISTANT_TRAITS: Readonly<Record<KnownAssistant, AssistantTraits>> = TRAITS;

/** A client outside the catalogue, known only so that it gets no other's sharing by running that one's hooks or servers. */
export interface OtherClient extends Pick<AssistantTraits, 'variables' | 'clientName'> {
  /** The assistant of the catalogue that is the same product, and whose settings are therefore its own. */
  sameAs?: KnownAssistant;
}

export const OTHER_CLIENTS: Readonly<Record<string, OtherClient>> = {
  devin: { variables: ['DEVIN_PROJECT_DIR'], clientName: /^devin\b/i, sameAs: 'windsurf' },
  'copilot-cli': {
    variables: ['COPILOT_CLI', 'COPILOT_PROJECT_DIR'],
    clientName: /^(github-copilot-(developer|cli)|copilot-cli)/i,
  },
  cline: { variables: ['CLINE_ACTIVE'], clientName: /^@?cline\b/i },
  continue: { clientName: /^continue-(cli|client)\b/i },
  goose: { clientName: /^goose\b/i },
  kiro: { clientName: /^(kiro|q dev cli)\b/i },
};

/** These assistants and `cli` start with Work sharing. Any other name starts with nothing. */
export const CATALOGUE: readonly KnownAssistant[] = Object.keys(TRAITS) as KnownAssistant[];

export function isKnownAssistant(name: string): name is KnownAssistant {
  return Object.hasOwn(TRAITS, name);
}

/** The names of the hook events that Dory registers in an assistant. */
export function hookEvents(name: KnownAssistant): string[] {
  return Object.keys(ASSISTANT_TRAITS[name].hook?.events ?? {});
}

export const ASSISTANT_NAME = /^[a-z0-9][a-z0-9._-]{0,39}$/;
