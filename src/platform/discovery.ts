import { type Dirent, existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { CONNECTABLE, type Connectable, type FoundKind, SERVICES, traitsOf } from '../contract/source-kinds.ts';
import { applicationsFolder, assistantFolder, editorStoreOf, homeOf, transcriptsIn } from './assistant-folders.ts';
import { refusalOf } from './refusals.ts';
import { realPath } from './repository.ts';

/** Something that Dory could read. It is told by names alone: nothing in it has been opened. */
export interface Found {
  kind: FoundKind;
  what: string;
  /** A real path; empty for a service. */
  path: string;
  /** How many transcripts, for an assistant. */
  conversations: number | null;
}

export interface Discovery {
  found: Found[];
  /** Places that could not be looked into, which is not the same as finding nothing there. */
  closed: { path: string; cause: string; message: string }[];
}

const USUAL = ['Downloads', 'Documents', 'Desktop'];
const ICLOUD_VAULTS = 'Library/Mobile Documents/iCloud~md~obsidian/Documents';
const UNSEARCHED = /^(\.|(Library|Applications|Pictures|Music|Movies|node_modules)$)/;
const MOST_FOLDERS = 2000;

const EXPORTS: readonly (readonly [RegExp, string])[] = [
  [/^([0-9a-f]{64}-\d{4}-\d\d-\d\d.*|.*chatgpt.*|openai.*export.*)\.zip$/i, 'A ChatGPT export'],
  [/^(data-.*batch-\d+|data-\d{4}(-\d\d){5}|conversations-\d+)( \(\d+\))?\.zip$/i, 'A Claude.ai export'],
  [/^conversations(-\d+)?( \(\d+\))?\.json$/i, 'An export of chats'],
  [/\.mbox$/i, 'A mailbox'],
];
/** What a folder is, by a name in it. */
const FOLDERS: readonly (readonly [RegExp, FoundKind, string])[] = [
  [/^\.obsidian$/, 'folder', 'An Obsidian vault'],
  [/^logseq$/, 'folder', 'A Logseq graph'],
  [/^conversations(-000)?\.json$/, 'import', 'An unpacked export of chats'],
];

function noteClosed(path: string, error: unknown, { closed }: Discovery): void {
  const { cause, message } = refusalOf(error);
  if (cause !== 'missing') closed.push({ path, cause, message });
}

function findTranscripts(kind: Connectable, folder: string, alsoIn: string[], into: Discovery): void {
  let conversations = 0;
  try {
    conversations = transcriptsIn(kind, folder).paths.length;
  } catch (error) {
    noteClosed(folder, error, into);
  }
  if (conversations > 0 || alsoIn.some(existsSync))
    into.found.push({
      kind,
      what: `Your conversations with ${traitsOf(kind).name}`,
      path: realPath(folder),
      conversations,
    });
}

async function registeredVaults(env: NodeJS.ProcessEnv): Promise<string[]> {
  try {
    const { vaults } = JSON.parse(await readFile(join(applicationsFolder(env), 'obsidian/obsidian.json'), 'utf8'));
    return Object.values<{ path: string }>(vaults).map(({ path }) => realPath(path));
  } catch {
    return [];
  }
}

/** Looks at each place, and `depth` folders down from it, the nearest first. */
async function search(places: { path: string; depth: number; loose: boolean }[], into: Discovery): Promise<void> {
  const given = places.length;
  const seen = new Set<string>();
  for (const [at, { path, depth, loose }] of places.entries()) {
    if (seen.has(path) || seen.add(path).size > MOST_FOLDERS) continue;
    const entries = await readdir(path, { withFileTypes: true }).catch((error: unknown): Dirent[] => {
      if (at < given) noteClosed(path, error, into);
      return [];
    });
    const [, kind, what] = FOLDERS.find(([marker]) => entries.some(({ name }) => marker.test(name))) ?? [];
    if (kind && what && !(loose && kind === 'import')) {
      into.found.push({ kind, what, path, conversations: null });
      continue;
    }
    for (const entry of entries) {
      const inside = join(path, entry.name);
      const [, what] = EXPORTS.find(([name]) => entry.isFile() && name.test(entry.name)) ?? [];
      if (what) into.found.push({ kind: 'import', what, path: inside, conversations: null });
      else if (entry.isDirectory() && depth > 0 && !UNSEARCHED.test(entry.name))
        places.push({ path: inside, depth: depth - 1, loose: false });
    }
  }
}

/** What lies in the usual places, and in `also`. On macOS, looking into Documents may make the system ask the person. */
export async function discover(env: NodeJS.ProcessEnv = process.env, also: readonly string[] = []): Promise<Discovery> {
  const discovery: Discovery = { found: [], closed: [] };
  const home = realPath(homeOf(env));
  for (const kind of CONNECTABLE) {
    const usual = assistantFolder(kind, env);
    findTranscripts(kind, usual, [editorStoreOf(kind, env) ?? join(usual, 'history.jsonl')], discovery);
    for (const folder of also) if (realPath(folder) !== realPath(usual)) findTranscripts(kind, folder, [], discovery);
  }
  const searched = [...also, ...[...USUAL, ICLOUD_VAULTS].map((name) => join(home, name))].map(realPath);
  const vaults = (await registeredVaults(env)).map((path) => ({ path, depth: 0, loose: false }));
  const places = searched.map((path) => ({ path, depth: 2, loose: true }));
  await search([...vaults, ...places, { path: home, depth: 1, loose: true }], discovery);
  for (const kind of SERVICES) {
    const { name } = traitsOf(kind);
    if (existsSync(join(applicationsFolder(env), name)))
      discovery.found.push({ kind, what: `Your pages in ${name}`, path: '', conversations: null });
  }
  return { ...discovery, closed: [...new Map(discovery.closed.map((each) => [each.path, each])).values()] };
}
