export interface Span {
  start: number;
  end: number;
}

export function eolOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}

export function replaced(text: string, { start, end }: Span, by: string): string {
  return text.slice(0, start) + by + text.slice(end);
}

/** After a blank line. A text without a final newline stays without one, which is how `without` restores it. */
export function withParagraph(text: string, paragraph: string): string {
  const eol = eolOf(text);
  const added = paragraph.replaceAll('\n', eol);
  if (text === '') return added + eol;
  return text.endsWith('\n') ? text + eol + added + eol : text + eol + eol + added;
}

/** The exact inverse of `withParagraph`, wherever the paragraph has since come to lie. */
export function withoutParagraph(text: string, { start, end }: Span): string {
  const [before, after] = [text.slice(0, start), text.slice(end)];
  if (after === '') return before.replace(/(\r?\n){1,2}$/, '');
  return before.replace(/(?<=\n)\r?\n$/, '') + after.replace(/^\r?\n/, '');
}
