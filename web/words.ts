// The page's names for things. The daemon words its messages for a command line.
import type { Withholding } from '../src/contract/answers/fields.ts';
import { ASSISTANT_TRAITS, CATALOGUE, CLI, isKnownAssistant, LANE, PERSON } from '../src/contract/assistants.ts';
import { REASON_TEXTS } from '../src/contract/gate-words.ts';
import { counted, plainText } from '../src/contract/plain-text.ts';
import type { Answer } from '../src/contract/verb-table.ts';

export type Option = readonly [value: string, text: string];
export type Source = Answer<'source status'>['sources'][number];
export type Project = Answer<'project list'>['projects'][number];

const NAMES: Record<string, string> = { [CLI]: 'Command line', [PERSON]: 'You', [LANE]: 'Model lane' };
const TOLD: Record<string, string> = { remembered: 'What you told Dory', notes: "Assistants' notes" };
const MOST_NAMED = 3;
/** Somebody's words, and commands to be typed, stay as they are. */
const VERBATIM = /("(?:[^"\\]|\\.)*"|`[^`]*`)/;
const KNOWN_NAMES = new RegExp(`(?<!\\S)(?:${[CLI, ...CATALOGUE].join('|')})(?=[,.:]?(?:\\s|$))`, 'g');
const PAGE_WORDS: readonly [RegExp, string][] = [
  [/\batom atm_\w+/g, 'this line'],
  [/\bAtom atm_\w+/g, 'This line'],
  [/: atm_\w+(?:, atm_\w+)*/g, ''],
  [/^atm_\w+ says/g, 'It says'],
  [/\b([Aa])n (?=atom\b|intent\b)/g, '$1 '],
  // An assistant may be called atom too, so the word counts only after a number or an article.
  [/(?<=\d |\b(?:a|the|that|this|no|new|any|each) )atom(?=s?\b)/gi, 'line'],
  [/(?<=\d |\b(?:a|the|that|this|no|new|any|each) )intent(?=s?\b)/gi, 'request'],
  [/^No line has that id\..*/g, 'That line is no longer in memory. Clear any selection, and choose again.'],
  [/^(?:--[a-z-]+|<[a-z-]+>) is missing/g, 'A field is empty'],
  [/^(?:--[a-z-]+|<[a-z-]+>) takes/g, 'That field takes'],
  [/^Give (?:exactly one of )?--.*/g, 'A field is empty.'],
];

export function inPageWords(message: string): string {
  const reworded = (part: string): string =>
    PAGE_WORDS.reduce((text, [from, to]) => text.replace(from, to), part).replace(KNOWN_NAMES, (name) =>
      name === CLI ? 'the command line' : assistantTitle(name),
    );
  return plainText(message)
    .split(VERBATIM)
    .map((part, at) => (at % 2 ? part : reworded(part)))
    .join('');
}

export function assistantTitle(assistant: string): string {
  if (isKnownAssistant(assistant)) return ASSISTANT_TRAITS[assistant].title;
  return Object.hasOwn(NAMES, assistant) ? (NAMES[assistant] as string) : assistant;
}

export function capitalised(words: string): string {
  return words.charAt(0).toUpperCase() + words.slice(1).replaceAll('_', ' ');
}

export function titled(word: string): Option {
  return [word, capitalised(word)];
}

export function dayOf(moment: string): string {
  return new Date(moment).toLocaleDateString(undefined, { dateStyle: 'medium' });
}

export function timeOf(moment: string): string {
  return new Date(moment).toLocaleTimeString(undefined, { timeStyle: 'short' });
}

export function sourceTitle(kind: string): string {
  return TOLD[kind] ?? capitalised(assistantTitle(kind));
}

/** With `atoms` it is about so many lines. An empty `from` leaves the assistant to the context. */
export function withholdingText({ reason, from, atoms }: Withholding & { atoms?: number }): string {
  const named = from?.slice(0, MOST_NAMED).map(assistantTitle).join(', ') ?? 'all';
  const more = (from?.length ?? 0) - MOST_NAMED;
  const whom = named && ` from ${named}${more > 0 ? ` and ${more} more` : ''}`;
  return `${atoms === undefined ? 'Held' : `${counted(atoms, 'line')} held`} back${whom}: ${REASON_TEXTS[reason]}`;
}

/** Each gets the first of its names that no other has in the same place, or else its last. */
function toldApart(all: readonly (readonly [value: string, names: string[]])[]): Option[] {
  return all.map(([value, names]) => {
    const isOwn = (name: string, at: number): boolean => all.filter(([, others]) => others[at] === name).length === 1;
    return [value, plainText(names.find(isOwn) ?? (names.at(-1) as string))];
  });
}

export function projectOptions(projects: readonly Project[]): Option[] {
  const options = toldApart(
    projects.map(({ project_id: id, path }) => {
      const folders = (path ?? id).split('/');
      return [id, [...[1, 2, 3].map((count) => folders.slice(-count).join('/')), path ?? id, `${path} (${id})`]];
    }),
  );
  return options.sort(([, first], [, second]) => first.localeCompare(second));
}

export function sourceOptions(sources: readonly Source[]): Option[] {
  return toldApart(
    sources.map(({ source_id: id, kind, path, added_at }) => {
      const named = (count: number): string =>
        [sourceTitle(kind), path?.split('/').slice(-count).join('/')].filter(Boolean).join(': ');
      const dated = `${named(1)}, added ${dayOf(added_at)} ${timeOf(added_at)}`;
      return [id, [named(1), named(2), dated, `${dated} (${id})`]];
    }),
  );
}
