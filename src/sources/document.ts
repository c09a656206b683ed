import { closeSync, constants, fstatSync, openSync, readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { Lexer } from 'marked';
import { isMap, isScalar, parseDocument } from 'yaml';
import type { Problem } from '../contract/answers/sources.ts';
import { readDate } from './dates.ts';
import { decode, type Step, Unreadable } from './message.ts';
import { withoutOwnOutput } from './own-output.ts';

const LARGEST_DOCUMENT = 2 << 20;
const LONGEST_TITLE = 200;
const FRONT_MATTER = /^\s*---[ \t]*\n([\s\S]{0,20000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const MARKDOWN = /\.(md|markdown|mdx)$/i;

export function isDocument(name: string): boolean {
  return MARKDOWN.test(name) || /\.(txt|text)$/i.test(name);
}

interface Block {
  text: string;
  title: string | null;
}

function contentOf(path: string): { text: string; modified: number } {
  // The walk saw a plain file; a link or a pipe put there since must not be followed or waited on.
  const fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const { size, mtimeMs } = fstatSync(fd);
    if (size > LARGEST_DOCUMENT) throw new Unreadable('too_large', 'A document may have 2 MiB.');
    const text = decode(readFileSync(fd));
    if (text.includes('\0')) throw new Unreadable('not_utf8', 'It is binary or UTF-16. Save the file as UTF-8.');
    return { text: text.replace(/\r\n?/g, '\n'), modified: Math.round(mtimeMs) };
  } finally {
    closeSync(fd);
  }
}

/** Text between two rules that is not a YAML map is prose, and stays in the body. */
function splitFrontMatter(text: string): { fields: Map<string, unknown>; body: string } {
  const [whole = '', yaml = ''] = FRONT_MATTER.exec(text) ?? [];
  const { contents } = parseDocument(yaml, { schema: 'failsafe' });
  if (!isMap(contents)) return { fields: new Map(), body: text };
  // Only plain values are looked at, so that one like `*.ts`, which is not valid YAML, costs nothing.
  const fields = new Map(
    contents.items.map(({ key, value }) => [String(key).toLowerCase(), isScalar(value) ? value.value : undefined]),
  );
  return { fields, body: text.slice(whole.length) };
}

/** Each block goes under all the headings above it. A heading with nothing under it is a statement of its own. */
function markdownBlocks(body: string, documentTitle: string | null): Block[] {
  const tokens = new Lexer().blockTokens(body).filter((token) => !['space', 'hr', 'def'].includes(token.type));
  const headings = [documentTitle];
  const block = (text: string): Block[] => [
    { text, title: [...new Set(headings.filter(Boolean))].join(' > ') || null },
  ];
  return tokens.flatMap((token, index): Block[] => {
    if (token.type !== 'heading') return token.raw.startsWith('<!--') ? [] : block(token.raw);
    const [heading, next] = [String(token.text), tokens[index + 1]];
    headings.length = token.depth;
    if (!next || (next.type === 'heading' && next.depth <= token.depth) || heading.length > LONGEST_TITLE)
      return block(heading);
    headings.push(heading);
    return [];
  });
}

/** A document's blocks, dated by its front matter, else by a date in its path, else by its last change. */
export function readDocument(root: string, path: string, scrub: (text: string) => string): Step {
  const { text, modified } = contentOf(path);
  const name = relative(root, path);
  const { fields, body } = splitFrontMatter(text);
  const problems: Problem[] = [];

  let at = modified;
  const stated = fields.get('date') ?? fields.get('created') ?? /\d{4}-[01]\d-[0-3]\d/.exec(name)?.[0];
  try {
    if (stated) at = readDate(stated);
  } catch (error) {
    const { reason, message } = error as Unreadable;
    problems.push({ line: null, cause: reason, message: `${message} The time of its last change is used.` });
  }

  // A private key or a capsule can span blocks, so both go before the text is cut up.
  const own = scrub(withoutOwnOutput(body));
  const title = fields.get('title');
  const blocks = MARKDOWN.test(path)
    ? markdownBlocks(own, typeof title === 'string' ? title.slice(0, LONGEST_TITLE) : null)
    : own.split(/\n[ \t]*\n/).map((block) => ({ text: block, title: null }));
  const origin = { role: 'person', speaker: null, at, conversation: name, ref: name, place: path } as const;
  const items = blocks.map((block) => ({ ...block, ...origin }));
  return { items, problems, replaces: true };
}
