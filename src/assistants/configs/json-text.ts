// jsonc-parser's own `modify` reformats the neighbours of an edit and drops their comments, so it cannot be undone.
import { createScanner, type Node } from 'jsonc-parser/lib/esm/main.js';
import { eolOf, replaced, type Span } from './text.ts';

export function spanOf({ offset, length }: Node): Span {
  return { start: offset, end: offset + length };
}

export function insideOf({ offset, length }: Node): Span {
  return { start: offset + 1, end: offset + length - 1 };
}

/** The commas and comments in a stretch that holds no value. */
function marksIn(text: string, { start, end }: Span): (Span & { text: string })[] {
  const scanner = createScanner(text, false);
  const marks = [];
  for (scanner.setPosition(start); scanner.getPosition() < end; ) {
    scanner.scan();
    const span = { start: scanner.getTokenOffset(), end: scanner.getPosition() };
    marks.push({ ...span, text: text.slice(span.start, span.end) });
  }
  return marks.filter((mark) => mark.text.trim() !== '');
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';
}

function stepOf(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
}

/** The value as JSON in the file's own indentation, or on one line if `indent` is null. */
function written(text: string, value: unknown, indent: string | null): string {
  if (indent === null) return JSON.stringify(value);
  return JSON.stringify(value, null, stepOf(text)).replaceAll('\n', eolOf(text) + indent);
}

export function withValue(text: string, node: Node, value: unknown): string {
  const spread = text.slice(node.offset, node.offset + node.length).includes('\n');
  return replaced(text, spanOf(node), written(text, value, spread ? indentAt(text, node.offset) : null));
}

/** Adds a last member, laid out like its neighbours. `key` is null in a list. */
export function withMember(text: string, parent: Node, key: string | null, value: unknown): string {
  const [eol, inside, last] = [eolOf(text), insideOf(parent), parent.children?.at(-1)];
  const member = (indent: string | null): string =>
    (key === null ? '' : `${JSON.stringify(key)}: `) + written(text, value, indent);
  const tail = { start: last ? spanOf(last).end : inside.start, end: inside.end };
  const marks = marksIn(text, tail);
  const at = marks.at(-1)?.end ?? tail.start;
  if (!last) {
    const outer = indentAt(text, parent.offset);
    const line = eol + outer + stepOf(text) + member(outer + stepOf(text));
    return marks.length > 0 ? replaced(text, { start: at, end: at }, line) : replaced(text, inside, line + eol + outer);
  }
  const indent = text.slice(inside.start, inside.end).includes('\n') ? indentAt(text, last.offset) : null;
  const added = indent === null ? ` ${member(null)}` : eol + indent + member(indent);
  const kept = text.slice(tail.start, at);
  const trailingComma = marks.some((mark) => mark.text === ',');
  return replaced(text, { start: tail.start, end: at }, trailingComma ? `${kept}${added},` : `,${kept}${added}`);
}

/** The inverse of `withMember`. Comments around the member stay. `hollow` is what an emptied parent then holds. */
export function withoutMember(text: string, member: Node, hollow: string): string {
  const parent = member.parent as Node;
  const [siblings, inside, { start, end }] = [parent.children as Node[], insideOf(parent), spanOf(member)];
  const [previous, next] = [siblings[siblings.indexOf(member) - 1], siblings[siblings.indexOf(member) + 1]];
  const from = previous ? spanOf(previous).end : inside.start;
  const before = marksIn(text, { start: from, end: start });
  const after = marksIn(text, { start: end, end: next?.offset ?? inside.end });
  const isComma = (mark: { text: string }): boolean => mark.text === ',';
  if (siblings.length === 1 && [...before, ...after].every(isComma)) return replaced(text, inside, hollow);

  // The line break after a line comment must stay if anything else shares the member's last line.
  const endsLine = /^[ \t]*,?[ \t]*\r?\n/.test(text.slice(end));
  const keepsBreak = before.at(-1)?.text.startsWith('//') && !endsLine;
  const body = { start: keepsBreak ? start : (before.at(-1)?.end ?? from), end };
  const comma = after.find(isComma) ?? before.find(isComma);
  const cuts = [body, ...(comma ? [comma] : [])].sort((one, other) => other.start - one.start);
  return cuts.reduce((rest, cut) => replaced(rest, cut, ''), text);
}
