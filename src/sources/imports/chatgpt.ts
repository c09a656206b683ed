import { CAPSULE_TAG } from '../../contract/capsule-text.ts';
import { isRecord } from '../../contract/records.ts';
import { type Message, Unreadable } from '../message.ts';
import { boundedName, branchOf, chatMessages, type ExportedTurn, type Fields, fieldsOf, listOf } from './chat.ts';
import type { Pastes } from './chatgpt-pastes.ts';

/** A reply marks its citations, the cited spans and its widgets with private-use characters; an entity's mark holds its name. */
const MARK =
  /\ue200(?:entity\ue202\["[^"]{0,100}", ?"([^"]{1,200})")?[^\ue200\ue201]{0,2000}\ue201|【[\d:]{1,9}†[^【】]{0,200}】|[\ue200-\ue20f]/g;
/** The characters that the pastes of one conversation may have, since they are all held in memory. */
const MOST_PASTED = 64_000_000;
const WORDS = ['text', 'multimodal_text'];
const LEFT_OUT =
  /^(thoughts|reasoning_recap|code|execution_output|computer_output|system_error|(user|model)_editable_context|(tether|sonic)_\w+|\w*asset_pointer)$/;

function lower(value: unknown): string | undefined {
  return boundedName(value)?.toLowerCase();
}

function spoken(part: unknown): string {
  if (typeof part === 'string') return part;
  const { content_type, text } = fieldsOf(part);
  return lower(content_type) === 'audio_transcription' && typeof text === 'string' ? text : '';
}

function isHidden({ author, metadata, recipient, channel }: Fields): boolean {
  const { is_visually_hidden_from_conversation: hidden, is_user_system_message: instructions } = fieldsOf(metadata);
  if (hidden || instructions) return true;
  // Any other recipient is a tool, such as `bio`, which writes ChatGPT's own memory.
  const isForUser = (lower(recipient) ?? 'all') === 'all' && (lower(channel) ?? 'final') === 'final';
  return !isForUser && lower(fieldsOf(author).role) !== 'user';
}

function roleOf(message: Fields): ExportedTurn['role'] {
  if (isHidden(message) || !WORDS.includes(lower(fieldsOf(message.content).content_type) ?? 'text')) return null;
  const role = lower(fieldsOf(message.author).role);
  return role === 'user' ? 'person' : role === 'assistant' ? role : null;
}

function hasUnknown(message: Fields): boolean {
  const role = lower(fieldsOf(message.author).role);
  if (Object.keys(message).length === 0 || isHidden(message) || role === 'system' || role === 'tool') return false;
  if (role !== 'user' && role !== 'assistant') return true;
  const { content_type, parts } = fieldsOf(message.content);
  const type = lower(content_type) ?? 'text';
  if (!WORDS.includes(type)) return !LEFT_OUT.test(type);
  const isKnown = (part: unknown): boolean =>
    typeof part === 'string' ||
    (typeof fieldsOf(part).text === 'string' && lower(fieldsOf(part).content_type) === 'audio_transcription') ||
    LEFT_OUT.test(lower(fieldsOf(part).content_type) ?? '');
  return !Array.isArray(parts) || !parts.every(isKnown);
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
    text: role === 'assistant' ? text.replace(MARK, '$1') : role ? text : '',
    hasUnknown: hasUnknown(message),
    time: message.create_time,
    heardDory: role !== 'assistant' && [text, content.text].some((each) => spoken(each).includes(CAPSULE_TAG)),
  };
}

function pasteIdsOf(node: unknown): string[] {
  const { attachments } = fieldsOf(fieldsOf(fieldsOf(node).message).metadata);
  const pastes = listOf(attachments)
    .map(fieldsOf)
    .filter(({ is_big_paste }) => is_big_paste === true);
  return [...new Set(pastes.map(({ id }) => boundedName(id) ?? ''))];
}

/** Gives each prompt its pastes, and returns why some could not be read. */
async function addPastes(turns: ExportedTurn[], mapping: Fields, pastes: Pastes): Promise<Unreadable[]> {
  const problems: Unreadable[] = [];
  let pasted = 0;
  for (const turn of turns.filter(({ role }) => role === 'person')) {
    for (const id of pasteIdsOf(mapping[turn.id])) {
      try {
        if (pasted >= MOST_PASTED)
          throw new Unreadable('too_long', 'Its pastes may have 64 million characters, and the rest is left out.');
        const text = await pastes.textOf(id);
        pasted += text.length;
        if (text.trim() !== '') turn.pastes = [...(turn.pastes ?? []), text];
        turn.heardDory ||= text.includes(CAPSULE_TAG);
      } catch (error) {
        if (!(error instanceof Unreadable)) throw error;
        problems.push(error);
      }
    }
  }
  return problems;
}

export async function chatGptMessages(conversation: Fields, pastes: Pastes): Promise<(Message | Unreadable)[]> {
  const { mapping } = conversation;
  if (!isRecord(mapping)) throw new Unreadable('not_a_conversation', 'It has no "mapping" of messages.');
  if (conversation.is_do_not_remember === true)
    throw new Unreadable('do_not_remember', 'It is marked as not to be remembered.');
  const all = Object.entries(mapping).map(([id, node]) => turnOf(id, fieldsOf(node)));
  const turns = branchOf(all, conversation.current_node);
  const problems = await addPastes(turns, mapping, pastes);
  const messages = chatMessages({
    assistant: 'chatgpt',
    id: conversation.conversation_id ?? conversation.id,
    title: conversation.title,
    time: conversation.create_time,
    turns,
  });
  return [...messages, ...problems];
}
