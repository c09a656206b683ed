import { createHash, hash } from 'node:crypto';
import { statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Role } from '../../contract/labels.ts';
import { MINUTE } from '../../platform/clock.ts';
import { git } from '../../platform/git.ts';
import { type Checkout, type CheckoutState, stateOf } from './checkout.ts';
import { wordsOf } from './first-writers.ts';
import { ELSEWHERE, type Lines, lineKey, linesIn, MAILMAP, type RoleOf, type Versions, versionsIn } from './git-log.ts';
import { type Identity, isAssistants, isPersons } from './identity.ts';

const LONGEST_CHECKOUT_MS = 5000;

/** When a block was written, and by whom. */
export interface Written {
  at: number;
  role: Role;
}

/** What is known of a repository while its branches and the person's identity stay as they are. */
interface History {
  stamp: string;
  key: string;
  algorithm: 'sha1' | 'sha256';
  roleOf: RoleOf;
  lines?: Lines;
  versions?: Versions;
}

const histories = new LRUCache<string, History>({ max: 4, ttl: 5 * MINUTE, ttlAutopurge: true, updateAgeOnGet: true });

/** A checkout writes its files before it moves HEAD. A lock that a crash left behind is too old to be waited for. */
async function afterCheckout(gitDir: string): Promise<void> {
  const lockedAt = (): number => statSync(join(gitDir, 'index.lock'), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  while (Math.abs(Date.now() - lockedAt()) < LONGEST_CHECKOUT_MS) await setTimeout(100);
}

/** Adds what `.mailmap` calls the person. Without an identity, the only author of a repository with no remote is them. */
function personIn(gitDir: string, identity: Identity): Identity {
  const { addresses, names, hasRemote } = identity;
  const found = (args: string[]): string[] => {
    const { ok, output } = git(gitDir, [...MAILMAP, ...args]);
    return ok ? (output.toLowerCase().match(/(?<=<)[^<>\n]*(?=>$)/gm) ?? []) : [];
  };
  if (addresses.length + names.length > 0)
    return {
      ...identity,
      addresses: [...addresses, ...found(['check-mailmap', ...addresses.map((each) => `<${each}>`)])],
    };
  const authors = new Set(hasRemote ? [] : found(['rev-list', '--branches', 'HEAD', '--format=<%aE>', '--']));
  return { ...identity, addresses: authors.size === 1 ? [...authors] : [] };
}

/** Null where git is missing or cannot read the repository. */
function historyOf(gitDir: string, { stamp, identity }: CheckoutState): History | null {
  const known = histories.get(gitDir);
  if (known?.stamp === stamp) return known;
  const tips = git(gitDir, ['rev-list', '--no-walk=unsorted', '--ignore-missing', 'HEAD', ...ELSEWHERE, '--']);
  if (!tips.ok) return null;
  const isShallow = git(gitDir, ['rev-parse', '--is-shallow-repository']).output.startsWith('true');
  const key = JSON.stringify([tips.output, identity, isShallow]);
  if (known?.key === key) return Object.assign(known, { stamp });
  const person = personIn(gitDir, identity);
  const roleOf: RoleOf = ({ authors, body, isRoot }) => {
    // The oldest commit of a shallow clone seems to add everything, whoever wrote it.
    if (isRoot && isShallow) return 'other';
    if (isAssistants(authors[0] ?? '', body)) return 'assistant';
    return authors.some((author) => isPersons(person, author)) ? 'person' : 'other';
  };
  const history: History = { stamp, key, algorithm: tips.output.indexOf('\n') === 64 ? 'sha256' : 'sha1', roleOf };
  histories.set(gitDir, history);
  return history;
}

/** Git may keep a text with other line ends than the checkout has, and a large file as a pointer of Git LFS. */
function blobIds(bytes: Buffer, algorithm: string): string[] {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${hash('sha256', bytes)}\nsize ${bytes.length}\n`;
  const forms = [bytes, Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1'), Buffer.from(pointer)];
  return forms.map((content) => createHash(algorithm).update(`blob ${content.length}\0`).update(content).digest('hex'));
}

function isSubstantial(line: string): boolean {
  const words = wordsOf(line);
  return words.length >= 3 || words.join('').length >= 16;
}

function keysOf(text: string): Set<string> {
  return new Set(
    text
      .split(/[\r\n]/)
      .map(lineKey)
      .filter(Boolean),
  );
}

/**
 * Returns the way to date and attribute a document's blocks. Each has the date of the commit that wrote its newest line,
 * and is the person's only if all its substantial lines are. Lines that the history does not explain take the date of
 * the commit that has this very file, and else `modified`. A packed document has no `text` that git could follow.
 */
export async function blockHistory(
  checkout: Checkout,
  path: string,
  { bytes, modified }: { bytes: Buffer; modified: number },
  text: string | null,
): Promise<(block: string) => Written> {
  const { top, gitDir } = checkout;
  await afterCheckout(gitDir);
  const state = stateOf(checkout);
  const history = historyOf(gitDir, state);
  if (!history) return () => ({ at: modified, role: 'other' });
  const name = relative(top, path).normalize();
  const blob = state.committed.get(name);

  let saved: Written | undefined;
  const version = (): Written => {
    history.versions ??= versionsIn(gitDir, history.roleOf);
    const { blobs, whole } = history.versions;
    saved ??= blobIds(bytes, history.algorithm)
      .map((id) => blobs.get(id))
      .find(Boolean) ?? { at: modified, role: whole || !blob ? 'person' : 'other' };
    return saved;
  };
  if (text === null) return version;

  history.lines ??= linesIn(gitDir, history.roleOf);
  const { files, writers } = history.lines;
  const file = files.get(name);
  let atHead: Set<string> | null | undefined;
  const isUncommitted = (key: string): boolean => {
    if (!blob) return true;
    if (atHead === undefined) {
      const { ok, output } = git(gitDir, ['cat-file', 'blob', blob]);
      atHead = ok ? keysOf(output) : null;
    }
    return atHead?.has(key) === false;
  };
  const dateOf = (line: string): number => {
    const { copies = 0, at } = file?.lines.get(lineKey(line)) ?? {};
    return copies > 0 && at !== undefined ? at : version().at;
  };
  const roleOf = (line: string): Role => {
    const key = lineKey(line);
    const role = file?.lines.get(key)?.role;
    if (role && role !== 'person') return role;
    // A committed line has no known writer if a merge brought it in, or it is older than the part that was read.
    return (role && file?.whole) || isUncommitted(key) ? writers.of(line) : 'other';
  };
  const written = keysOf(text);
  const wholeFile = (): Role[] => text.split('\n').filter(isSubstantial).map(roleOf);
  let fileRoles: Role[] | undefined;
  return (block) => {
    // A line that lost a secret or a link on its way here is not in the file, and the others speak for its block.
    const lines = block.split('\n').filter((line) => written.has(lineKey(line)));
    const deciding = lines.some(isSubstantial) ? lines.filter(isSubstantial) : lines;
    if (lines.length === 0) fileRoles ??= [...new Set(wholeFile())];
    const roles = [...(lines.length > 0 ? deciding.map(roleOf) : (fileRoles ?? [])), writers.of(block)];
    return {
      at: lines.length === 0 ? version().at : lines.reduce((latest, line) => Math.max(latest, dateOf(line)), 0),
      role: (['other', 'assistant'] as const).find((role) => roles.includes(role)) ?? 'person',
    };
  };
}
