import { join } from 'node:path';
import { applicationsFolder } from '../../platform/assistant-folders.ts';
import { type Adapter, serverEntry } from '../adapter.ts';

export const CLAUDE_DESKTOP: Adapter = {
  firstClass: true,
  ranWith: null,
  folder: (places) => join(applicationsFolder(places), 'Claude'),
  configs: (site) => [
    {
      path: join(site.folder, 'claude_desktop_config.json'),
      format: 'json',
      dialect: 'strict',
      edits: [serverEntry(site, ['mcpServers'])],
    },
  ],
  pasteRules: 'the instructions of a project in Claude Desktop',
  restart: 'Quit Claude Desktop fully and open it again.',
  note: 'Claude Desktop can drop an entry that was added while it ran. `dory doctor` notices that.',
};
