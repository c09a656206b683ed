// Exports and mail in the shapes that their makers write.
import { strToU8, zipSync } from 'fflate';
import { readImport } from '../../src/sources/imports/read-import.ts';

export function zip(files) {
  const bytes = (content) => (typeof content === 'string' ? strToU8(content) : content);
  return Buffer.from(
    zipSync(Object.fromEntries(Object.entries(files).map(([name, content]) => [name, bytes(content)]))),
  );
}

/** Each turn is [role, text or content, more]. It answers the one before, unless `more.parent` gives a position. */
export function chatGpt(id, turns, more = {}) {
  const mapping = { root: { id: 'root', parent: null, message: null } };
  for (const [at, [role, said, { parent = at - 1, ...fields } = {}]] of turns.entries()) {
    const content = typeof said === 'string' ? { content_type: 'text', parts: [said] } : said;
    const message = { author: { role }, create_time: 1772443800.5 + at, content, recipient: 'all', ...fields };
    mapping[`${id}-${at}`] = { id: `${id}-${at}`, parent: parent < 0 ? 'root' : `${id}-${parent}`, message };
  }
  const current_node = `${id}-${turns.length - 1}`;
  return { title: 'Planning', create_time: 1772443800, mapping, current_node, conversation_id: id, ...more };
}

/** Each turn is [sender, text or blocks, the position of its parent]. */
export function claudeAi(uuid, turns, more = {}) {
  const chat_messages = turns.map(([sender, said, parent], at) => ({
    uuid: `${uuid}-${at}`,
    sender,
    created_at: new Date(1772443800000 + at * 1000).toISOString(),
    text: typeof said === 'string' ? said : 'Everything, run together.',
    content: typeof said === 'string' ? [] : said,
    attachments: [{ extracted_content: 'An attached file.' }],
    ...(parent !== undefined && { parent_message_uuid: `${uuid}-${parent}` }),
  }));
  return { uuid, name: 'Planning', account: { uuid: 'account-1' }, chat_messages, ...more };
}

export function mail(headers, body) {
  const all = { Date: 'Mon, 2 Mar 2026 10:30:00 +0100 (CET)', Subject: 'Rollout', ...headers };
  return `${Object.entries(all)
    .map(([name, value]) => `${name}: ${value}\n`)
    .join('')}\n${body}\n`;
}

export function mbox(mails) {
  return mails.map((each) => `From - Mon Mar  2 09:30:00 2026\n${each.replace(/^(?=>*From )/gm, '>')}\n`).join('');
}

/** All that the reader makes of a path. */
export async function imported(path, bookmark = null) {
  const steps = [];
  for await (const step of readImport({ root: path, path, bookmark, watched: false })) steps.push(step);
  const items = steps.flatMap(({ items }) => items);
  const problems = steps.flatMap(({ problems }) => problems.map(({ line, cause }) => `${line} ${cause}`));
  return { steps, items, problems, said: items.map(({ role, text }) => `${role}: ${text}`) };
}
