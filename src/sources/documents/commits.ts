import { dirname, relative } from 'node:path';
import { git } from '../../platform/git.ts';
import { LONGEST_MESSAGE, type Message, Unreadable } from '../message.ts';
import { isAssistants } from './identity.ts';

const MOST_COMMITS = 20_000;
const TRAILER = /^([\w-]{1,40}-(by|id|to|on)|cc|made-with): .*$|^🤖 Generated with .*$/gim;

/** The newest commits on local branches whose author has the person's `user.email`, oldest first and without merges. */
export function commitMessages(root: string, gitDir: string): Message[] {
  const addresses = git(gitDir, ['config', '--get-all', 'user.email']).output.toLowerCase().match(/\S+/g);
  if (!addresses && !git(gitDir, ['--version']).ok)
    throw new Unreadable('no_git', 'Reading commit messages needs git.');
  if (!addresses) throw new Unreadable('no_author', 'git has no user.email here, so no commit is known to be yours.');
  const { ok, output } = git(gitDir, [
    ...['rev-list', '--branches', '--no-merges', '--reverse', `--max-count=${MOST_COMMITS}`, '--encoding=UTF-8'],
    ...['--fixed-strings', '--regexp-ignore-case', ...addresses.map((address) => `--author=<${address}>`)],
    ...['--format=%x00%H%x00%at%x00%B%x00', '--'],
  ]);
  if (!ok) throw new Unreadable('damaged', 'git cannot list its commits.');

  const name = relative(root, gitDir).normalize();
  return [...output.matchAll(/\0([0-9a-f]{40,64})\0(\d+)\0([^\0]*)\0/g)].map(([, id = '', seconds, body = '']) => ({
    text: body.slice(0, LONGEST_MESSAGE).replace(TRAILER, ''),
    role: isAssistants('', body) ? 'assistant' : 'person',
    form: 'document',
    speaker: null,
    at: Number(seconds) * 1000,
    conversation: name,
    ref: id.slice(0, 12),
    title: null,
    place: dirname(gitDir),
    // A rebase gives the same commit another id.
    identity: `${name} ${seconds}`,
  }));
}
