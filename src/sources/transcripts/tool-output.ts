import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import { isRecord } from '../../contract/records.ts';
import { samplePhrases } from '../../text/phrases.ts';
import { isDocument } from '../listing.ts';
import { notePhrases, type Session } from './session.ts';
import { isFolder } from './tool-paths.ts';

/** Past this many paths in one output, a file that is no document is known by its folder. */
const MANY_PATHS = 200;
const LONGEST_PATH = 1000;
const DEEPEST = 12;
/** Pictures and other bytes, which are long and hold no words. */
const BINARY = /^(?:data|image_url|inlineData|encrypted_content)$/;
/** Finds the lines that may name a file. */
const SIGN = /\/|\.(?:mdx?|markdown|te?xt|pdf|docx)\b/gi;
const WORD = /(?:\\ |[^\s"'`|&;,:<>()[\]{}=*?\0])+/g;
/** A name with spaces, up to a document's ending: from the start of a line, a quotation or an absolute path. */
const SPACED = [/^[\s*-]*([^:"'`]{1,300}?)/, /(?:["'`]|: )([^:"'`]{1,300}?)/, /(?<![\w./])(~?\/[^:"`]{1,300}?)/].map(
  ({ source }) => RegExp(String.raw`${source}(\.(?:mdx?|markdown|te?xt|pdf|docx))\b`, 'gi'),
);
/** The start of a line as `grep` and `find` write it. */
const HEAD = /^(?:~|\.{0,2})\/[^:]* [^:]*/;
/** An absolute or relative path up to the end of its first name. */
const FIRST_NAME = /^(?:\.{0,2}\/)*[^/]+/;

const present = new LRUCache<string, boolean>({ max: 10_000, ttl: 1000 });

function exists(path: string): boolean {
  let found = present.get(path);
  if (found === undefined) {
    try {
      found = statSync(path, { throwIfNoEntry: false }) !== undefined;
    } catch {
      found = false;
    }
    present.set(path, found);
  }
  return found;
}

function namesIn(text: string): Set<string> {
  const names = new Set<string>();
  SIGN.lastIndex = 0;
  for (let sign = SIGN.exec(text); sign; sign = SIGN.exec(text)) {
    const end = text.indexOf('\n', sign.index);
    SIGN.lastIndex = end < 0 ? text.length : end;
    const line = text.slice(text.lastIndexOf('\n', sign.index) + 1, SIGN.lastIndex).replaceAll('file://', '');
    for (const word of line.match(WORD) ?? [])
      if (word.includes('/') || isDocument(word)) names.add(word.replaceAll('\\ ', ' '));
    const [head] = HEAD.exec(line) ?? [];
    if (head) names.add(head.trimEnd());
    if (!/\.(?:md|markdown|te?xt|pdf|docx)/i.test(line)) continue;
    for (const pattern of SPACED) for (const [, stem, ending] of line.matchAll(pattern)) names.add(`${stem}${ending}`);
  }
  return names;
}

/**
 * Output is full of routes, imports and fractions, so a name counts only where its first folder is there. One that is
 * gone still counts if it is an absolute path to a document, or lies beside the conversation's own folder.
 */
function pathsNamed(given: string, { place, folders = [] }: Session): string[] {
  const name = given.startsWith('~/') ? homedir() + given.slice(1) : given;
  const [first] = FIRST_NAME.exec(name) ?? [];
  if (!first || name.length > LONGEST_PATH || name.startsWith('//') || /^[./]+$/.test(name)) return [];
  if (name.startsWith('/'))
    return isDocument(name) || place?.startsWith(`${first}/`) || exists(first) ? [resolve(name)] : [];
  const bases = [...new Set([place ?? '/', ...folders])];
  const found = bases.filter((base) => exists(resolve(base, first)));
  const gone = found.length === 0 && name.startsWith('../') && isDocument(name);
  return (gone ? bases.slice(0, 1) : found).map((base) => resolve(base, name));
}

/** Some tools answer with JSON inside a string, whose escapes would hide its lines. */
function unpacked(text: string): unknown {
  try {
    return /^\s*[[{]\s*["{]/.test(text) ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

function stringsIn(given: unknown, depth: number): string[] {
  const value = typeof given === 'string' ? unpacked(given) : given;
  if (typeof value === 'string') return [value];
  if (depth > DEEPEST) return [JSON.stringify(value) ?? ''];
  if (Array.isArray(value)) return value.flatMap((each) => stringsIn(each, depth + 1));
  if (!isRecord(value)) return [];
  // Some tools key their results by path.
  return Object.entries(value).flatMap(([key, each]) =>
    BINARY.test(key) && typeof each === 'string' && !each.slice(0, 200).includes(' ')
      ? []
      : [key, ...stringsIn(each, depth + 1)],
  );
}

/** Notes the paths that a tool's output names, and the phrases by which a document that it quotes can be found. */
export function noteOutput(session: Session, output: unknown): void {
  const text = stringsIn(output, 0).join('\n');
  notePhrases(session, samplePhrases(text));
  const paths = [...namesIn(text)].flatMap((name) => pathsNamed(name, session));
  for (const path of paths) {
    session.paths ??= {};
    session.paths[paths.length > MANY_PATHS && !isDocument(path) && !isFolder(path) ? dirname(path) : path] = 1;
  }
}
