import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { applicationsFolder } from '../../platform/assistant-folders.ts';
import { type Adapter, configFolder, serverEntry, serverOf } from '../adapter.ts';
import type { Config, JsonEdit, JsonSyntax } from '../configs/config.ts';
import { rulesIn, skillIn } from '../instructions.ts';

const FROM_DOCS = { firstClass: false, ranWith: null };

function json(path: string, dialect: JsonSyntax, ...edits: JsonEdit[]): Config {
  return { path, format: 'json', dialect, edits };
}

export const VSCODE: Adapter = {
  ...FROM_DOCS,
  program: 'code',
  folder: (places) => join(applicationsFolder(places), 'Code', 'User'),
  configs: (site) => [
    json(join(site.folder, 'mcp.json'), 'loose', serverEntry(site, ['servers'], { type: 'stdio' })),
    skillIn(join(site.places.HOME, '.copilot'), site),
  ],
  pasteRules: "a project's .github/copilot-instructions.md",
  restart: 'Reload VS Code, and trust the dory server when it asks.',
  note: "Only VS Code's default profile is set up.",
};

export const WINDSURF: Adapter = {
  ...FROM_DOCS,
  program: 'windsurf',
  folder(places) {
    const renamed = join(configFolder(places), 'devin');
    return existsSync(renamed) ? renamed : join(places.HOME, '.codeium', 'windsurf');
  },
  configs: (site) => [
    json(join(site.folder, 'mcp_config.json'), 'strict', serverEntry(site, ['mcpServers'])),
    rulesIn(join(site.folder, site.folder.endsWith('devin') ? 'AGENTS.md' : 'memories/global_rules.md')),
    skillIn(site.folder, site),
  ],
  restart: 'Start Windsurf again.',
};

export const ZED: Adapter = {
  ...FROM_DOCS,
  program: 'zed',
  folder: (places) => join(process.platform === 'darwin' ? join(places.HOME, '.config') : configFolder(places), 'zed'),
  configs: (site) => [
    json(join(site.folder, 'settings.json'), 'loose', serverEntry(site, ['context_servers'])),
    rulesIn(join(site.folder, 'AGENTS.md')),
  ],
  restart: 'Start a new thread in Zed.',
};

export const OPENCODE: Adapter = {
  ...FROM_DOCS,
  program: 'opencode',
  folder: (places) => join(configFolder(places), 'opencode'),
  configs(site) {
    const { command, args, env } = serverOf(site);
    const commented = join(site.folder, 'opencode.jsonc');
    const agents = join(site.folder, 'AGENTS.md');
    // opencode 2 may load no other file, but a new AGENTS.md would hide the CLAUDE.md that opencode 1 falls back on.
    const wouldHide = !existsSync(agents) && existsSync(join(site.places.HOME, '.claude', 'CLAUDE.md'));
    const rules = wouldHide ? join(site.folder, 'dory.md') : agents;
    const listing: JsonEdit[] = wouldHide ? [{ kind: 'item', part: 'rules', at: ['instructions'], value: rules }] : [];
    const value = { type: 'local', command: [command, ...args], environment: env };
    return [
      json(
        existsSync(commented) ? commented : join(site.folder, 'opencode.json'),
        'loose',
        { kind: 'entry', part: 'server', at: ['mcp', 'dory'], value },
        ...listing,
      ),
      rulesIn(rules),
      skillIn(site.folder, site),
    ];
  },
  restart: 'Start opencode again.',
  note: "If Dory's rules are in dory.md, opencode 2 may not load them: create AGENTS.md beside it, and run this again.",
};

const WORKSPACE_SECTION = `## The workspace

If the person has run \`dory projection add openclaw\`, Dory keeps a block in each of these files. Read the first three, in this order, before you act.

| File | Dory's block holds |
| --- | --- |
| state/HOLD.md | What must wait, and why |
| state/ACTIVE.md | The task, word for word |
| state/DECISIONS.md | Recent decisions |
| LESSONS.md | What went wrong before |
| USER.md, SOUL.md | Who the person is, and how they like you to work |
| MEMORY.md | What lasts. Keep the whole file under 10 KB |
| memory/recent-work.md | Earlier tasks |

Write above or below a block, never in it, and copy none of its lines elsewhere: Dory can take a line back only from its block.`;

export const OPENCLAW: Adapter = {
  ...FROM_DOCS,
  program: 'openclaw',
  folder: (places) => places.OPENCLAW_STATE_DIR ?? join(places.HOME, '.openclaw'),
  configs(site) {
    // OpenClaw writes its own AGENTS.md on first run, unless there is one.
    const rules = join(site.folder, 'workspace', 'AGENTS.md');
    return [
      json(join(site.folder, 'openclaw.json'), 'json5', serverEntry(site, ['mcp', 'servers'])),
      ...(existsSync(rules) ? [rulesIn(rules)] : []),
      skillIn(site.folder, site, [WORKSPACE_SECTION]),
    ];
  },
  pasteRules: "AGENTS.md in OpenClaw's workspace",
  restart: "Restart OpenClaw's gateway.",
  note: 'Whoever can write to OpenClaw on a chat channel can ask it what Dory shares with it. `dory projection add openclaw` keeps its workspace files current.',
};
