/**
 * The text without each span from an opening to the next closing; an unclosed span runs to the end.
 * Both patterns need the `g` flag. One lazy pattern would take quadratic time on many unclosed openings.
 */
export function withoutSpans(text: string, opening: RegExp, closing: RegExp): string {
  let kept = '';
  for (let from = 0; ; from = closing.lastIndex) {
    opening.lastIndex = from;
    const start = opening.exec(text);
    kept += text.slice(from, start?.index);
    if (!start) return kept;
    closing.lastIndex = opening.lastIndex;
    if (!closing.test(text)) return kept;
  }
}
