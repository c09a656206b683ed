import {
  constants,
  fchmodSync,
  fsyncSync,
  ftruncateSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  rmdirSync,
  rmSync,
  writeSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { CAPSULE_TAG, PROJECTION_END, PROJECTION_START, QUOTATION } from '../contract/capsule-text.ts';
import type { Written } from './layout.ts';
import { plainFile, replaceFile, withFile } from './projected-file.ts';

// A file that is the person's, with one block of Dory's in it. It is handled as bytes, whatever its encoding.

export const NOTICE = '<!-- Dory rewrites this block. Write above or below it. -->';

const OPENS = new RegExp(
  `^(?:\xef\xbb\xbf)?[ \\t]*(?:${PROJECTION_START}|${NOTICE}|<${CAPSULE_TAG} disclosure="\\w+">)`,
  'm',
);
const CLOSES = new RegExp(`^[ \\t]*(?:${PROJECTION_END}|</${CAPSULE_TAG}>)`, 'gm');
const FRAME = new RegExp(`${PROJECTION_START}|${PROJECTION_END}|</?${CAPSULE_TAG}(?: disclosure="\\w+")?>`, 'g');
/** From a line's handle to the end of its quoted words, or of the line if an edit has left them unclosed. */
const QUOTED = new RegExp(`${QUOTATION.source}(?:(?:[^"\\\\]|\\\\.)*"|.*)`, 'g');

const bytesOf = (text: string): string => Buffer.from(text).toString('latin1');

/** Null also for UTF-16, to which nothing can be added. */
function contentOf(path: string): string | null | undefined {
  if (lstatSync(dirname(path), { throwIfNoEntry: false })?.isDirectory() === false) return null;
  const content = plainFile(path, 'latin1');
  return content?.includes('\0') ? null : content;
}

/** A block that has lost one of its markers is still found, by its frame. */
function split(content: string): { before: string; block: string; after: string } {
  const opening = OPENS.exec(content);
  if (!opening) return { before: content, block: '', after: '' };
  const start = opening.index + (opening[0].startsWith('\xef') ? 3 : 0);
  const closing = [...content.matchAll(CLOSES)].findLast(({ index }) => index > start);
  const end = closing ? closing.index + closing[0].length : content.length;
  return { before: content.slice(0, start), block: content.slice(start, end), after: content.slice(end) };
}

/** What someone has typed into the block. A quotation stays Dory's however it was edited, or no rule could take it back. */
function typedInto(block: string, { wording }: Written): string {
  const own = new Set(wording.map(bytesOf));
  return block
    .split(/\r?\n/)
    .flatMap((line) => {
      const rest = line.replace(FRAME, '').replace(QUOTED, '');
      return own.has(rest.trim()) || (rest !== line && /^[\s>*-]*$/.test(rest)) ? [] : [rest];
    })
    .join('\n')
    .replace(/^\n+/, '')
    .trimEnd();
}

/** With this block in the place of Dory's, or with none. Adding one and taking it out again restores every byte. */
function withBlock(content: string, written: Written, text: string): string {
  const eol = content.includes('\r\n') ? '\r\n' : '\n';
  const { before, block, after } = split(content);
  const middle = [bytesOf(text), typedInto(block, written)].filter(Boolean).join('\n\n').replaceAll('\n', eol);
  if (block !== '' && middle !== '') return before + middle + after;
  if (block !== '')
    return after === ''
      ? before.replace(/(\r?\n){1,2}$/, '')
      : before.replace(/(?<=\n)\r?\n$/, '') + after.replace(/^\r?\n/, '');
  if (middle === '' || content === '') return middle === '' ? content : middle + eol;
  return content.endsWith('\n') ? content + eol + middle + eol : content + eol + eol + middle;
}

export function readBlock(path: string): string | null | undefined {
  const content = contentOf(path);
  if (typeof content !== 'string') return content;
  return Buffer.from(split(content).block, 'latin1').toString().replaceAll('\r\n', '\n') || undefined;
}

/** The size of all that is not Dory's. */
export function othersBytes(path: string): number {
  const { before, after } = split(contentOf(path) ?? '');
  return before.length + after.length;
}

export function writeBlock(path: string, written: Written, compose: () => string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  replaceFile(path, (fd) => {
    const text = compose();
    // Read after the record is on disk, so that as little time as can be lies between this and the rename.
    const content = contentOf(path);
    if (content === null) throw new Error('The file was replaced by something else.');
    if (content !== undefined) fchmodSync(fd, lstatSync(path).mode & 0o777);
    return Buffer.from(withBlock(content ?? '', written, text), 'latin1');
  });
}

/** Empties Dory's block by rewriting the file in place, since a full disk may have no room for a second copy. */
export function emptyBlock(path: string, written: Written): void {
  const content = contentOf(path);
  if (!content || split(content).block === '') return;
  const rest = Buffer.from(withBlock(content, written, ''), 'latin1');
  withFile(path, constants.O_WRONLY, (fd) => {
    writeSync(fd, rest, 0, rest.length, 0);
    ftruncateSync(fd, rest.length);
    fsyncSync(fd);
  });
}

/** A file that Dory made goes too if nothing else is in it, and so does a subfolder that this leaves empty. */
export function removeBlock(path: string, written: Written, inSubfolder: boolean): void {
  emptyBlock(path, written);
  if (!written.created || contentOf(path) !== '') return;
  rmSync(path);
  if (inSubfolder && readdirSync(dirname(path)).length === 0) rmdirSync(dirname(path));
}
