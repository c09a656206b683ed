import { CAPSULE_TAG } from '../../contract/capsule-text.ts';
import { type Message, Unreadable } from '../message.ts';
import { boundedName, branchOf, chatMessages, type ExportedTurn, type Fields, fieldsOf, listOf } from './chat.ts';

const ROLES = new Map<unknown, ExportedTurn['role']>([
  ['human', 'person'],
  ['assistant', 'assistant'],
]);

/** The blocks that hold what was typed, dictated or answered. */
const WORDS = ['text', 'voice_note'];
const LEFT_OUT = [
  'thinking',
  'redacted_thinking',
  'tool_use',
  'tool_result',
  'injected_prompt_block',
  'token_budget',
  'flag',
  'image',
  'document',
];
/** A long paste becomes an attachment that has no name, or one that the client made up. */
const PASTE_NAME = /^(paste(d[ _-]?(text|content))?([ _-]?\(?\d+\)?)?(\.txt)?)?$/i;

function typeOf({ type }: Fields): string {
  return boundedName(type)?.toLowerCase() ?? '';
}

function pastesOf({ attachments }: Fields): string[] {
  return listOf(attachments)
    .map(fieldsOf)
    .flatMap(({ file_name: name, extracted_content: text }) =>
      typeof name === 'string' && PASTE_NAME.test(name.trim()) && typeof text === 'string' && text.trim() !== ''
        ? text
        : [],
    );
}

/** The top-level text also holds what was injected and thought, so it counts only where there are no blocks. */
function turnOf(message: Fields, position: number): ExportedTurn {
  const blocks = listOf(message.content).map(fieldsOf);
  const texts = blocks.length > 0 ? blocks.filter((block) => WORDS.includes(typeOf(block))) : [message];
  const role = ROLES.get(boundedName(message.sender)?.toLowerCase()) ?? null;
  const text = texts.flatMap(({ text }) => (role && typeof text === 'string' && text !== '' ? text : [])).join('\n\n');
  const pastes = role === 'person' ? pastesOf(message) : [];
  const askedDory = blocks.some(({ type, name }) => type === 'tool_use' && /dory_(recall|open)$/.test(String(name)));
  return {
    id: boundedName(message.uuid) ?? String(position),
    parent: message.parent_message_uuid,
    role,
    text,
    pastes,
    hasUnknown:
      role === null ||
      texts.some((each) => typeof each.text !== 'string') ||
      blocks.some((block) => ![...WORDS, ...LEFT_OUT].includes(typeOf(block))),
    time: message.created_at,
    heardDory: askedDory || (role === 'person' && [text, ...pastes].some((each) => each.includes(CAPSULE_TAG))),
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
