import { stat } from 'node:fs/promises';
import type { ImportFormat } from '../../contract/choices.ts';
import { interchangeMessage } from '../interchange.ts';
import { readJsonLines } from '../json-lines.ts';
import { type Message, type Step, Unreadable } from '../message.ts';
import type { FileToRead } from '../reader.ts';
import { chatGptMessages } from './chatgpt.ts';
import { Pastes } from './chatgpt-pastes.ts';
import { claudeAiMessages } from './claude-ai.ts';
import { type Recognised, recognise } from './formats.ts';
import { jsonObjects, parseObject } from './json-objects.ts';
import { mailMessages, ownAddresses } from './mail.ts';
import { mailsIn, type RawMail } from './mailbox.ts';
import { mcpMemoryMessages } from './mcp-memory.ts';
import { type ImportFile, partsOf } from './parts.ts';

/** A step ends at this many characters of text, or after this long. */
const STEP = 128 << 10;
const STEP_MS = 1000;

export interface ImportBookmark {
  /** The person's mail addresses. Without them, they are worked out from the mail. */
  own?: string[];
  /** The sizes and times of the files when the reading began. */
  stamp?: string;
  /** The conversations or mails that are stored. */
  done?: number;
}

type Found = Iterable<Message | Unreadable>;
/** A conversation or a mail, parsed only if it is asked for. */
type Record = () => Found | Promise<Found>;

function ofObject(format: ImportFormat, bytes: Buffer | null, pastes: Pastes): Found | Promise<Found> {
  const fields = parseObject(bytes);
  if (format === 'chatgpt') return chatGptMessages(fields, pastes);
  if (format === 'mcp-memory') return mcpMemoryMessages(fields);
  return format === 'claude-ai' ? claudeAiMessages(fields) : [interchangeMessage(fields)];
}

async function* chosenParts(path: string, { parts }: Recognised): AsyncGenerator<ImportFile> {
  for await (const part of partsOf(path)) if (parts.has(part.name)) yield part;
}

async function* allMails(path: string, recognised: Recognised): AsyncGenerator<RawMail> {
  for await (const part of chosenParts(path, recognised)) yield* mailsIn(part.open());
}

/** A part that breaks off is one more record, which fails, and the next part is still read. */
async function* recordsOf(path: string, recognised: Recognised, own: string[], pastes: Pastes): AsyncGenerator<Record> {
  const { format } = recognised;
  for await (const part of chosenParts(path, recognised)) {
    try {
      if (format === 'mail') for await (const mail of mailsIn(part.open())) yield () => mailMessages(mail, own);
      else for await (const bytes of jsonObjects(part.open())) yield () => ofObject(format, bytes, pastes);
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      yield () => [error];
    }
  }
}

async function attempt(record: Record): Promise<Found> {
  try {
    return await record();
  } catch (error) {
    if (error instanceof Unreadable) return [error];
    throw error;
  }
}

async function stampOf({ mainFiles: files }: Recognised): Promise<string> {
  let [bytes, latest] = [0, 0];
  for (const file of files) {
    const { size, mtimeMs } = await stat(file);
    [bytes, latest] = [bytes + size, Math.max(latest, mtimeMs)];
  }
  return `${files.size}:${bytes}:${latest}`;
}

async function* readRecords(
  path: string,
  recognised: Recognised,
  from: ImportBookmark,
  pastes: Pastes,
): AsyncGenerator<Step> {
  const stamp = await stampOf(recognised);
  if (from.stamp && from.stamp !== stamp)
    throw new Unreadable('changed', 'It changed before it was read to the end. Import it again.');
  const own = recognised.format === 'mail' ? (from.own ?? (await ownAddresses(allMails(path, recognised)))) : [];
  const stored = from.done ?? 0;
  let done = 0;
  let step: Step = { items: [], problems: [] };
  let [size, began] = [0, performance.now()];
  function* close(): Generator<Step> {
    yield { ...step, resumed: stored > 0, bookmark: { own, stamp, done: Math.max(done, stored) } };
    [step, size, began] = [{ items: [], problems: [] }, 0, performance.now()];
  }

  for await (const record of recordsOf(path, recognised, own, pastes)) {
    for (const found of done < stored ? [] : await attempt(record)) {
      if (found instanceof Unreadable) step.problems.push(found.at(done + 1));
      else step.items.push(found);
      size += found instanceof Unreadable ? found.message.length : found.text.length;
      if (size >= STEP) yield* close();
    }
    done++;
    if (performance.now() - began >= STEP_MS) yield* close();
  }
  yield* close();
}

/** Reads whatever `dory import` was given, except Dory's own export, which is restored and not read. */
export async function* readImport({ path, bookmark, watched }: FileToRead): AsyncGenerator<Step> {
  const recognised = await recognise(path);
  const { format, lines } = recognised;
  if (format === 'dory-export' || (watched && !lines))
    throw new Unreadable('changed', 'It is no longer the kind of file that was approved. Import it again.');
  const message = format === 'mcp-memory' ? mcpMemoryMessages : interchangeMessage;
  if (lines) return yield* readJsonLines(path, bookmark, { message, growing: watched });
  const pastes = new Pastes(recognised.files);
  try {
    yield* readRecords(path, recognised, (bookmark ?? {}) as ImportBookmark, pastes);
  } finally {
    pastes.close();
  }
}
