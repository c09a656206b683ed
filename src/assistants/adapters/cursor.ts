import { join } from 'node:path';
import { hookEvents } from '../../contract/assistants.ts';
import { assistantFolder } from '../../platform/assistant-folders.ts';
import { type Adapter, hookCommand, serverEntry } from '../adapter.ts';
import { skillIn } from '../instructions.ts';

export const CURSOR: Adapter = {
  firstClass: true,
  ranWith: null,
  program: 'cursor',
  folder: (places) => assistantFolder('cursor', places),
  configs: (site) => [
    {
      path: join(site.folder, 'mcp.json'),
      format: 'json',
      dialect: 'strict',
      edits: [serverEntry(site, ['mcpServers'])],
    },
    {
      path: join(site.folder, 'hooks.json'),
      format: 'json',
      dialect: 'strict',
      seed: { version: 1 },
      edits: hookEvents(site.name).map((event) => ({
        kind: 'hook',
        part: 'hooks',
        at: ['hooks', event],
        value: { command: hookCommand(site), timeout: 10 },
        grouped: false,
      })),
    },
    skillIn(site.folder, site),
  ],
  pasteRules: "Cursor's Settings, under Rules, as a user rule; or a project's AGENTS.md",
  restart: 'Start a new chat in Cursor.',
};
