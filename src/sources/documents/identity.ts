import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { git } from '../../platform/git.ts';

const NOREPLY = /^(?:\d+\+)?([^@]+)@users\.noreply\.github\.com$/;
const BY_ASSISTANT =
  /^(co-authored-by|made-with|assisted-by): ((cursor|claude code)\b|.{0,100}(\[bot\]|<(noreply@(anthropic|openai)\.com|cursoragent@|aider@|codex@|amp@|openhands@|\d+\+(copilot|gemini))))|^🤖 Generated with /im;
const BOT =
  /\[bot\]|\(aider\)|^(cursor agent|copilot|github actions?) <|[ _-]bot <|<(noreply@(anthropic|openai)\.com|cursoragent@|aider@|codex@|openhands@|bot@|actions?@github\.com|\d+\+(copilot|gemini))/i;

/** The person as git's config knows them, in lower case. */
export interface Identity {
  addresses: string[];
  names: string[];
  hasRemote: boolean;
}

/** Changes whenever the person's own git config does. */
export function configStamp(): string {
  const files = [
    join(homedir(), '.gitconfig'),
    join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git/config'),
  ];
  return files.map((file) => statSync(file, { throwIfNoEntry: false })?.ctimeMs).join();
}

export function identityIn(gitDir: string): Identity {
  const keys = '^((user|author)\\.(email|name)|github\\.user|remote\\..*\\.url)$';
  const lines = git(gitDir, ['config', '--get-regexp', keys]).output.normalize().toLowerCase().split('\n');
  const values = (key: RegExp): string[] =>
    lines.flatMap((line) => (key.test(line) && line.slice(line.indexOf(' ')).trim()) || []);
  return {
    addresses: values(/^\w+\.email /),
    names: values(/^\w+\.(name|user) /),
    hasRemote: values(/^remote\./).length > 0,
  };
}

let outside: { stamp: string; identity: Identity } | undefined;

/** The identity that holds outside any repository. */
export function globalIdentity(): Identity {
  const stamp = configStamp();
  if (outside?.stamp !== stamp) outside = { stamp, identity: identityIn('/dev/null') };
  return outside.identity;
}

/** Whether an assistant or a bot authored or co-authored a commit. `author` is `Name <address>`. */
export function isAssistants(author: string, body: string): boolean {
  return BOT.test(author) || BY_ASSISTANT.test(body);
}

/** Whether `Name <address>` is the person. Strangers share first names, so one alone counts only without a remote. */
export function isPersons({ addresses, names, hasRemote }: Identity, author: string): boolean {
  const [name = '', address = ''] = author.normalize().toLowerCase().slice(0, -1).split(' <');
  if (addresses.includes(address) || (names.includes(name) && (name.includes(' ') || !hasRemote))) return true;
  const login = NOREPLY.exec(address)?.[1];
  return login !== undefined && [...names, ...addresses.map((each) => NOREPLY.exec(each)?.[1])].includes(login);
}

function letters(name: string): string[] {
  return (
    name
      .normalize('NFD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  );
}

/** Whether an author's name, as a document spells it, is the person's: in any order, or as their first name or login. */
export function isPersonsName({ addresses, names }: Identity, author: string): boolean {
  if (
    addresses.some((address) =>
      author
        .toLowerCase()
        .match(/[^\s<>]+/g)
        ?.includes(address),
    )
  )
    return true;
  const stated = letters(author);
  const known = [...names, ...addresses.map((address) => address.split('@')[0] as string), basename(homedir()), 'me'];
  const spellings = known.map(letters).flatMap((words) => [words.join(''), words.toReversed().join(''), words[0]]);
  return spellings.includes(stated.join('')) || spellings.includes(`${stated[0]}${stated.at(-1)}`);
}

/** Whether a licence or a manifest holds the person's full name or address. */
export function mentionsPerson({ addresses, names }: Identity, text: string): boolean {
  const lower = text.normalize().toLowerCase();
  return [...addresses, ...names.filter((name) => name.includes(' '))].some((each) => lower.includes(each));
}
