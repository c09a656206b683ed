import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Kind } from '../contract/labels.ts';
import { isWithin } from '../platform/paths.ts';
import type { Message } from './message.ts';

/** The speaker of what an agent keeps in a workspace. Its files do not say which agent that was. */
export const WORKSPACE_AGENT = 'workspace';

/** The titles by which the active task and the holds are known again among a workspace's atoms. */
export const WORKSPACE_TITLES = { active: 'Active task', hold: 'On hold' } as const;

const ITEM = /^(?:[-*+•]|\d{1,3}[.)])[ \t]+(?:\[[ xX]\][ \t]*)?/;
const STAMP =
  /^(?:\*\*)?\[?(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[ T](\d\d?):(\d\d))?(?:[^\]\n]{0,80}\]|(?:\*\*)?[ \t]*[:—–-]?)(?:\*\*)?[ \t]*/;
/** What a template leaves in a file that has nothing in it yet, and the line that says when it was saved. */
const BLANK =
  /^[\s*_"“([]*(?:$|(?:none|nothing|empty|n\/a|tbd|idle|no (?:active |current )?(?:tasks?|holds?|items?|blockers?|decisions?|lessons?))(?: (?:yet|currently|now|right now|at the moment|on hold|blocked))?[\s*_"”)\].]*$|(?:last )?updated\b[*_]*:|YYYY|exact (?:quote|words)\W*$)/i;
const OVER = /^(?:[-*+][ \t]+)?(?:\[x\]|~~|✅)/i;
const NO_ENTRIES =
  /(?:^|> )\W*(?:format|template|examples?|how to\b.*|resolved|released|lifted|unblocked|archived?|completed|done|history|previous\b.*)\W*$/i;
