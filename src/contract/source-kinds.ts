/** Where an assistant keeps its conversations, and what they leave out. */
export interface ClientTraits {
  /** Its own folder, given the environment and the person's home. */
  folder(env: Record<string, string | undefined>, home: string): string;
  /** The folders in there that hold transcripts. New ones are written to the first. */
  trees: readonly [string, ...string[]];
  /** Match the paths below a tree that are searched, and those that are read. Both leave sub-agents out. */
  subfolder: RegExp;
  transcript: RegExp;
  /** The command that takes a conversation up again, up to its id. */
  resumes: readonly string[];
  /** A database of further chats, below the folder in which desktop programs keep their settings. */
  editorStore?: string;
  /** It tells Dory's server which conversation it serves, so that transcript can be searched for what tools touched. */
  namesConversations?: true;
  /** Its transcripts hold no tool results, so a recall in its shell leaves no trace in them. */
  hidesToolResults?: true;
}

export type Medium = 'transcripts' | 'service' | 'folder' | 'import' | 'told';

/** All that the rest of Dory knows about a kind of source. Only its reader in `sources/` knows its format. */
export interface SourceTraits {
  /** As people write it. */
  name: string;
  /** `service` is reached over the network with a token. `told` is not read at all: Dory is given each statement. */
  medium: Medium;
  /** What `source registry` says of it. */
  reads?: string;
  needs?: string;
  /** Why it is contained unless the person says otherwise, as in "it looks like …". */
  containedAs?: string;
  client?: ClientTraits;
}

const PROMPTS = 'Your prompts, its replies and its actions';

const TRAITS = {
  'claude-code': {
    name: 'Claude Code',
    medium: 'transcripts',
    reads: `${PROMPTS}; history.jsonl for older prompts`,
    needs: '~/.claude, or CLAUDE_CONFIG_DIR',
    client: {
      folder: (env, home) => env.CLAUDE_CONFIG_DIR || `${home}/.claude`,
      resumes: ['claude', '--resume'],
      trees: ['projects'],
      subfolder: /^[^/]+$/,
      transcript: /^[^/]+\/[^/]+\.jsonl$/,
      namesConversations: true,
    },
  },
  codex: {
    name: 'Codex',
    medium: 'transcripts',
    reads: `${PROMPTS}; history.jsonl for older prompts`,
    needs: '~/.codex, or CODEX_HOME',
    client: {
      folder: (env, home) => env.CODEX_HOME || `${home}/.codex`,
      resumes: ['codex', 'resume'],
      trees: ['sessions', 'archived_sessions'],
      subfolder: /^\d+(\/\d+){0,2}$/,
      transcript: /(^|\/)rollout-[^/]+\.jsonl(\.zst)?$/,
      namesConversations: true,
    },
  },
  'gemini-cli': {
    name: 'Gemini CLI',
    medium: 'transcripts',
    reads: `${PROMPTS}; logs.json for older prompts`,
    needs: '~/.gemini, or GEMINI_CLI_HOME',
    client: {
      folder: (env, home) => `${env.GEMINI_CLI_HOME || home}/.gemini`,
      resumes: ['gemini', '--resume'],
      trees: ['tmp'],
      subfolder: /^[^/]+(\/chats)?$/,
      transcript: /\/chats\/session-[^/]+\.jsonl?$/,
    },
  },
  cursor: {
    name: 'Cursor',
    medium: 'transcripts',
    reads: `${PROMPTS}, in the editor and the CLI`,
    needs: "~/.cursor, or the editor's state.vscdb",
    client: {
      folder: (_env, home) => `${home}/.cursor`,
      resumes: ['cursor-agent', '--resume'],
      trees: ['projects'],
      subfolder: /^[^/]+(\/agent-transcripts(\/(?!subagents$)[^/]+)?)?$/,
      transcript: /\/agent-transcripts\/.+\.jsonl$/,
      editorStore: 'Cursor/User/globalStorage/state.vscdb',
      hidesToolResults: true,
    },
  },
  notion: {
    name: 'Notion',
    medium: 'service',
    reads: 'Pages and the rows of databases',
    needs: 'A token, pasted when approving, and the network',
    containedAs: 'a workspace of notes',
  },
  folder: {
    name: 'A folder',
    medium: 'folder',
    reads: 'Markdown, text, PDF, docx, Obsidian vaults and your commit messages',
    needs: 'A folder; journals and vaults are contained by default',
  },
  import: {
    name: 'An import',
    medium: 'import',
    reads: "ChatGPT and Claude.ai exports, mail, JSON Lines and Dory's own export",
    needs: 'A file or an unpacked export; mail is contained by default',
  },
  remembered: { name: 'What you told Dory', medium: 'told' },
  notes: { name: "Assistants' notes", medium: 'told' },
} as const satisfies Record<string, SourceTraits>;

export type SourceKind = keyof typeof TRAITS;
/** The kinds of these media. */
export type KindOf<Of extends Medium> = {
  [Kind in SourceKind]: (typeof TRAITS)[Kind]['medium'] extends Of ? Kind : never;
}[SourceKind];
/** An assistant whose transcripts Dory reads. */
export type Connectable = KindOf<'transcripts'>;

export const SOURCE_KINDS = Object.keys(TRAITS) as SourceKind[];

/** The cause of the problem that a transcript has when its reader cannot find the prompts in it. */
export const UNKNOWN_FORMAT = 'unknown_format';

export function traitsOf(kind: SourceKind): SourceTraits {
  return TRAITS[kind];
}

export function clientOf(kind: Connectable): ClientTraits {
  return TRAITS[kind].client;
}

export function kindsOf<Of extends Medium>(...media: Of[]): KindOf<Of>[] {
  return SOURCE_KINDS.filter((kind) => media.includes(TRAITS[kind].medium as Of)) as KindOf<Of>[];
}

export const CONNECTABLE: Connectable[] = kindsOf('transcripts');
export const SERVICES: KindOf<'service'>[] = kindsOf('service');
export const READ_KINDS = kindsOf('transcripts', 'service', 'folder', 'import');
export type FoundKind = (typeof READ_KINDS)[number];

export function isConnectable(kind: string): kind is Connectable {
  return (CONNECTABLE as string[]).includes(kind);
}

export function isService(kind: string): kind is KindOf<'service'> {
  return (SERVICES as string[]).includes(kind);
}

/** Deleting a document or a page is a request to forget it. An assistant that cleans up old transcripts makes none. */
export function mirrorsDeletions(kind: SourceKind): boolean {
  return kind === 'folder' || isService(kind);
}

/** The command that has Dory read a source, without the leading `dory`. An empty path means the usual place. */
export function connecting({ kind, path }: { kind: FoundKind; path: string }): string[] {
  if (kind === 'folder') return ['source', 'add-root', path];
  if (kind === 'import') return ['import', path];
  return ['source', 'connect', '--kind', kind, ...(path === '' ? [] : ['--path', path])];
}
