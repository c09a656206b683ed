import { closeSync, constants, fstatSync, openSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, extname, relative } from 'node:path';
import type { Problem } from '../contract/answers/sources.ts';
import { isWithin } from '../platform/paths.ts';
import { withoutOwnOutput } from '../text/own-output.ts';
import { readDate } from './dates.ts';
import { authorshipOf } from './documents/authorship.ts';
import { quotationsIn } from './documents/clipping.ts';
import { docxMarkdown } from './documents/docx.ts';
import { type Block, LONGEST_TITLE, markdownBlocks, splitFrontMatter } from './documents/markdown.ts';
import { dailyNoteDate, isTemplate, vaultOf, withoutObsidianSyntax } from './documents/obsidian.ts';
import { pdfText } from './documents/pdf.ts';
import { isDoryExport } from './imports/formats.ts';
import { documentType } from './listing.ts';
import { decode, type Message, type Step, Unreadable } from './message.ts';
import { inWorkspace } from './workspace.ts';

const LONGEST_TEXT = 2 << 20;
const LARGEST_FILE = 64 << 20;
const KEY_FILE =
  /^id_(rsa|dsa|ecdsa|ed25519)|\.(pem|key|env)\.\w+$|^(my[ _-])?(passwords?|credentials?|secrets?|(api[ _-]?|private[ _-]?)keys?)\.\w+$|^(keys?|tokens?)\.txt$|(recovery|backup)[ _-]?codes|recovery[ _-]?(key|card|phrase)|seed[ _-]?phrase|emergency[ _-]?kit/i;
const DATE_IN_PATH = /(?<!\d)((?:19|20)\d\d)([-_./]?)(0[1-9]|1[0-2])\2(0[1-9]|[12]\d|3[01])(?!\d)/;

function contentOf(root: string, path: string, largest: number): { bytes: Buffer; modified: number } {
  // The walk saw a plain file; a link or a pipe put there or above it since must not be followed or waited on.
  if (!isWithin(realpathSync.native(dirname(path)), root))
    throw new Unreadable('link', 'A link on its way leads out of the folder.');
  const fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const { size, mtimeMs } = fstatSync(fd);
    if (size > largest) throw new Unreadable('too_large', `A document of this kind may have ${largest >> 20} MiB.`);
    return { bytes: readFileSync(fd), modified: Math.round(mtimeMs) };
  } finally {
    closeSync(fd);
  }
}

function plainText(bytes: Buffer): string {
  const text = decode(bytes);
  if (text.includes('\0')) throw new Unreadable('not_utf8', 'It is binary or UTF-16. Save the file as UTF-8.');
  // An export is refused here because, read as prose, it would lose the labels and rules that it carries.
  if (isDoryExport(text)) throw new Unreadable('own_output', 'It is an export of Dory. `dory import` restores it.');
  return text
    .split(/\r\n?|\n/)
    .map((line) => line.trimEnd())
    .join('\n');
}

function paragraphs(text: string): Block[] {
  return text.split('\n\n').map((block) => ({ text: block, title: null }));
}

function dateInPath(name: string): string | undefined {
  const [, year, , month, day] = DATE_IN_PATH.exec(name) ?? [];
  return year && `${year}-${month}-${day}`;
}

/** A document's blocks, dated by its front matter, else by a date in its path, else by git, else by its last change. */
export async function readDocument(root: string, path: string, scrub: (text: string) => string): Promise<Step> {
  if (KEY_FILE.test(basename(path))) throw new Unreadable('key_file', 'By its name it holds keys or passwords.');
  const type = documentType(path);
  const vault = type === 'markdown' ? vaultOf(path) : null;
  if (vault && isTemplate(vault, path)) return { items: [], problems: [] };

  const packed = type === 'pdf' || type === 'docx';
  const content = contentOf(root, path, packed ? LARGEST_FILE : LONGEST_TEXT);
  const { bytes } = content;
  const { text, author } = packed
    ? await (type === 'pdf' ? pdfText(bytes, LONGEST_TEXT) : docxMarkdown(bytes))
    : { text: plainText(bytes), author: undefined };
  if (text.length > LONGEST_TEXT) throw new Unreadable('too_large', 'A document may have 2 MiB of text.');
  const { fields, body } = splitFrontMatter(text);

  // macOS and Linux spell the accents in one name differently.
  const name = relative(root, path).normalize();
  const problems: Problem[] = [];
  let at: number | undefined;
  const stated =
    [fields.get('date'), fields.get('created')].find((value) => value && !Array.isArray(value)) ||
    (vault && dailyNoteDate(vault, path)) ||
    dateInPath(name);
  try {
    if (stated) at = readDate(stated);
  } catch (error) {
    const { reason, message } = error as Unreadable;
    problems.push({ line: null, cause: reason, message: `${message} The time of its last change is used.` });
  }

  // A private key or a capsule can span blocks, so both go before the text is cut up.
  const shown = (markup: string): string => scrub(withoutOwnOutput(vault ? withoutObsidianSyntax(markup) : markup));
  const own = shown(body);
  const title = fields.get('title') || (vault && basename(name, extname(name)));
  const blocks =
    type === 'markdown' || type === 'docx'
      ? markdownBlocks(own, typeof title === 'string' ? title.slice(0, LONGEST_TITLE) : null)
      : paragraphs(own);
  const writtenOf = await authorshipOf(root, { ...content, path, type, text, fields, body, author });
  const origin = { form: 'document', speaker: null, conversation: name, ref: name, place: path } as const;
  const messages = blocks.map((block): Message => {
    const written = writtenOf(block.text);
    return { ...block, ...origin, role: written.role, at: at ?? written.at };
  });
  const isQuotation = quotationsIn(body, shown);
  const items = inWorkspace(root, path, messages).map(
    (item): Message => (item.role === 'person' && isQuotation(item.text) ? { ...item, role: 'other' } : item),
  );
  return { items, problems };
}
