import { type Dirent, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { isDocument } from './document.ts';

export interface ListedFile {
  path: string;
  /** Changes whenever the file or its permissions do. */
  stamp: string;
  modified: number;
}

export interface Listing {
  files: ListedFile[];
  /** Folders that could not be opened. What was read from them earlier stays. */
  closed: string[];
  vaults?: string[];
}

/** Never a person's words, and too large to watch. */
export const DEPENDENCY_FOLDERS = ['node_modules', 'vendor', 'venv', 'site-packages', '__pycache__', 'Pods'];
export const IGNORE_FILES = ['.gitignore', '.doryignore'];
const VAULT_MARKERS = ['.obsidian', 'logseq/config.edn'];
const NOT_PROSE = /^(licen[cs]e|copying|notice|requirements.*|constraints|cmakelists|robots)\.(txt|md)$/i;

export function isVault(folder: string): boolean {
  return VAULT_MARKERS.some((marker) => existsSync(join(folder, marker)));
}

export function listedFile(path: string): ListedFile | null {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return null;
  return { path, stamp: `${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}`, modified: stats.mtimeMs };
}

/** Visits a folder below the root, and notes it as closed if it cannot be read. */
function enter(folder: string, listing: Listing, visit: (entries: Dirent[]) => void): void {
  try {
    visit(readdirSync(folder, { withFileTypes: true }));
  } catch {
    listing.closed.push(folder);
  }
}

function add(path: string, listing: Listing): void {
  const file = listedFile(path);
  if (file) listing.files.push(file);
}

/** The documents below `root`. Links, hidden entries, dependencies, ignored paths and `excluded` are left out. */
export function listDocuments(root: string, excluded: readonly string[]): Listing {
  const listing: Listing = { files: [], closed: [] };
  const walk = (folder: string, entries: Dirent[], above: { folder: string; rules: Ignore }[]): void => {
    const own = IGNORE_FILES.filter((name) => entries.some((entry) => entry.name === name && entry.isFile())).map(
      (name) => ({ folder, rules: ignore().add(readFileSync(join(folder, name), 'utf8')) }),
    );
    const filters = [...above, ...own];
    if (folder !== root && isVault(folder)) listing.vaults = [...(listing.vaults ?? []), folder];
    for (const entry of entries) {
      const path = join(folder, entry.name);
      if (entry.name.startsWith('.') || excluded.includes(path)) continue;
      const descends = entry.isDirectory() && !DEPENDENCY_FOLDERS.includes(entry.name);
      if (!descends && !(entry.isFile() && isDocument(entry.name) && !NOT_PROSE.test(entry.name))) continue;
      if (filters.some((filter) => filter.rules.ignores(relative(filter.folder, path) + (descends ? '/' : ''))))
        continue;
      if (descends) enter(path, listing, (inside) => walk(path, inside, filters));
      else add(path, listing);
    }
  };
  walk(root, readdirSync(root, { withFileTypes: true }), []);
  return listing;
}

/** `<root>/<project>/<session>.jsonl`. What lies deeper belongs to sub-agents. */
export function listTranscripts(root: string): Listing {
  const listing: Listing = { files: [], closed: [] };
  for (const project of readdirSync(root, { withFileTypes: true })) {
    if (!project.isDirectory()) continue;
    const folder = join(root, project.name);
    enter(folder, listing, (entries) => {
      for (const entry of entries)
        if (entry.isFile() && entry.name.endsWith('.jsonl')) add(join(folder, entry.name), listing);
    });
  }
  return listing;
}
