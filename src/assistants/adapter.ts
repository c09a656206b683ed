import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { ManualStep } from '../contract/answers/setup.ts';
import { ASSISTANT_TRAITS, hookEvents, type KnownAssistant } from '../contract/assistants.ts';
import { shellWord } from '../contract/plain-text.ts';
import type { Config, ConfigEntry, Hook } from './configs/config.ts';

const FOLDER_VARIABLES = [
  'XDG_CONFIG_HOME',
  'CLAUDE_CONFIG_DIR',
  'CODEX_HOME',
  'GEMINI_CLI_HOME',
  'OPENCLAW_STATE_DIR',
] as const;

/** The variables that decide where assistants keep their settings. */
export type FolderVariables = { HOME: string } & Partial<Record<(typeof FOLDER_VARIABLES)[number], string>>;

export function folderVariablesIn(env: NodeJS.ProcessEnv): FolderVariables {
  const given = FOLDER_VARIABLES.flatMap((name) => (env[name] ? [[name, resolve(env[name])]] : []));
  return { HOME: resolve(env.HOME || homedir()), ...Object.fromEntries(given) };
}

export function configFolder(places: FolderVariables): string {
  return places.XDG_CONFIG_HOME ?? join(places.HOME, '.config');
}

/** One assistant, in one folder of settings. */
export interface Site {
  name: KnownAssistant;
  places: FolderVariables;
  folder: string;
  doryHome: string;
  launcher: string;
}

/** The assistants that have an adapter. aider has none, since it reads a projection. */
export type Supported = Exclude<KnownAssistant, 'aider'>;
export type SupportedSite = Site & { name: Supported };

/** Where an assistant keeps its settings, and what Dory puts into them. */
export interface Adapter {
  firstClass: boolean;
  /** The assistant's version that test/clients runs. Null if the adapter was written from documentation alone. */
  ranWith: string | null;
  /** The assistant's command, if it has one on the PATH. */
  program?: string;
  folder(places: FolderVariables): string;
  configs(site: Site): Config[];
  /** Where the rules block goes when `configs` has no file for it. */
  pasteRules?: string;
  /** The steps that the person has yet to take, as far as the assistant's files show. */
  owed?(site: Site, newHooks: boolean): ManualStep[];
  /** What the person must do before the assistant sees changed settings. */
  restart: string;
  note?: string;
  /** Said when an uninstall leaves the person's own hooks in the file. */
  afterHooksLeave?: string;
}

/** The tools that only read. Setup lets an assistant run these, and no others, without asking the person. */
export const READING_TOOLS: readonly string[] = ['dory_recall', 'dory_open'];

export interface Server {
  command: string;
  args: string[];
  env: Record<string, string>;
}

export function serverOf({ name, launcher, doryHome }: Site): Server {
  return { command: launcher, args: ['mcp', 'serve', '--assistant', name], env: { DORY_HOME: doryHome } };
}

export function serverEntry(site: Site, under: string[], extra: object = {}): ConfigEntry {
  return { kind: 'entry', part: 'server', at: [...under, 'dory'], value: { ...serverOf(site), ...extra } };
}

/** The command is the same for every event and every release, because Codex asks for trust again when it changes. */
export function hookCommand({ name, launcher }: Site): string {
  return `${shellWord(launcher)} hook --assistant ${name}`;
}

/** Hooks in the shape that Claude Code, Codex and Gemini CLI share. Each of them has its own unit for `timeout`. */
export function groupedHooks(site: Site, timeout: number): Hook[] {
  const value = { type: 'command', command: hookCommand(site), timeout } as const;
  const { events, shellTool } = ASSISTANT_TRAITS[site.name].hook ?? {};
  return hookEvents(site.name).map((event) => ({
    kind: 'hook',
    part: 'hooks',
    at: ['hooks', event],
    value,
    grouped: true,
    ...(events?.[event] === 'failure' && { matcher: shellTool }),
  }));
}
