import { CAPSULE_TAG } from '../../contract/capsule-text.ts';
import { type Message, Unreadable } from '../message.ts';
import { boundedName, branchOf, chatMessages, type ExportedTurn, type Fields, fieldsOf, listOf } from './chat.ts';

const ROLES = new Map<unknown, ExportedTurn['role']>([
  ['human', 'person'],
  ['assistant', 'assistant'],
]);

/** The top-level text also holds what was injected and thought, so it counts only where there are no blocks. */
function turnOf(message: Fields, position: number): ExportedTurn {
  const blocks = listOf(message.content).map(fieldsOf);
  const texts =
    blocks.length > 0 ? blocks.filter(({ type }) => boundedName(type)?.toLowerCase() === 'text') : [message];
  const text = texts.flatMap(({ text }) => (typeof text === 'string' && text !== '' ? text : [])).join('\n\n');
  const role = ROLES.get(boundedName(message.sender)?.toLowerCase()) ?? null;
  const askedDory = blocks.some(({ type, name }) => type === 'tool_use' && /dory_(recall|open)$/.test(String(name)));
  return {
    id: boundedName(message.uuid) ?? String(position),
    parent: message.parent_message_uuid,
    role,
    text,
    time: message.created_at,
    heardDory: askedDory || (role === 'person' && text.includes(CAPSULE_TAG)),
  };
}

export function claudeAiMessages(conversation: Fields): Iterable<Message | Unreadable> {
  const { chat_messages: messages } = conversation;
  if (!Array.isArray(messages)) throw new Unreadable('not_a_conversation', 'It has no list of "chat_messages".');
  const turns = messages.map((message, position) => turnOf(fieldsOf(message), position));
  // A conversation begun before exports named parents has none on its older turns.
  const linked = turns.map((turn, at) => ({ ...turn, parent: turn.parent ?? turns[at - 1]?.id }));
  return chatMessages({
    assistant: 'claude',
    id: conversation.uuid,
    title: conversation.name,
    time: conversation.created_at,
    turns: branchOf(linked, conversation.current_leaf_message_uuid),
  });
}
