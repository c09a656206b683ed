/** The name under which the command line asks. */
export const CLI = 'cli';

/** The recipient that the ledger names for `--reveal`. No caller may claim it. */
export const PERSON = 'person';

/** The connected language model, as a recipient. Sharing and rules can name it, and no caller may claim it. */
export const LANE = 'lane';

/** These and `cli` start with Work sharing. Any other name starts with nothing. */
export const CATALOGUE = [
  'claude-code',
  'claude-desktop',
  'cursor',
  'codex',
  'gemini-cli',
  'vscode',
  'windsurf',
  'zed',
  'opencode',
  'openclaw',
  'aider',
] as const;
export type KnownAssistant = (typeof CATALOGUE)[number];

export function isKnownAssistant(name: string): name is KnownAssistant {
  return (CATALOGUE as readonly string[]).includes(name);
}

export const ASSISTANT_NAME = /^[a-z0-9][a-z0-9._-]{0,39}$/;
