import { isAbsolute } from 'node:path';
import type { Role } from '../contract/labels.ts';
import { readDate } from './dates.ts';
import { type Message, Unreadable, withinLimit } from './message.ts';

const LONGEST_NAME = 1000;

const ROLE_NAMES = new Map<string, Role>([
  ['person', 'person'],
  ['user', 'person'],
  ['other', 'other'],
  ['assistant', 'assistant'],
]);

/** A record of Dory's own JSON Lines format. Keys and roles may be in any case, and an empty field is absent. */
export function interchangeMessage(record: Record<string, unknown>): Message {
  const fields = new Map(Object.entries(record).map(([key, value]) => [key.trim().toLowerCase(), value]));
  const name = (key: string): string | null => {
    const value = fields.get(key) ?? '';
    if ((typeof value === 'string' && value.length <= LONGEST_NAME) || typeof value === 'number') {
      return String(value).trim() || null;
    }
    throw new Unreadable('bad_field', `"${key}" must be a number or a string of up to ${LONGEST_NAME} characters.`);
  };

  const text = fields.get('text');
  if (typeof text !== 'string' || text.trim() === '') {
    throw new Unreadable('no_text', 'It has no "text". That field must be a string with the words in it.');
  }
  const role = ROLE_NAMES.get(name('role')?.toLowerCase() ?? 'person');
  if (!role) throw new Unreadable('bad_role', '"role" must be person, other or assistant.');
  const place = name('project');
  if (place && !isAbsolute(place))
    throw new Unreadable('bad_field', '"project" must be the absolute path of a folder.');
  const at = name('at');

  return {
    text: withinLimit(text),
    role,
    speaker: name('speaker'),
    at: at === null ? null : readDate(at),
    conversation: name('conversation'),
    ref: name('id'),
    title: name('title'),
    place,
  };
}
