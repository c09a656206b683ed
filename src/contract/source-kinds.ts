import type { Answers } from './answers/index.ts';

type Kind = Answers['dory-cli-source-registry/1']['kinds'][number];

function connected(kind: Kind['kind'], reads: string, needs: string): Kind {
  return {
    kind,
    reads,
    needs,
    contained_by_default: kind === 'notion',
    argv: ['dory', 'source', 'connect', '--kind', kind],
  };
}

/** What `source registry` lists. */
export const SOURCE_KINDS: Kind[] = [
  connected(
    'claude-code',
    'Your prompts and its replies; history.jsonl for older prompts',
    '~/.claude, or CLAUDE_CONFIG_DIR',
  ),
  connected('codex', 'Your prompts and its replies; history.jsonl for older prompts', '~/.codex, or CODEX_HOME'),
  connected('gemini-cli', 'Your prompts and its replies; logs.json for older prompts', '~/.gemini, or GEMINI_CLI_HOME'),
  connected(
    'cursor',
    'Your prompts and its replies, in the editor and the CLI',
    "~/.cursor, or the editor's state.vscdb",
  ),
  connected('notion', 'Pages and the rows of databases', 'A token, pasted when approving, and the network'),
  {
    kind: 'folder',
    reads: 'Markdown, text, PDF, docx, Obsidian vaults and your commit messages',
    needs: 'A folder; journals and vaults are contained by default',
    contained_by_default: false,
    argv: ['dory', 'source', 'add-root', '<folder>'],
  },
  {
    kind: 'import',
    reads: "ChatGPT and Claude.ai exports, mail, JSON Lines and Dory's own export",
    needs: 'A file or an unpacked export; mail is contained by default',
    contained_by_default: false,
    argv: ['dory', 'import', '<file>'],
  },
];
