import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hookEvents } from '../../contract/assistants.ts';
import { isRecord } from '../../contract/records.ts';
import { assistantFolder } from '../../platform/assistant-folders.ts';
import { realPath } from '../../platform/repository.ts';
import { type Adapter, groupedHooks, hookCommand, READING_TOOLS, type Site, serverEntry } from '../adapter.ts';
import type { Config } from '../configs/config.ts';
import { settingAt } from '../configs/rewrite.ts';
import { rulesIn, skillIn } from '../instructions.ts';

// Left to itself Codex runs all four tools unasked, since none is marked destructive.
const APPROVALS = {
  default_tools_approval_mode: 'prompt',
  tools: Object.fromEntries(READING_TOOLS.map((tool) => [tool, { approval_mode: 'approve' }])),
};

function settings(site: Site): Config {
  const edits = [{ ...serverEntry(site, ['mcp_servers']), initial: APPROVALS }];
  return { path: join(site.folder, 'config.toml'), format: 'toml', edits };
}

function hooks(site: Site): Config {
  const edits = groupedHooks(site, 5);
  return { path: join(site.folder, 'hooks.json'), format: 'json', dialect: 'strict', edits };
}

/** Whether trust is on record at the position of Dory's hook. Only Codex can tell whether its hash still fits. */
function isTrusted(site: Site, event: string): boolean {
  // Codex spells an event in snake case in the keys under which it records trust.
  const key = event.replace(/\B[A-Z]/g, '_$&').toLowerCase();
  const groups = settingAt(hooks(site), ['hooks', event]);
  const command = JSON.stringify(hookCommand(site));
  const group = Array.isArray(groups) ? groups.findIndex((each) => JSON.stringify(each).includes(command)) : -1;
  return [site.folder, realPath(site.folder)].some((folder) => {
    const state = settingAt(settings(site), ['hooks', 'state', `${join(folder, 'hooks.json')}:${key}:${group}:0`]);
    return isRecord(state) && Boolean(state.trusted_hash);
  });
}

export const CODEX: Adapter = {
  firstClass: true,
  ranWith: '0.177.3',
  program: 'codex',
  folder: (places) => assistantFolder('codex', places),
  configs(site) {
    const override = join(site.folder, 'AGENTS.override.md');
    const rules = existsSync(override) ? override : join(site.folder, 'AGENTS.md');
    return [settings(site), hooks(site), rulesIn(rules), skillIn(site.folder, site)];
  },
  owed(site, newHooks) {
    if (!newHooks && hookEvents(site.name).every((event) => isTrusted(site, event))) return [];
    const why = "Start Codex and trust Dory's two hooks when it asks. Until then it skips them without a word.";
    return [{ step: 'trust_hooks', why, argv: ['codex'], url: null }];
  },
  afterHooksLeave:
    "Codex ties trust to a hook's position. Start it, and trust again any hook of yours that it asks about.",
  restart: 'Start a new Codex conversation.',
};
