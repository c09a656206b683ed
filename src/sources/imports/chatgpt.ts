import { CAPSULE_TAG } from '../../contract/capsule-text.ts';
import { isRecord } from '../../contract/records.ts';
import { type Message, Unreadable } from '../message.ts';
import { branchOf, chatMessages, type ExportedTurn, type Fields, fieldsOf, listOf } from './chat.ts';

/** A reply marks its citations and widgets with private-use characters; an entity's mark holds its name. */
const MARK =
  /\ue200(?:entity\ue202\["[^"]{0,100}", ?"([^"]{1,200})")?[^\ue200\ue201]{0,2000}\ue201|【[\d:]{1,9}†[^【】]{0,200}】/g;

function spoken(part: unknown): string {
  if (typeof part === 'string') return part;
  const { content_type, text } = fieldsOf(part);
  return content_type === 'audio_transcription' && typeof text === 'string' ? text : '';
}

function roleOf({ author, content, metadata, recipient, channel }: Fields): ExportedTurn['role'] {
  const { is_visually_hidden_from_conversation: hidden, is_user_system_message: instructions } = fieldsOf(metadata);
  const type = fieldsOf(content).content_type ?? 'text';
  if (hidden || instructions || (type !== 'text' && type !== 'multimodal_text')) return null;
  const { role } = fieldsOf(author);
  if (role === 'user') return 'person';
  // Any other recipient is a tool, such as `bio`, which writes ChatGPT's own memory.
  return role === 'assistant' && (recipient ?? 'all') === 'all' && (channel ?? 'final') === 'final' ? role : null;
}

function turnOf(id: string, node: Fields): ExportedTurn {
  const message = fieldsOf(node.message);
  const content = fieldsOf(message.content);
  const role = roleOf(message);
  const text = listOf(content.parts).map(spoken).filter(Boolean).join('\n');
  return {
    id,
    parent: node.parent,
    role,
    text: role === 'assistant' ? text.replace(MARK, '$1') : text,
    time: message.create_time,
    heardDory: role !== 'assistant' && [text, content.text].some((each) => spoken(each).includes(CAPSULE_TAG)),
  };
}

export function chatGptMessages(conversation: Fields): Iterable<Message | Unreadable> {
  const { mapping } = conversation;
  if (!isRecord(mapping)) throw new Unreadable('not_a_conversation', 'It has no "mapping" of messages.');
  if (conversation.is_do_not_remember === true)
    throw new Unreadable('do_not_remember', 'It is marked as not to be remembered.');
  const turns = Object.entries(mapping).map(([id, node]) => turnOf(id, fieldsOf(node)));
  return chatMessages({
    assistant: 'chatgpt',
    id: conversation.conversation_id ?? conversation.id,
    title: conversation.title,
    time: conversation.create_time,
    turns: branchOf(turns, conversation.current_node),
  });
}
