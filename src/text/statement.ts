import { hash } from 'node:crypto';
import { sentencesOf } from './sentences.ts';

export function digest(...parts: unknown[]): string {
  return hash('sha256', JSON.stringify(parts), 'base64url').slice(0, 22);
}

/** The words alone. A text without any, such as an emoji, stands for itself. */
function wordsOf(text: string): string[] {
  return (
    text
      .normalize('NFKC')
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [text.trim()]
  );
}

/** Equal for the same words, whatever their case, spacing and punctuation. */
export function statementOf(text: string): string {
  return digest(wordsOf(text).join(' '));
}

/** The statement and each sentence in it: what to look up in a set made by `marksToKeep`. */
export function marksIn(text: string): string[] {
  return [text, ...sentencesOf(text)].map(statementOf);
}

/**
 * What recognises a statement when it is read again, also inside a paragraph that has grown around it.
 * A sentence as short as "Yes." identifies nothing, so it counts only when it is the whole statement.
 */
export function marksToKeep(text: string): string[] {
  const telling = sentencesOf(text).filter((sentence) => Buffer.byteLength(wordsOf(sentence).join(' ')) >= 16);
  return [...new Set([text, ...telling].map(statementOf))];
}
