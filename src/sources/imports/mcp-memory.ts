import { type Message, Unreadable, withinLimit } from '../message.ts';
import { boundedName, type Fields, listOf } from './chat.ts';

/** The server's own examples spell names like John_Smith. */
function spaced(value: unknown): string | undefined {
  return boundedName(value)?.replaceAll('_', ' ');
}

function note(entity: string, text: string): Message {
  const origin = { speaker: null, at: null, conversation: entity, ref: null, title: null, place: null };
  return { text: withinLimit(text), role: 'assistant', ...origin };
}

/** A line of the reference MCP memory server's graph. An assistant wrote it, so it is not the person's words. */
export function mcpMemoryMessages(record: Fields): Message[] {
  const [name, from, relation, to] = [record.name, record.from, record.relationType, record.to].map(spaced);
  if (record.type === 'relation' && from && relation && to) return [note(from, `${from} ${relation} ${to}`)];
  if (record.type !== 'entity' || !name)
    throw new Unreadable('bad_field', 'It is neither an entity with a name nor a relation between two.');
  const observations = listOf(record.observations).filter((each) => typeof each === 'string' && each.trim() !== '');
  const known = observations.length > 0 ? observations : [spaced(record.entityType) ?? []].flat();
  return known.map((observation) => note(name, `${name}: ${observation}`));
}
