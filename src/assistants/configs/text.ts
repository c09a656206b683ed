import { RULES_END, RULES_START } from '../../contract/capsule-text.ts';
import { type Editor, editKey, lineAt, type Text, unparsed } from './config.ts';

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

/**
 * Appends a paragraph after a blank line. A text without a final newline stays without one, so that `withoutParagraph`
 * can restore it exactly.
 */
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

/** A marker counts only on a line of its own, so that the person may write about it. */
const MARKER = new RegExp(`^(?:${RULES_START}|${RULES_END})(?=[ \\t]*$)`, 'gm');

function blocksIn(path: string, text: string): Span[] {
  const markers = [...text.matchAll(MARKER)];
  return markers.flatMap((marker, at) => {
    const [opens, partner] = [marker[0] === RULES_START, markers[at + 1]];
    if (opens && partner?.[0] === RULES_END) return [{ start: marker.index, end: partner.index + RULES_END.length }];
    if (!opens && markers[at - 1]?.[0] === RULES_START) return [];
    throw unparsed(
      path,
      lineAt(text, marker.index),
      `${marker[0]} has lost its partner, so Dory's block has no bounds`,
    );
  });
}

/** Edits Dory's rules block inside a file that belongs to the person. */
export function blockEditor(path: string): Editor<Text> {
  return {
    put(text, { value }) {
      const [block] = blocksIn(path, text);
      if (!block) return withParagraph(text, value);
      const present = text.slice(block.start, block.end).replaceAll('\r\n', '\n');
      return present === value ? text : replaced(text, block, value.replaceAll('\n', eolOf(text)));
    },
    take: (text) => blocksIn(path, text).reduceRight(withoutParagraph, text),
  };
}

/** Edits a file that belongs wholly to Dory. */
export const WHOLE_EDITOR: Editor<Text> = {
  put(text, edit, memo, first) {
    if (first && text !== '' && text !== edit.value && !text.includes(RULES_START))
      memo.displaced[editKey(edit)] = text;
    return edit.value;
  },
  /** What the person wrote around Dory's text, or in its place, stays. */
  take(text, edit, memo) {
    const rest = text.includes(edit.value) ? text.replace(edit.value, '') : text.includes(RULES_START) ? '' : text;
    return rest.trim() === '' ? (memo.displaced[editKey(edit)] ?? '') : rest;
  },
};
