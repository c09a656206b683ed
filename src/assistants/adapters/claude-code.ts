import { join } from 'node:path';
import { shellWord } from '../../contract/plain-text.ts';
import { assistantFolder } from '../../platform/assistant-folders.ts';
import { type Adapter, groupedHooks, READING_TOOLS, type Site, serverEntry } from '../adapter.ts';
import type { Config, Item } from '../configs/config.ts';
import {
  marked,
  QUOTING,
  RELAY,
  rulesIn,
  SLASH_COMMANDS,
  type SlashCommand,
  skillIn,
  slashLine,
  wholeFile,
} from '../instructions.ts';

/** Claude Code splices `$ARGUMENTS` into an inline command unquoted, so the model runs those that take words. */
function commandFile(site: Site, command: SlashCommand): Config {
  const line = slashLine(site, command);
  const inline = !command.words && !/[`$]/.test(line);
  const allowed = inline ? line : command.name === 'recall' && `${shellWord(site.launcher)} slash recall *`;
  const front = [
    `description: ${command.description}`,
    'disable-model-invocation: true',
    command.words && `argument-hint: <${command.words}>`,
    allowed && `allowed-tools: ${JSON.stringify([`Bash(${allowed})`])}`,
  ];
  const words = command.words ? `\n\n${QUOTING} They are:\n\n$ARGUMENTS` : '';
  const body = inline ? `!\`${line}\`\n\n${RELAY}` : `Run this command. ${RELAY}\n\n    ${line}${words}`;
  const text = `---\n${front.filter(Boolean).join('\n')}\n---\n${marked(body)}\n`;
  return wholeFile(join(site.folder, 'commands', 'dory', `${command.name}.md`), 'commands', text);
}

const APPROVALS = READING_TOOLS.map(
  (tool): Item => ({ kind: 'item', part: 'approvals', at: ['permissions', 'allow'], value: `mcp__dory__${tool}` }),
);

export const CLAUDE_CODE: Adapter = {
  firstClass: true,
  ranWith: '2.1.358',
  program: 'claude',
  folder: (places) => assistantFolder('claude-code', places),
  configs: (site) => [
    {
      path: join(site.places.CLAUDE_CONFIG_DIR ?? site.places.HOME, '.claude.json'),
      format: 'json',
      dialect: 'strict',
      // Without alwaysLoad the model is shown the tools' names and nothing else.
      edits: [serverEntry(site, ['mcpServers'], { type: 'stdio', alwaysLoad: true })],
    },
    {
      path: join(site.folder, 'settings.json'),
      format: 'json',
      dialect: 'strict',
      edits: [...APPROVALS, ...groupedHooks(site, 5)],
    },
    rulesIn(join(site.folder, 'rules', 'dory.md')),
    skillIn(site.folder, site),
    ...SLASH_COMMANDS.map((command) => commandFile(site, command)),
  ],
  restart: 'Start a new Claude Code conversation.',
};
