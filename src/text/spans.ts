/**
 * The text with `instead` in the place of each span from an opening to the next closing; an unclosed span runs to the
 * end. Both patterns need the `g` flag. One lazy pattern would take quadratic time on many unclosed openings.
 */
export function withoutSpans(
  text: string,
  opening: RegExp,
  closing: RegExp,
  instead: (span: string) => string = () => '',
): string {
  let kept = '';
  for (let from = 0; ; from = closing.lastIndex) {
    opening.lastIndex = from;
    const start = opening.exec(text);
    kept += text.slice(from, start?.index);
    if (!start) return kept;
    closing.lastIndex = opening.lastIndex;
    if (!closing.test(text)) return kept + instead(text.slice(start.index));
    kept += instead(text.slice(start.index, closing.lastIndex));
  }
}
