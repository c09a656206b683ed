// The closed words that both a verb's parameters and its answer use.

export const BACKUP_REASONS = ['scheduled', 'requested', 'migration', 'update', 'restore', 'purge', 'adopted'] as const;

export type BackupReason = (typeof BACKUP_REASONS)[number];

/** What `dory import` can be given, as an approval names it. */
export const IMPORT_FORMATS = {
  messages: 'a file of messages',
  chatgpt: 'a ChatGPT export',
  'claude-ai': 'a Claude.ai export',
  mail: 'mail',
  'mcp-memory': 'the graph of the MCP memory server',
  'dory-export': 'an export of Dory',
} as const;

export type ImportFormat = keyof typeof IMPORT_FORMATS;

export const PROTECTIONS = ['file', 'keychain', 'presence'] as const;

export type Protection = (typeof PROTECTIONS)[number];

export const LANE_KINDS = ['ollama', 'llama.cpp', 'lm-studio', 'openai', 'anthropic'] as const;

export type LaneKind = (typeof LANE_KINDS)[number];
