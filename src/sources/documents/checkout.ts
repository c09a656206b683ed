import { hash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import { git } from '../../platform/git.ts';
import { configStamp, type Identity, identityIn } from './identity.ts';

/** What git writes whenever HEAD, a branch or the config changes. */
const TRACES = ['HEAD', 'logs/HEAD', 'index', 'FETCH_HEAD', 'MERGE_HEAD', 'config', 'shallow'];
const DOCUMENT = /^\d+ blob (\w+)\t(.*\.(?:md|markdown|mdx|te?xt|pdf|docx))$/is;

export interface Checkout {
  top: string;
  gitDir: string;
}

/** What holds in a checkout until git next writes to it. */
export interface CheckoutState {
  stamp: string;
  identity: Identity;
  /** The ids of the documents' blobs at HEAD, by path. */
  committed: Map<string, string>;
}

const states = new LRUCache<string, CheckoutState>({
  maxSize: 200_000,
  sizeCalculation: ({ committed }) => Math.min(100 + committed.size, 200_000),
});

/** The checkout that begins at this folder. The `.git` of a worktree or a submodule is a file that names the real one. */
export function checkoutAt(top: string): Checkout | null {
  const marker = join(top, '.git');
  if (existsSync(join(marker, 'HEAD'))) return { top, gitDir: marker };
  const isFile = statSync(marker, { throwIfNoEntry: false })?.isFile();
  const linked = isFile && /^gitdir: (.+)/.exec(readFileSync(marker, 'utf8'))?.[1];
  return linked ? { top, gitDir: resolve(top, linked) } : null;
}

export function checkoutOf(folder: string): Checkout | null {
  return folder === dirname(folder) ? null : (checkoutAt(folder) ?? checkoutOf(dirname(folder)));
}

export function stateOf({ gitDir }: Checkout): CheckoutState {
  const times = TRACES.map((name) => existsSync(join(gitDir, name)) && statSync(join(gitDir, name)).ctimeMs);
  const stamp = `${times} ${configStamp()}`;
  const known = states.get(gitDir);
  if (known?.stamp === stamp) return known;
  const committed = new Map<string, string>();
  for (const entry of git(gitDir, ['ls-tree', '-r', '-z', '--full-tree', 'HEAD']).output.split('\0')) {
    const [, blob, name] = DOCUMENT.exec(entry) ?? [];
    if (blob && name) committed.set(name.normalize(), blob);
  }
  const state = { stamp, identity: identityIn(gitDir), committed };
  states.set(gitDir, state);
  return state;
}

/**
 * Returns the way to tell that a document's authors may have changed while its bytes have not: it was committed, the
 * person's identity was set, or a shallow clone was deepened.
 */
export function authorStamps(checkout: Checkout): (path: string) => string {
  const { identity, committed } = stateOf(checkout);
  const shared = JSON.stringify([identity, existsSync(join(checkout.gitDir, 'shallow'))]);
  return (path) => hash('md5', shared + committed.get(relative(checkout.top, path).normalize())).slice(0, 8);
}
