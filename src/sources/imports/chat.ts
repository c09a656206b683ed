import { isRecord } from '../../contract/records.ts';
import { readDate } from '../dates.ts';
import { type Message, Unreadable, withinLimit } from '../message.ts';

const LONGEST_NAME = 1000;

export type Fields = Record<string, unknown>;

/** A message of an exported conversation, on whichever branch. */
export interface ExportedTurn {
  id: string;
  parent: unknown;
  role: 'person' | 'assistant' | null;
  text: string;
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

/** Once Dory has spoken in a conversation, the replies may restate it, and only the person's words are kept. */
export function* chatMessages({ assistant, turns, ...chat }: Chat): Generator<Message | Unreadable> {
  const [conversation, title] = [boundedName(chat.id), boundedName(chat.title)];
  let afterDory = false;
  for (const { id, role, text, time, heardDory } of turns) {
    afterDory ||= heardDory;
    if (role === null || text.trim() === '' || (afterDory && role === 'assistant')) continue;
    try {
      const when = time || chat.time;
      yield {
        text: withinLimit(text),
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
