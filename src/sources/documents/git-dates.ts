import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { MINUTE } from '../../platform/clock.ts';
import { git } from '../../platform/git.ts';
import { type Lines, lineKey, linesIn, versionsIn } from './git-log.ts';

/** A few documents are asked about one by one, as after an edit. For more, one run covers the whole repository. */
const ASKED_SINGLY = 3;
/** What git writes whenever HEAD or a branch moves. */
const TRACES = ['HEAD', 'logs/HEAD', 'index', 'FETCH_HEAD'];
const LONGEST_CHECKOUT_MS = 5000;

/** What is known of a repository while its branches stay where they are. */
interface History {
  stamp: string;
  tips: string;
  asked: number;
  lines?: Lines;
  versions?: Map<string, number>;
}

const histories = new LRUCache<string, History>({ max: 16, ttl: 5 * MINUTE, ttlAutopurge: true, updateAgeOnGet: true });

/** The `.git` of a worktree or a submodule is a file that names the real one. */
function checkoutOf(path: string): { top: string; gitDir: string } | null {
  for (let top = dirname(path); top !== dirname(top); top = dirname(top)) {
    const marker = join(top, '.git');
    if (!existsSync(marker)) continue;
    const linked = statSync(marker).isFile() && /^gitdir: (.+)/.exec(readFileSync(marker, 'utf8'))?.[1];
    return { top, gitDir: linked ? resolve(top, linked) : marker };
  }
  return null;
}

/** A checkout writes its files before it moves HEAD. A lock that a crash left behind is too old to be waited for. */
async function afterCheckout(gitDir: string): Promise<void> {
  const lockedAt = (): number => statSync(join(gitDir, 'index.lock'), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  while (Math.abs(Date.now() - lockedAt()) < LONGEST_CHECKOUT_MS) await setTimeout(100);
}

function historyOf(gitDir: string): History {
  const stamp = TRACES.map((name) => statSync(join(gitDir, name), { throwIfNoEntry: false })?.ctimeMs).join();
  const known = histories.get(gitDir);
  if (known?.stamp === stamp) return known;
  const { ok, output } = git(gitDir, ['rev-parse', 'HEAD', '--branches', '--remotes']);
  const tips = ok ? output : '';
  const history = known?.tips === tips ? { ...known, stamp } : { stamp, tips, asked: 0 };
  histories.set(gitDir, history);
  return history;
}

/** Git may keep a text with other line ends than the checkout has. */
function blobIds(bytes: Buffer, algorithm: string): string[] {
  return [bytes, Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1')].map((content) =>
    createHash(algorithm).update(`blob ${content.length}\0`).update(content).digest('hex'),
  );
}

/**
 * Returns the way to date a document's blocks: each by the commit that wrote its newest line. Lines that the history
 * does not explain take the date of the commit that has this very file, and else `modified`. A packed document has no
 * `text` that git could follow.
 */
export async function blockDates(
  path: string,
  { bytes, modified }: { bytes: Buffer; modified: number },
  text: string | null,
): Promise<(block: string) => number> {
  const checkout = checkoutOf(path);
  if (!checkout) return () => modified;
  const { top, gitDir } = checkout;
  await afterCheckout(gitDir);
  const history = historyOf(gitDir);
  if (history.tips === '') return () => modified;
  const name = relative(top, path);
  const singly = history.asked++ < ASKED_SINGLY;

  let saved: number | undefined;
  const savedAt = (): number => {
    if (saved !== undefined) return saved;
    if (!singly) history.versions ??= versionsIn(gitDir, null);
    const versions = history.versions ?? versionsIn(gitDir, name);
    const ids = blobIds(bytes, history.tips.indexOf('\n') === 64 ? 'sha256' : 'sha1');
    saved = ids.map((id) => versions.get(id)).find((at) => at !== undefined) ?? modified;
    return saved;
  };
  if (text === null) return savedAt;

  if (!singly) history.lines ??= linesIn(gitDir, null);
  const lines = (history.lines ?? linesIn(gitDir, name)).get(name.normalize());
  const dateOf = (key: string): number => {
    const { copies = 0, at } = lines?.get(key) ?? {};
    return copies > 0 && at !== undefined ? at : savedAt();
  };
  const written = new Set(text.split('\n').map(lineKey).filter(Boolean));
  return (block) => {
    // A line that lost a secret or a link on its way here is not in the file, and the others date its block.
    const keys = block
      .split('\n')
      .map(lineKey)
      .filter((key) => written.has(key));
    return keys.length === 0 ? savedAt() : keys.reduce((latest, key) => Math.max(latest, dateOf(key)), 0);
  };
}
