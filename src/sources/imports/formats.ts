import { basename } from 'node:path';
import type { ImportFormat } from '../../contract/choices.ts';
import { Unreadable } from '../message.ts';
import { uploadsIn } from './chatgpt-pastes.ts';
import { headOf, type ImportFile, partsOf } from './parts.ts';

export interface Recognised {
  format: ImportFormat;
  /** Whether it is a single file with one JSON object on each line, which can be followed as it grows. */
  lines: boolean;
  /** The names of the parts to read. */
  parts: Set<string>;
  /** All the files on disk that may be read, which an approval therefore covers. */
  files: Set<string>;
  /** Those of them that hold the parts. The others may hold pastes. */
  mainFiles: Set<string>;
  /** The id of the account that it was exported from, where it says. */
  account: string | null;
}

const EXPORT_SIGN = /^\s*\{\s*"dory_export"\s*:/;
// A quote inside a JSON string is escaped, so none of these can be matched by what someone wrote in a chat.
const SIGNS: [ImportFormat, RegExp][] = [
  ['dory-export', EXPORT_SIGN],
  ['claude-ai', /^[[{][\s\S]*?"chat_messages"\s*:/],
  ['chatgpt', /^[[{][\s\S]*?"mapping"\s*:\s*\{/],
  ['mcp-memory', /^\{(?=[^\n]*?"type"\s*:\s*"(entity|relation)")[^\n]*?"(observations|relationType)"\s*:/],
  // The same records in an array, or below a comment.
  [
    'mcp-memory',
    /^(\[|[#/][^\n]*\n)\s*\{(?=[^{}]*?"type"\s*:\s*"(entity|relation)")[^{}]*?"(observations|relationType)"\s*:/,
  ],
  ['mail', /^From [^\r\n]*[\r\n]+[\w-]+:/],
  ['mail', /^(?=[\w-]+:)(?=(?:[\s\S]*?[\r\n])??from:)(?:[\s\S]*?[\r\n])??(to|date|subject|message-id):/i],
];

const FOR_A_FOLDER = 'Put it in a folder, and connect that with `dory source add-root`.';
const NOT_FOR_IMPORT: [RegExp, string, string][] = [
  [/^%PDF-/, 'unknown_format', `It is a PDF. ${FOR_A_FOLDER}`],
  [/^.\ufffd[\b]/s, 'unknown_format', 'It is compressed with gzip. Unpack it first.'],
  [/^.{0,3}\0/s, 'not_utf8', 'It is binary or UTF-16. Save the file as UTF-8.'],
  [/^(\[\s*\]|\{\s*"conversations"\s*:\s*\[\s*\]\s*\})\s*$/, 'empty', 'It holds no conversations.'],
  [
    /^\{[\s\S]*?"export_url"\s*:/,
    'unknown_format',
    'It only lists the parts of an export. Download the zips that it names into one folder, and import that.',
  ],
];

const MAIL_NAME = /(\.(mbox|mbx|eml)|^mbox)$/i;
const ACCOUNT = /"account"\s*:\s*\{\s*"uuid"\s*:\s*"([\w-]{1,100})"|"id"\s*:\s*"(user-[\w-]{1,100})"/;

async function beginning(part: ImportFile): Promise<string> {
  return (await headOf(part)).toString().trimStart();
}

function formatOf(head: string): ImportFormat | undefined {
  return SIGNS.find(([, sign]) => sign.test(head))?.[0];
}

export function isDoryExport(text: string): boolean {
  return EXPORT_SIGN.test(text);
}

function accountIn(head: string): string | null {
  const [, claude, chatgpt] = ACCOUNT.exec(head) ?? [];
  return claude ?? chatgpt ?? null;
}

async function recogniseFile(part: ImportFile): Promise<Recognised> {
  // A backup is encrypted, so it can be recognised only by its name.
  if (part.file.endsWith('.dory'))
    throw new Unreadable(
      'unknown_format',
      'It is a backup. Use `dory backup restore`, or `dory recovery restore --from`.',
    );
  const head = await beginning(part);
  const known = formatOf(head);
  const [, reason, message] = (!known && NOT_FOR_IMPORT.find(([sign]) => sign.test(head))) || [];
  if (reason && message) throw new Unreadable(reason, message);
  const format = known ?? 'messages';
  return {
    format,
    lines: (format === 'mcp-memory' || format === 'messages') && !/^(\[\s*\{|\{[ \t]*[\r\n])/.test(head),
    parts: new Set(['']),
    files: new Set([part.file]),
    mainFiles: new Set([part.file]),
    account: format === 'claude-ai' ? accountIn(head) : null,
  };
}

function nothingKnown(holdsZips: boolean): Unreadable {
  const message = holdsZips
    ? 'It holds further zips. Unpack it, and import the folder.'
    : 'It holds no ChatGPT or Claude.ai conversations and no mail. Documents are read by `dory source add-root`.';
  return new Unreadable('unknown_format', message);
}

/** What a file, a zip or a folder is, by its content. Only the first 256 KiB of a part are looked at. */
export async function recognise(path: string): Promise<Recognised> {
  const found: (Pick<ImportFile, 'name' | 'file'> & { format: ImportFormat; named: boolean })[] = [];
  let account: string | null = null;
  let holdsZips = false;
  for await (const part of partsOf(path)) {
    if (part.name === '') return recogniseFile(part);
    const { name, file } = part;
    const own = basename(name).toLowerCase();
    if (own.endsWith('.zip')) holdsZips = true;
    else if (MAIL_NAME.test(own)) found.push({ name, file, format: 'mail', named: false });
    else {
      const head = await beginning(part);
      const format = formatOf(head);
      if (own === 'user.json' || format === 'claude-ai') account ??= accountIn(head);
      const named = own.startsWith('conversations');
      if (format === 'chatgpt' || format === 'claude-ai') found.push({ name, file, format, named });
      // A damaged conversations file is refused. If it were skipped, the export would pass for one with fewer chats.
      else if (named && !/^\[\s*\]/.test(head))
        throw new Unreadable('unknown_format', 'One of its conversations files is not UTF-8 JSON of a known shape.');
    }
  }
  // Beside its own conversations, an export holds whatever was uploaded in them.
  const chosen = found.some(({ named }) => named) ? found.filter(({ named }) => named) : found;
  const [format, second] = new Set(chosen.map((part) => part.format));
  if (!format) throw nothingKnown(holdsZips);
  if (second) throw new Unreadable('mixed_formats', 'It holds exports of several kinds. Import them one at a time.');
  const [parts, mainFiles] = [new Set(chosen.map(({ name }) => name)), new Set(chosen.map(({ file }) => file))];
  const files = new Set([...mainFiles, ...(format === 'chatgpt' ? await uploadsIn(path) : [])]);
  return { format, lines: false, parts, files, mainFiles, account };
}
