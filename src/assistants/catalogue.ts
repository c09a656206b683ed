import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import type { CatalogueRow } from '../contract/answers/setup.ts';
import { ASSISTANT_TRAITS } from '../contract/assistants.ts';
import { anyoneRuns, DoryError, personRuns } from '../contract/errors.ts';
import { launcherPath } from '../platform/launcher.ts';
import type { Paths } from '../platform/paths.ts';
import {
  type Adapter,
  type FolderVariables,
  folderVariablesIn,
  type Supported,
  type SupportedSite,
} from './adapter.ts';
import { CLAUDE_CODE } from './adapters/claude-code.ts';
import { CLAUDE_DESKTOP } from './adapters/claude-desktop.ts';
import { CODEX } from './adapters/codex.ts';
import { CURSOR } from './adapters/cursor.ts';
import { GEMINI_CLI } from './adapters/gemini-cli.ts';
import { OPENCLAW, OPENCODE, VSCODE, WINDSURF, ZED } from './adapters/others.ts';
import { isExecutable } from './configs/files.ts';
import { readReceipts } from './receipts.ts';

export const ADAPTERS: Record<Supported, Adapter> = {
  'claude-code': CLAUDE_CODE,
  'claude-desktop': CLAUDE_DESKTOP,
  cursor: CURSOR,
  codex: CODEX,
  'gemini-cli': GEMINI_CLI,
  vscode: VSCODE,
  windsurf: WINDSURF,
  zed: ZED,
  opencode: OPENCODE,
  openclaw: OPENCLAW,
};
export const SUPPORTED: readonly Supported[] = Object.keys(ADAPTERS) as Supported[];

const PROJECTION = personRuns('widen', 'projection', 'add', 'aider');
const REMOTE = 'reaches MCP servers only over the internet, and setup registers one that runs on this machine.';

const REFUSED = [
  {
    name: 'aider',
    title: ASSISTANT_TRAITS.aider.title,
    detail: 'aider has no MCP client and no hooks. It reads a file that Dory keeps.',
  },
  { name: 'chatgpt', title: 'ChatGPT', detail: `ChatGPT ${REMOTE}` },
  { name: 'claude-web', title: 'Claude on the web', detail: `Claude on the web ${REMOTE}` },
];

/** Refuses, with the reason, a client that setup cannot serve. */
export function supported(name: string): Supported {
  if (Object.hasOwn(ADAPTERS, name)) return name as Supported;
  const known = REFUSED.find((client) => client.name === name);
  const near = SUPPORTED.filter((each) => each.startsWith(name));
  throw new DoryError(
    'ASSISTANT_UNSUPPORTED',
    known?.detail ?? `Dory does not know where ${name} keeps its settings.`,
    {
      hint: known
        ? null
        : near.length > 0
          ? `Did you mean ${near.join(' or ')}?`
          : `If it speaks MCP, register \`dory mcp serve --assistant ${name}\` in it. It hears nothing until \`dory permissions set\` says so.`,
      remediation: [name === 'aider' ? PROJECTION : anyoneRuns('read', 'setup', '--catalogue')],
    },
  );
}

export function siteOf(name: Supported, places: FolderVariables, paths: Paths): SupportedSite {
  return { name, places, folder: ADAPTERS[name].folder(places), doryHome: paths.home, launcher: launcherPath(paths) };
}

function isOnPath(program: string | undefined, env: NodeJS.ProcessEnv): boolean {
  const folders = env.PATH?.split(delimiter).filter(isAbsolute) ?? [];
  return program !== undefined && folders.some((folder) => isExecutable(join(folder, program)));
}

/** Finds the assistants that have a folder of settings here, or a command on the PATH. None of them is started. */
export function detectAssistants(env: NodeJS.ProcessEnv): Supported[] {
  const places = folderVariablesIn(env);
  return SUPPORTED.filter((name) => existsSync(ADAPTERS[name].folder(places)) || isOnPath(ADAPTERS[name].program, env));
}

export function catalogue(paths: Paths, env: NodeJS.ProcessEnv): CatalogueRow[] {
  const [detected, receipts] = [detectAssistants(env), readReceipts(paths)];
  const served = SUPPORTED.map((name): CatalogueRow => {
    const { title } = ASSISTANT_TRAITS[name];
    const { firstClass, ranWith, configs } = ADAPTERS[name];
    const parts = configs(siteOf(name, folderVariablesIn(env), paths)).flatMap(({ edits }) =>
      edits.map(({ part }) => part),
    );
    return {
      name,
      title,
      support: firstClass ? 'first_class' : 'catalogue',
      setup: ['dory', 'setup', name],
      parts: [...new Set(parts)],
      verified: ranWith ? 'run' : 'docs',
      detail: ranWith
        ? `${title} ${ranWith} took a whole turn against a mock model, on Linux.`
        : `Written from documentation. ${title} itself was never run.`,
      detected: detected.includes(name),
      installed: receipts.some((receipt) => receipt.name === name),
    };
  });
  const refused = REFUSED.map(
    (client): CatalogueRow => ({
      ...client,
      ...(client.name === 'aider'
        ? { support: 'projection', setup: PROJECTION.argv, verified: 'docs', detected: isOnPath('aider', env) }
        : { support: 'unsupported', setup: null, verified: null, detected: false }),
      parts: [],
      installed: false,
    }),
  );
  return [...served, ...refused];
}