const SAID =
  /^(?:[-*>][ \t]+)?[*_]*(?:user said|user request|user['’]?s (?:exact )?words|exact words|(?:current |active )?task|instruction|request)[*_]*:[*_]*/i;
const LABEL =
  /^(?:[-*][ \t]+)?(?:\*\*[^*]{1,40}\*\*|(?:interpretation|status|sub-?tasks|steps|notes?|started|next)):?/i;
const FINISHED = /^(?:[-*][ \t]+)?[*_]*status[*_]*:[*_]*[ \t✅]*(?:done|completed?|finished|idle)\b/im;

function isGuidance({ text, title }: Message): boolean {
  return /^(?:```|~~~|#)/.test(text) || NO_ENTRIES.test(title ?? '');
}

/** Takes the time stamp off an entry and dates the entry by it. Like any date without a zone, it is local time. */
function stamped(block: Message, entry: string): Message {
  const [stamp = '', year, month, day, hour = 0, minute = 0] = STAMP.exec(entry) ?? [];
  const at = new Date(Number(year), Number(month) - 1, Number(day), Number(hour), Number(minute));
  const real = at.getMonth() === Number(month) - 1;
  return real ? { ...block, text: entry.slice(stamp.length), at: at.getTime() } : { ...block, text: entry };
}

/** A block's entries: each item, stamped line or table row, with the lines that continue it. */
function entriesIn(text: string): string[] {
  const lines = text.trim().split('\n');
  if (/^\|?[ :|]*-{3}[ :|-]*$/.test(lines[1] ?? ''))
    return lines.slice(2).map((row) =>
      row
        .split('|')
        .map((cell) => cell.trim())
        .filter(Boolean)
        .join(' — '),
    );
  const entries: string[] = [];
  for (const line of lines) {
    if (entries.length === 0 || ITEM.test(line) || STAMP.test(line)) entries.push(line);
    else entries.push(`${entries.pop()}\n${line}`);
  }
  return entries;
}

/** Makes a message of each entry, leaving out the template's own text and what is ticked or struck out. */
function listedEntries(blocks: Message[], as: { kind: Kind; title?: string }): Message[] {
  return blocks
    .filter((block) => !isGuidance(block) && !block.text.startsWith('>'))
    .flatMap((block) =>
      entriesIn(block.text)
        .filter((entry) => as.kind !== 'task' || !OVER.test(entry))
        .map((entry) => stamped(block, entry.replace(ITEM, '').trim())),
    )
    .filter(({ text }) => !BLANK.test(text.slice(0, 200)))
    .map((entry) => ({ ...entry, ...as }));
}

function unquoted(text: string): string {
  return text
    .replace(/^[ \t]*>[ \t]?/gm, '')
    .trim()
    .replace(/^["“]([^"”]*)["”]$/, '$1');
}

/** The task is what follows a label such as "User said:", or else the first thing written. The rest are notes on it. */
function activeEntries(all: Message[]): Message[] {
  const blocks = all.filter((block) => !isGuidance(block));
  const lines = blocks.flatMap(({ text }) => [...text.trim().split('\n'), '']);
  const labelled = lines.findIndex((line) => SAID.test(line));
  const said = labelled < 0 ? [] : [(lines[labelled] as string).replace(SAID, ''), ...lines.slice(labelled + 1)];
  const from = said.findIndex((line) => line.trim() !== '');
  const to = said.findIndex((line, at) => at >= from && (line.trim() === '' || LABEL.test(line)));
  const first = blocks.find(({ text }) => !/^>[ \t]*[^"“\s]/.test(text));
  const text = unquoted(labelled < 0 ? (first?.text ?? '') : said.slice(from, to).join('\n'));
  const [block] = blocks;
  if (!block || BLANK.test(text.slice(0, 200)) || /^\[[^\]]*\]$/.test(text)) return [];
  if (blocks.some((each) => FINISHED.test(each.text))) return blocks.map((each) => ({ ...each, title: null }));
  const notes = blocks.filter(
    (each) => each !== (labelled < 0 ? first : undefined) && !/^>|^[*_]*updated/i.test(each.text),
  );
  const rest = notes.map((note) => ({
    ...note,
    title: null,
    text: note.text
      .split('\n')
      .filter((line) => !SAID.test(line))
      .join('\n'),
  }));
  const task = { ...block, text, kind: 'task' as const, title: WORKSPACE_TITLES.active };
  return [task, ...rest];
}

/** Any of these marks a folder as a workspace. AGENTS.md and MEMORY.md do not: many a repository has one. */
const MARKERS = ['SOUL.md', 'state/ACTIVE.md', 'state/HOLD.md', 'state/DECISIONS.md', 'state/active.md'];

type Reading = (blocks: Message[]) => Message[];

/** The files that a workspace's agent writes, by their paths within it. The others are the person's documents. */
const AGENTS_FILES: readonly (readonly [RegExp, Reading])[] = [
  [/\/state\/active\.md$/i, activeEntries],
  [/\/state\/holds?\.md$/i, (blocks) => listedEntries(blocks, { kind: 'task', title: WORKSPACE_TITLES.hold })],
  [/\/state\/decisions\.md$/i, (blocks) => listedEntries(blocks, { kind: 'decision' })],
  [/\/lessons\.md$/i, (blocks) => listedEntries(blocks, { kind: 'lesson' })],
  [/\/(?:(?:memory|user|soul)\.md|state\/[^/]+|memory\/(?:[^/]+\/){0,3}[^/]+)$/i, (blocks) => blocks],
];

function isWorkspace(folder: string): boolean {
  return MARKERS.some((marker) => existsSync(join(folder, marker)));
}

function asPlainText(block: Message): Message {
  return { ...block, text: stripVTControlCharacters(block.text).replaceAll('\u00a0', ' ') };
}

/**
 * A document's blocks, read as a workspace's if it lies in one. What its agent wrote stays an assistant's words, even
 * where it says that it quotes the person. Only a workspace that the person connected sets tasks, holds and decisions,
 * and never with blocks that someone else wrote.
 */
export function inWorkspace(root: string, path: string, blocks: Message[]): Message[] {
  for (const [pattern, read] of AGENTS_FILES) {
    const found = pattern.exec(path);
    const folder = path.slice(0, found?.index);
    if (!found || !isWorkspace(folder)) continue;
    const others = blocks.filter(({ role }) => role === 'other');
    const own = blocks
      .filter(({ role }) => role !== 'other')
      .map((block): Message => ({ ...block, role: 'assistant' }));
    if (!isWithin(root, folder)) return [...own, ...others];
    return [...read(own.map(asPlainText)).map((entry) => ({ ...entry, speaker: WORKSPACE_AGENT })), ...others];
  }
  return blocks;
}
