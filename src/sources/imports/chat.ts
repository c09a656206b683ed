import { isRecord } from '../../contract/records.ts';
import { readDate } from '../dates.ts';
import { LONGEST_MESSAGE, type Message, type Part, Unreadable, withinLimit } from '../message.ts';

const LONGEST_NAME = 1000;

export type Fields = Record<string, unknown>;

/** A message of an exported conversation, on whichever branch. */
export interface ExportedTurn {
  id: string;
  parent: unknown;
  role: 'person' | 'assistant' | null;
  text: string;
  /** What the client marks as pasted beside the text. */
  pastes?: string[];
  /** It has a sender or content of a kind that is not known. */
  hasUnknown: boolean;
  time: unknown;
  /** Whether Dory's output entered the conversation at this turn. */
  heardDory: boolean;
}

export interface Chat {
  assistant: string;
  id: unknown;
  title: unknown;
  time: unknown;
  turns: ExportedTurn[];
}

export function fieldsOf(value: unknown): Fields {
  return isRecord(value) ? value : {};
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function boundedName(value: unknown): string | null {
  return (typeof value === 'string' || typeof value === 'number') && String(value).trim() !== ''
    ? String(value).trim().slice(0, LONGEST_NAME)
    : null;
}

/**
 * Edits and retries make a conversation a tree. This is the branch that ends at `leaf`, or else at the newest turn
 * without a reply.
 */
export function branchOf(turns: ExportedTurn[], leaf: unknown): ExportedTurn[] {
  const byId = new Map<unknown, ExportedTurn>(turns.map((turn) => [turn.id, turn]));
  const branch = new Set<ExportedTurn>();
  for (let turn = byId.get(leaf) ?? newestLeaf(turns); turn && !branch.has(turn); turn = byId.get(turn.parent))
    branch.add(turn);
  return [...branch].reverse();
}

function newestLeaf(turns: ExportedTurn[]): ExportedTurn | undefined {
  const parents = new Set(turns.map(({ parent }) => parent));
  const order = ({ time }: ExportedTurn): number => (typeof time === 'string' ? Date.parse(time) : Number(time)) || 0;
  return turns
    .filter(({ id }) => !parents.has(id))
    .sort((first, second) => order(first) - order(second))
    .at(-1);
}

/** Marks a paste that the typed words repeat, and tells whether they do. */
function markCopy(parts: Part[], paste: string): boolean {
  const copies = [paste.trim(), paste.trim().replaceAll('\r\n', '\n')];
  for (const [at, { text, role }] of parts.entries()) {
    for (const copy of role === 'person' ? copies : []) {
      const start = text.indexOf(copy);
      if (start < 0) continue;
      const pieces: Part[] = [
        { text: text.slice(0, start), role },
        { text: copy, role: 'other' },
        { text: text.slice(start + copy.length), role },
      ];
      parts.splice(at, 1, ...pieces.filter((piece) => piece.text !== ''));
      return true;
    }
  }
  return false;
}

/** The other pastes follow the typed words. Those that would take the message past its limit are left out. */
function partsOf(text: string, pastes: string[]): Part[] {
  const parts: Part[] = text === '' ? [] : [{ text, role: 'person' }];
  let length = text.length;
  for (const paste of pastes) {
    if (markCopy(parts, paste) || length + paste.length + 2 > LONGEST_MESSAGE) continue;
    parts.push({ text: length === 0 ? paste : `\n\n${paste}`, role: 'other' });
    length += paste.length + 2;
  }
  return parts;
}

/** Once Dory has spoken in a conversation, the replies may restate it, and only the person's words are kept. */
export function* chatMessages({ assistant, turns, ...chat }: Chat): Generator<Message | Unreadable> {
  const [conversation, title] = [boundedName(chat.id), boundedName(chat.title)];
  let afterDory = false;
  for (const { id, role, text: typed, pastes = [], hasUnknown, time, heardDory } of turns) {
    afterDory ||= heardDory;
    if (hasUnknown && typed.trim() === '')
      yield new Unreadable('unknown_content', 'A message in it is of a kind that this version of Dory cannot read.');
    const parts = partsOf(typed, pastes);
    const pasted = parts.filter((part) => part.role === 'other').length;
    if (pasted < pastes.length)
      yield new Unreadable('too_long', 'A paste in it is longer than a message may be, and is left out.');
    const text = parts.map((part) => part.text).join('');
    if (role === null || text.trim() === '' || (afterDory && role === 'assistant')) continue;
    try {
      const when = time || chat.time;
      yield {
        text: withinLimit(text),
        ...(pasted > 0 && { parts }),
        role,
        speaker: role === 'assistant' ? assistant : null,
        at: when ? readDate(when) : null,
        conversation,
        ref: id,
        title,
        place: null,
        identity: `${conversation} ${id}`,
      };
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      yield error;
    }
  }
}
