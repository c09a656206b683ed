import { stripVTControlCharacters } from 'node:util';
import type { Form } from '../contract/labels.ts';
import type { Message, Part } from '../sources/message.ts';
import { withoutOwnOutput } from '../text/own-output.ts';
import { pastesIn } from '../text/pastes/pastes.ts';
import { withoutRepeats } from '../text/pastes/repeats.ts';
import { scrubSecrets, scrubUncut } from '../text/secrets/scrub.ts';

/** A run of a message's text that has one author and one form. */
export interface Stretch extends Part {
  form: Form;
}

/** Each mark costs a pass of the scrubber. Beyond this many, the rest of a prompt counts as one paste. */
const MOST_PARTS = 40;

/** Escapes go first, since one in the middle of a credential would hide it. */
function prepared(text: string): string {
  const plain = stripVTControlCharacters(text).replace(/\r\n?/g, '\n');
  return scrubUncut(withoutOwnOutput(plain).toWellFormed());
}

/** A credential can lie across two parts, so the whole is scrubbed, and then cut where each part ends in it. */
function preparedParts(parts: readonly Part[]): Part[] {
  const textOf = (some: readonly Part[]): string => prepared(some.map(({ text }) => text).join(''));
  const whole = textOf(parts);
  let start = 0;
  return parts.slice(0, MOST_PARTS).map(({ role }, at, kept) => {
    if (at === kept.length - 1) return { text: whole.slice(start), role: kept.length < parts.length ? 'other' : role };
    const upTo = textOf(parts.slice(0, at + 1));
    const from = start;
    while (start < upTo.length && upTo[start] === whole[start]) start++;
    return { text: whole.slice(from, start), role };
  });
}

function byShape(text: string): Part[] {
  const parts: Part[] = [];
  let at = 0;
  for (const { start, end } of pastesIn(text)) {
    parts.push({ text: text.slice(at, start), role: 'person' }, { text: text.slice(start, end), role: 'other' });
    at = end;
  }
  return [...parts, { text: text.slice(at), role: 'person' }];
}

/** A repeated line may be the label or the header that gives a credential away, so the scrubber sees it before it goes. */
function folded(paste: string): string {
  return withoutRepeats(paste) === paste ? paste : withoutRepeats(scrubSecrets(paste));
}

/** A message as it may be stored: scrubbed and, if it is a prompt, split into what was typed and what was not. */
export function stretchesOf({ text, parts, role, form }: Pick<Message, 'text' | 'parts' | 'role' | 'form'>): Stretch[] {
  if (role !== 'person' || form) return [{ text: prepared(text).trim(), role, form: form ?? 'words' }];
  const joined: Part[] = [];
  for (const part of preparedParts(parts ?? [{ text, role }]).flatMap((part) =>
    part.role === 'person' ? byShape(part.text) : part,
  )) {
    const last = joined.at(-1);
    if (part.text.trim() === '') continue;
    if (last?.role === part.role) last.text += `\n${part.text}`;
    else joined.push({ ...part });
  }
  return joined.map((part) =>
    part.role === 'other' ? { ...part, text: folded(part.text), form: 'paste' } : { ...part, form: 'words' },
  );
}
