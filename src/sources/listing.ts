import type { Stats } from 'node:fs';
import { type Dirent, existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Problem } from '../contract/answers/sources.ts';
import { visibleNamesIn } from '../platform/links.ts';
import type { Scope } from '../platform/scope.ts';
import { authorStamps, type Checkout, checkoutAt, checkoutOf } from './documents/checkout.ts';
import { type IgnoreFile, isIgnored, rulesAbove, withRulesOf } from './documents/ignore-rules.ts';
import { Unreadable } from './message.ts';

export { foldersAbove, IGNORE_FILES } from './documents/ignore-rules.ts';

export interface ListedFile {
  path: string;
  /** Changes whenever the file, its permissions or what git says of its authors do. */
  stamp: string;
  modified: number;
  bytes?: number;
}

export interface Listing {
  files: ListedFile[];
  /** Folders that could not be opened. What was read from them earlier stays. */
  closed: string[];
  vaults?: string[];
  /** Folders that an ignore file leaves out. */
  ignored?: string[];
  /** Why it is incomplete, where that is not the system's refusal to open a folder. */
  trouble?: Problem;
}

export interface ListingTerms {
  excluded: readonly string[];
  /** Only these paths need be listed. */
  scope?: Scope;
}

/** Never a person's words, and too large to watch. */
export const DEPENDENCY_FOLDERS = [
  'node_modules',
  'vendor',
  'venv',
  'site-packages',
  '__pycache__',
  'Pods',
  'bower_components',
];
const VAULT_MARKERS = ['.obsidian', 'logseq/config.edn'];
const NOT_PROSE =
  /^(licen[cs]e|copying|notice)\.(txt|md)$|^(requirements.*|constraints|cmakelists|robots)\.txt$|\.excalidraw\.md$|^~\$/i;
const DOCUMENT_TYPES = [
  ['markdown', /\.(md|markdown|mdx)$/i],
  ['text', /\.(txt|text)$/i],
  ['pdf', /\.pdf$/i],
  ['docx', /\.docx$/i],
] as const;
/** What git writes whenever a branch moves. */
const GIT_TRACES = ['logs/HEAD', 'packed-refs', 'refs/heads', 'config'];

export function documentType(name: string): (typeof DOCUMENT_TYPES)[number][0] | undefined {
  return DOCUMENT_TYPES.find(([, ending]) => ending.test(name))?.[0];
}

export function isDocument(name: string): boolean {
  return documentType(name) !== undefined;
}

export function isVault(folder: string): boolean {
  return VAULT_MARKERS.some((marker) => existsSync(join(folder, marker)));
}

/** The folder that this path would make a vault. */
export function vaultMarkedBy(path: string): string | undefined {
  const marker = VAULT_MARKERS.find((each) => path.endsWith(`/${each}`));
  return marker && path.slice(0, -marker.length - 1);
}

export function listedFile(path: string): ListedFile | null {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return null;
  return { path, stamp: stampOf(stats), modified: stats.mtimeMs, bytes: stats.size };
}

/** Visits a folder below the root, and notes it as closed if it cannot be read. */
function enter(folder: string, listing: Listing, visit: (entries: Dirent[]) => void): void {
  try {
    visit(readdirSync(folder, { withFileTypes: true }));
  } catch (error) {
    listing.closed.push(folder);
    if (error instanceof Unreadable)
      listing.trouble ??= { ...error.at(null), message: `A folder inside it is not read. ${error.message}` };
  }
}

type Stamps = ((path: string) => string) | null;

function stampsIn(checkout: Checkout | null): Stamps {
  return checkout && authorStamps(checkout);
}

function add(path: string, listing: Listing, stamps: Stamps): void {
  const file = listedFile(path);
  if (file) listing.files.push(stamps ? { ...file, stamp: `${file.stamp}:${stamps(path)}` } : file);
}

/** A repository's commit messages are listed as one file, its `.git`. */
function addCommits(gitDir: string, listing: Listing): void {
  if (!existsSync(join(gitDir, 'objects'))) return;
  const worktrees = visibleNamesIn(join(gitDir, 'worktrees'))
    .map((name) => `worktrees/${name}/logs/HEAD`)
    .filter((name) => existsSync(join(gitDir, name)));
  const times = [...GIT_TRACES, ...worktrees].map(
    (name) => statSync(join(gitDir, name), { throwIfNoEntry: false })?.mtimeMs ?? 0,
  );
  listing.files.push({ path: gitDir, stamp: times.join(':'), modified: Math.max(...times) });
}

/** The documents below `root`. Links, hidden entries, dependencies, ignored paths and `excluded` are left out. */
export function listDocuments(root: string, { excluded, scope }: ListingTerms): Listing {
  const ignored: string[] = [];
  const listing: Listing = { files: [], closed: [], ignored };
  const walk = (folder: string, entries: Dirent[], above: IgnoreFile[], outer: Stamps): void => {
    const stamps = (entries.some(({ name }) => name === '.git') && stampsIn(checkoutAt(folder))) || outer;
    const rules = withRulesOf(folder, above);
    if (folder !== root && isVault(folder)) listing.vaults = [...(listing.vaults ?? []), folder];
    for (const entry of entries) {
      const { name } = entry;
      const path = join(folder, name);
      if (scope && name !== '.git' && !scope.concerns(path)) continue;
      if (
        name === '.git' &&
        entry.isDirectory() &&
        !isIgnored(
          path,
          true,
          rules.filter(({ forDory }) => forDory),
        )
      )
        addCommits(path, listing);
      if (name.startsWith('.') || excluded.includes(path)) continue;
      const descends = entry.isDirectory() && !DEPENDENCY_FOLDERS.includes(name);
      if (!descends && !(entry.isFile() && isDocument(name) && !NOT_PROSE.test(name))) continue;
      if (isIgnored(path, descends, rules)) {
        if (descends) ignored.push(path);
      } else if (descends) enter(path, listing, (inside) => walk(path, inside, rules, stamps));
      else add(path, listing, stamps);
    }
  };
  walk(root, readdirSync(root, { withFileTypes: true }), rulesAbove(root), stampsIn(checkoutOf(root)));
  return listing;
}

/** It differs once a file has been written to. */
export function stampOf({ size, mtimeMs, ctimeMs }: Stats): string {
  return `${size}:${mtimeMs}:${ctimeMs}`;
}

/** The start of a stamp, which a rename leaves as it is. */
export function lastingPartOf(stamp: string): string {
  return `${stamp.split(':', 2).join(':')}:`;
}
