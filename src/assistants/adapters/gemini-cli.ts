import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { assistantFolder } from '../../platform/assistant-folders.ts';
import { type Adapter, groupedHooks, READING_TOOLS, type Site, serverEntry } from '../adapter.ts';
import type { Config } from '../configs/config.ts';
import {
  marked,
  RELAY,
  rulesIn,
  SLASH_COMMANDS,
  type SlashCommand,
  skillIn,
  slashLine,
  wholeFile,
} from '../instructions.ts';

/** Inside `!{}` Gemini CLI quotes `{{args}}` for the shell. */
function commandFile(site: Site, command: SlashCommand): Config {
  const prompt = marked(`!{${slashLine(site, command, '{{args}}')}}\n\n${RELAY}`);
  const text = stringify({ description: command.description, prompt });
  return wholeFile(join(site.folder, 'commands', 'dory', `${command.name}.toml`), 'commands', text);
}

// `trust: true` on the server would approve the two tools that write as well.
const POLICY = stringify({
  rule: READING_TOOLS.map((toolName) => ({ mcpName: 'dory', toolName, decision: 'allow', priority: 100 })),
});

export const GEMINI_CLI: Adapter = {
  firstClass: true,
  ranWith: '0.72.0',
  program: 'gemini',
  folder: (places) => assistantFolder('gemini-cli', places),
  configs: (site) => [
    {
      path: join(site.folder, 'settings.json'),
      format: 'json',
      dialect: 'comments',
      edits: [serverEntry(site, ['mcpServers']), ...groupedHooks(site, 5000)],
    },
    wholeFile(join(site.folder, 'policies', 'dory.toml'), 'approvals', POLICY),
    rulesIn(join(site.folder, 'GEMINI.md')),
    skillIn(site.folder, site),
    ...SLASH_COMMANDS.map((command) => commandFile(site, command)),
  ],
  restart: 'Start Gemini CLI again.',
  note: 'Gemini CLI starts MCP servers only in folders that you have told it to trust.',
};
