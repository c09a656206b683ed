import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isRecord } from '../../contract/records.ts';
import { readJsonLines } from '../json-lines.ts';
import { LONGEST_MESSAGE, type Part } from '../message.ts';
import { partsOfPrompt, tidied } from './prompts.ts';
import { nameOf, timeOf } from './session.ts';

type Entry = Record<string, unknown>;

const PASTE = /\[(?:Pasted text|\.{3}Truncated text) #(\d{1,9})[^\]\n]{0,40}\]/;
/** The history and the transcript each take the time for themselves. */
const SAME_MOMENT_MS = 5000;

/** The entries with a paste in the history that was read last, by conversation. Old entries name none. */
let known = { path: '', stamp: '', bookmark: null as unknown, entries: new Map<string | null, Entry[]>() };

function pasteOf(root: string, { pastedContents }: Entry, id: string): string {
  const paste = isRecord(pastedContents) && pastedContents[id];
  if (!isRecord(paste)) return '';
  if (typeof paste.content === 'string') return paste.content;
  const name = nameOf(paste.contentHash) ?? '';
  try {
    const path = join(root, 'paste-cache', `${name}.txt`);
    const stats = /^\w+$/.test(name) ? statSync(path) : null;
    return stats?.isFile() && stats.size < LONGEST_MESSAGE / 2 ? readFileSync(path, 'utf8') : '';
  } catch {
    return '';
  }
}

/** The parts of an entry of `history.jsonl`, with each paste that is still there in the place of its mark. */
export function partsOfEntry(root: string, entry: Entry, display: string): Part[] {
  const mark = (id: string): string => {
    const paste = pasteOf(root, entry, id);
    return paste && `<pasted_content id="history">${paste}</pasted_content id="history">`;
  };
  const pieces = display.split(PASTE, 201).map((piece, at) => (at % 2 === 0 ? piece : mark(piece)));
  return partsOfPrompt('claude-code', pieces.join(''));
}

function entriesIn(root: string): Map<string | null, Entry[]> {
  const path = join(root, 'history.jsonl');
  try {
    const { size, mtimeMs } = statSync(path);
    const stamp = `${size} ${mtimeMs}`;
    if (known.path !== path) known = { path, stamp: '', bookmark: null, entries: new Map() };
    if (known.stamp === stamp) return known.entries;
    const found: Entry[] = [];
    const steps = readJsonLines(path, known.bookmark, {
      growing: true,
      passesOver: (line) => !line.includes(' text #'),
      message(entry) {
        if (typeof entry.display === 'string' && PASTE.test(entry.display)) found.push(entry);
        return null;
      },
    });
    const { bookmark, resumed } = Array.from(steps).at(-1) ?? {};
    const entries = resumed ? known.entries : new Map<string | null, Entry[]>();
    for (const entry of found) {
      const conversation = nameOf(entry.sessionId);
      (entries.get(conversation) ?? entries.set(conversation, []).get(conversation))?.push(entry);
    }
    known = { path, stamp, bookmark, entries };
    return entries;
  } catch {
    return new Map();
  }
}

/** Finds an entry's typed stretches in a prompt, in order and at both of its ends. What lies between was pasted. */
function aligned(text: string, typed: string[]): Part[] | null {
  const parts: Part[] = [];
  let from = 0;
  for (const [index, stretch] of typed.entries()) {
    const at = index === typed.length - 1 ? text.length - stretch.length : text.indexOf(stretch, from);
    if (at < from || (index === 0 && at > 0) || !text.startsWith(stretch, at)) return null;
    parts.push({ text: text.slice(from, at), role: 'other' }, { text: stretch, role: 'person' });
    from = at + stretch.length;
  }
  return tidied(parts);
}

/** The parts of a transcript's prompt. Where it has no marks of its own, the history tells what was pasted. */
export function partsWithPastes(root: string, conversation: unknown, text: string, at: unknown): Part[] {
  const parts = partsOfPrompt('claude-code', text);
  if (parts.some(({ role }) => role !== 'person') || (parts.length === 0 && !PASTE.test(text))) return parts;
  const entries = entriesIn(root);
  const gap = ({ timestamp }: Entry): number => Math.abs((timeOf(timestamp) ?? 0) - (timeOf(at) ?? Infinity));
  const near = (entry: Entry): boolean => gap(entry) < SAME_MOMENT_MS;
  const own = entries.get(nameOf(conversation) ?? '') ?? [];
  const prompt = parts[0]?.text ?? '';
  for (const entry of [...own, ...(entries.get(null) ?? []).filter(near)].sort((a, b) => gap(a) - gap(b))) {
    const display = entry.display as string;
    if (display.trim() === text.trim()) return partsOfEntry(root, entry, display);
    const pieces = display.split(PASTE, 201);
    const typed = pieces.filter((_, index) => index % 2 === 0);
    const found = aligned(
      prompt,
      typed.map((stretch) => partsOfPrompt('claude-code', stretch)[0]?.text ?? ''),
    );
    if (!found) continue;
    // Another prompt may begin and end alike, so the paste itself must be there or, once it is gone, the time agree.
    const paste = pasteOf(root, entry, pieces[1] as string).replace(/\s/g, '');
    if (paste === '' ? near(entry) : prompt.replace(/\s/g, '').includes(paste)) return found;
  }
  return parts;
}
