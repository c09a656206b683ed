import { hash } from 'node:crypto';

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
