import { digest } from '../../text/statement.ts';
import { type Extent, recordsAt } from '../json-lines.ts';
import { partsOfPrompt } from './prompts.ts';
import { isCommand, nameOf, textsIn } from './session.ts';

/** A prompt in Claude Code's queue. The bookmark must hold no words, so it is known by its line and a digest. */
interface Queued {
  line: Extent;
  key: string;
  typed: boolean;
  /** Its version of the client writes a record of the prompt next. */
  announced?: boolean;
}

/** What was typed while the assistant was at work. Some versions write no other record of it. */
export interface Queue {
  waiting: Queued[];
  /** Handed to the assistant in mid-turn, and not yet met in a record of their own. */
  handed: Queued[];
  /** The keys of those that were given at the end of a reading, when such a record could still come. */
  given: string[];
  /** The next prompt comes out of the queue. */
  dequeued?: boolean;
}

const MOST_QUEUED = 100;

function keyOf(content: unknown): string {
  return digest(textsIn(content).join('').trim());
}

function take(from: Queued[], ...tests: ((queued: Queued) => boolean)[]): Queued[] {
  const at = tests.map((test) => from.findIndex(test)).find((index) => index >= 0);
  return at === undefined ? [] : from.splice(at, 1);
}

/** `dequeue` begins a turn with a prompt, `remove` hands one over in mid-turn, and `popAll` takes them back to edit. */
export function operate(queue: Queue, { operation, content, reason }: Record<string, unknown>, line: Extent): void {
  const key = keyOf(content);
  const text = textsIn(content).join('').trim();
  const same = (queued: Queued): boolean => queued.key === key;
  if (operation === 'enqueue') {
    const typed = partsOfPrompt('claude-code', text).length > 0 && !isCommand(text);
    queue.waiting = [...queue.waiting, { line, key, typed }].slice(-MOST_QUEUED);
  } else if (operation === 'remove') {
    // Older versions do not say which one. A command waits for the turn's end, and notifications come last.
    const taken = take(queue.waiting, text === '' ? ({ typed }) => typed : same);
    const delivered = /absorb|deliver/.test(nameOf(reason) ?? 'delivered');
    for (const queued of taken)
      if (queued.typed && delivered) queue.handed.push({ ...queued, announced: reason !== undefined });
  } else if (operation === 'dequeue') queue.dequeued = true;
  else if (operation === 'popAll') queue.waiting = [];
  else take(queue.waiting, same);
}

/** Notes that a prompt has a record of its own. False if it was given from the queue already. */
export function settle(queue: Queue, content: unknown, beginsTurn: boolean): boolean {
  const key = keyOf(content);
  const same = (queued: Queued): boolean => queued.key === key;
  if (queue.given.includes(key)) return false;
  if (take(queue.handed, same).length > 0 || take(queue.waiting, same).length > 0 || !beginsTurn) return true;
  // A prompt changes on its way where it holds a paste. One that never waited shows that the rest were abandoned.
  if (queue.dequeued) take(queue.waiting, ({ typed }) => typed);
  else queue.waiting = [];
  return true;
}

/** Takes out the prompts that were handed over, and gives the records that queued them. */
export function takeHanded(queue: Queue, path: string, atEnd: boolean): Record<string, unknown>[] {
  const due = queue.handed.filter(({ announced }) => !(atEnd && announced));
  queue.handed = queue.handed.filter((queued) => !due.includes(queued));
  queue.given = atEnd ? [...queue.given, ...due.map(({ key }) => key)].slice(-MOST_QUEUED) : [];
  queue.dequeued &&= atEnd;
  return due.flatMap(({ line, key }) =>
    recordsAt(path, line)
      .filter(({ operation, content }) => operation === 'enqueue' && keyOf(content) === key)
      .slice(0, 1),
  );
}
