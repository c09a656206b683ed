import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Connectable } from '../../contract/source-kinds.ts';
import { transcriptsIn } from '../../platform/assistant-folders.ts';
import { samplePhrases } from '../../text/phrases.ts';
import { type LineFormat, readJsonLines } from '../json-lines.ts';
import { type Listing, listedFile } from '../listing.ts';
import type { Shown, Step } from '../message.ts';
import type { FileToRead } from '../reader.ts';
import { messageOf, noteDisclosures, notePhrases, type Session, type Turn, takeShown } from './session.ts';

type File = Pick<FileToRead, 'root' | 'path'>;

/** How one client writes its transcripts. None is a published format, so what is not recognised is passed over. */
export interface TranscriptFormat<State extends Session = Session> {
  kind: Connectable;
  /** Matches the start of a line that holds nothing new, and is long. */
  repeats?: RegExp;
  /** What the file's place tells about its conversation. */
  begin?(file: File): Partial<State>;
  /** Brings the session up to date with a record, and returns the turn in it. */
  turn(record: Record<string, unknown>, session: State): Turn | null;
  /** The transcripts of the conversation's sub-agents, and of a conversation that it goes on from. */
  delegates(file: File, session: State): string[];
}

type Kept = Session & { begun?: true; delegateBookmarks?: Record<string, unknown> };

export function transcriptsBelow(folder: string): string[] {
  try {
    const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
    return names.filter((name) => name.endsWith('.jsonl')).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

function linesOf(
  format: TranscriptFormat,
  file: File,
  take: (turn: Turn, session: Kept) => ReturnType<typeof messageOf>,
): LineFormat<Kept> {
  return {
    growing: true,
    passesOver(line, session) {
      if (line.includes('dis_')) noteDisclosures(session, line.toString('latin1'));
      // Where lines end in a bare carriage return, this is many records.
      const single = (): boolean => !line.subarray(0, -2).includes(13);
      return Boolean(format.repeats?.test(line.toString('latin1', 0, 600))) && single();
    },
    message(record, session) {
      if (!session.begun) Object.assign(session, format.begin?.(file), { begun: true });
      const turn = format.turn(record, session);
      return turn && take(turn, session);
    },
  };
}

/** Reads on in a transcript for what its assistant was shown, and takes none of its words. */
function survey(format: TranscriptFormat, file: File, from: unknown): { bookmark: unknown; session: Kept } {
  const take = ({ role, text }: Turn, session: Kept): null => {
    if (role === 'assistant') notePhrases(session, samplePhrases(text));
    return null;
  };
  const last = Array.from(readJsonLines(file.path, from, linesOf(format, file, take))).at(-1);
  const bookmark = last?.bookmark as { state: Kept };
  const session = bookmark.state;
  return {
    session,
    bookmark: { ...bookmark, state: { ...session, paths: undefined, phrases: undefined, disclosures: undefined } },
  };
}

/** A sub-agent reports to the assistant, so what it was shown counts as shown to both. */
function takeFromDelegates(format: TranscriptFormat, file: File, session: Kept): void {
  const paths = new Set([file.path, ...format.delegates(file, session)]);
  for (const path of paths) {
    if (path === file.path) continue;
    session.delegateBookmarks ??= {};
    const { bookmark, session: theirs } = survey(format, { ...file, path }, session.delegateBookmarks[path] ?? null);
    session.delegateBookmarks[path] = bookmark;
    for (const further of format.delegates({ ...file, path }, theirs)) paths.add(further);
    session.paths = Object.assign(session.paths ?? {}, theirs.paths);
    notePhrases(session, theirs.phrases ?? []);
    session.overflows ||= theirs.overflows;
    session.disclosures = { ...session.disclosures, ...theirs.disclosures };
  }
}

export function readTranscript(format: TranscriptFormat, file: FileToRead): Iterable<Step> {
  let lookedAt: number | undefined;
  const take = (turn: Turn, session: Kept): ReturnType<typeof messageOf> => {
    if (turn.role === 'assistant' && session.usedTools && lookedAt !== (session.related?.length ?? 0)) {
      takeFromDelegates(format, file, session);
      lookedAt = session.related?.length ?? 0;
    }
    return messageOf(format.kind, session, turn);
  };
  return readJsonLines(file.path, file.bookmark, linesOf(format, file, take));
}

/** All that a conversation's assistant and its sub-agents were shown. */
export function shownIn(format: TranscriptFormat, file: File): Shown {
  const { session } = survey(format, file, null);
  takeFromDelegates(format, file, session);
  return takeShown(session);
}

/** An assistant's transcripts, and after them its `logs` of older prompts. */
export function listTranscripts(kind: Connectable, root: string, logs: string[]): Listing {
  const { paths, closed } = transcriptsIn(kind, root);
  const listed = (path: string): Listing['files'] => [listedFile(path) ?? []].flat();
  // Last, so that a transcript is read before the log that repeats it.
  const last = logs.flatMap(listed).map((file) => ({ ...file, modified: 0 }));
  return { files: [...paths.flatMap(listed), ...last], closed };
}
