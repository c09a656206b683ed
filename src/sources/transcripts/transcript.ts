import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Connectable } from '../../contract/source-kinds.ts';
import { transcriptsIn } from '../../platform/assistant-folders.ts';
import type { Scope } from '../../platform/scope.ts';
import { actIn } from '../../text/actions.ts';
import { samplePhrases } from '../../text/phrases.ts';
import { type Extent, type LineFormat, readJsonLines } from '../json-lines.ts';
import { type Listing, listedFile } from '../listing.ts';
import { LONGEST_MESSAGE, type Message, type Shown, type Step, Unreadable } from '../message.ts';
import type { FileToRead } from '../reader.ts';
import {
  isGenerated,
  messageOf,
  noteDisclosures,
  notePhrases,
  type Reading,
  type Session,
  type Turn,
  takeShown,
  timeOf,
} from './session.ts';
import { formatProblems, noteUnderstanding } from './unknown-format.ts';

export type File = Pick<FileToRead, 'root' | 'path' | 'options'>;

/** How one client writes its transcripts. None is a published format, so what is not recognised is passed over. */
export interface TranscriptFormat<State extends Session = Session> {
  kind: Connectable;
  /** Matches the start of a line that holds nothing new, and is long. */
  repeats?: RegExp;
  /** What the file's place tells about its conversation. */
  begin?(file: File): Partial<State>;
  /** Brings the session up to date with a record, and returns the turns in it. */
  turns(record: Record<string, unknown>, session: State, file: File, line: Extent): Turn[];
  /** The turns that were held back for a record which has not come. */
  end?(session: State, file: File): Turn[];
  /** Whether a record is of a sort that is known to hold no prompt. */
  isBookkeeping(record: Record<string, unknown>): boolean;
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
  take: (turn: Turn, session: Kept) => Message[] | null,
): LineFormat<Kept> {
  return {
    growing: true,
    packed: file.path.endsWith('.zst'),
    passesOver(line, session) {
      if (line.includes('dis_')) noteDisclosures(session, line.toString('latin1'));
      // Where lines end in a bare carriage return, this is many records.
      const single = (): boolean => !line.subarray(0, -2).includes(13);
      return Boolean(session.understood && format.repeats?.test(line.toString('latin1', 0, 600))) && single();
    },
    message(record, session, line) {
      if (!session.begun) Object.assign(session, format.begin?.(file), { begun: true });
      const turns = format.turns(record, session, file, line);
      if (!session.understood) noteUnderstanding(session, turns, format.isBookkeeping(record) ? null : record);
      return turns.flatMap((turn) => take(turn, session) ?? []);
    },
  };
}

/** Whether the prompts of a transcript can be read, or it has none yet. */
export function isReadable(format: TranscriptFormat, file: File): boolean {
  const lines = { ...linesOf(format, file, () => null), hasEnough: ({ understood }: Kept) => understood === true };
  let latest: Kept = {};
  try {
    const steps = Array.from(
      readJsonLines(file.path, null, {
        ...lines,
        end: (_step, _kept, all) => {
          latest = all;
        },
      }),
    );
    return latest.understood ?? (!latest.puzzling && steps.every(({ problems }) => problems.length === 0));
  } catch {
    return false;
  }
}

/** Reads on in a transcript for what its assistant was shown, and takes none of its words. A sub-agent's `changes` are listed. */
function survey(
  format: TranscriptFormat,
  file: File,
  from: unknown,
  changes: Turn[] = [],
): { bookmark: unknown; session: Kept } {
  const take = (turn: Turn, session: Kept): null => {
    const act = turn.form === 'action' && (turn.delegated || session.delegated) && actIn(turn.text)?.act;
    if (act === 'edit' || act === 'commit' || act === 'pull request') changes.push({ ...turn, delegated: false });
    if (isGenerated(turn)) notePhrases(session, samplePhrases(turn.text));
    session.since ??= timeOf(turn.at);
    return null;
  };
  let bookmark: { state: Kept };
  try {
    bookmark = Array.from(readJsonLines(file.path, from, linesOf(format, file, take))).at(-1)
      ?.bookmark as typeof bookmark;
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    // What cannot be unpacked may have held anything.
    return { session: { overflows: true }, bookmark: null };
  }
  const session = bookmark.state;
  return {
    session,
    bookmark: { ...bookmark, state: { ...session, paths: undefined, phrases: undefined, disclosures: undefined } },
  };
}

/** A sub-agent reports to the assistant, so what it was shown counts as shown to both. Returns what it changed. */
function takeFromDelegates(format: TranscriptFormat, file: File, session: Kept): Turn[] {
  const changes: Turn[] = [];
  const paths = new Set([file.path, ...format.delegates(file, session)]);
  for (const path of paths) {
    if (path === file.path) continue;
    session.delegateBookmarks ??= {};
    const { bookmark, session: theirs } = survey(
      format,
      { ...file, path },
      session.delegateBookmarks[path] ?? null,
      changes,
    );
    session.delegateBookmarks[path] = bookmark;
    for (const further of format.delegates({ ...file, path }, theirs)) paths.add(further);
    session.paths = Object.assign(session.paths ?? {}, theirs.paths);
    notePhrases(session, theirs.phrases ?? []);
    session.overflows ||= theirs.overflows;
    if (theirs.since && theirs.since < (session.since ?? Infinity)) session.since = theirs.since;
    session.disclosures = { ...session.disclosures, ...theirs.disclosures };
  }
  return changes;
}

export function readingOf(assistant: Connectable, { options }: Pick<FileToRead, 'options'>): Reading {
  return { assistant, actions: options?.actions === 'yes' };
}

export function readTranscript(format: TranscriptFormat, file: FileToRead): Iterable<Step> {
  const reading = readingOf(format.kind, file);
  let lookedAt: number | undefined;
  const take = (turn: Turn, session: Kept): Message[] => {
    const turns = [turn];
    if (isGenerated(turn) && turn.text !== '' && session.usedTools && lookedAt !== (session.related?.length ?? 0)) {
      session.since ??= timeOf(turn.at);
      turns.unshift(...takeFromDelegates(format, file, session));
      lookedAt = session.related?.length ?? 0;
    }
    return turns.flatMap((each) => messageOf(reading, session, each) ?? []);
  };
  return readJsonLines(file.path, file.bookmark, {
    ...linesOf(format, file, take),
    end(step, session, withOpenLine) {
      for (const turn of format.end?.(withOpenLine, file) ?? [])
        if (turn.text.length <= LONGEST_MESSAGE) step.items.push(...take(turn, session));
      const problems = formatProblems(withOpenLine);
      step.problems.push(...problems);
      // The next reading starts at the top, so that the problem ends once a prompt is found.
      if (problems.length > 0) step.bookmark = null;
    },
  });
}

/** All that a conversation's assistant and its sub-agents were shown. */
export function shownIn(format: TranscriptFormat, file: File): Shown {
  const { session } = survey(format, file, null);
  takeFromDelegates(format, file, session);
  return takeShown(session);
}

/** An assistant's transcripts, and after them its `logs` of older prompts. */
export function listTranscripts(kind: Connectable, root: string, logs: string[], scope?: Scope): Listing {
  const { paths, closed } = transcriptsIn(kind, root, scope);
  const listed = (path: string): Listing['files'] => [listedFile(path) ?? []].flat();
  // Last, so that a transcript is read before the log that repeats it.
  const last = logs.flatMap(listed).map((file) => ({ ...file, modified: 0 }));
  return { files: [...paths.flatMap(listed), ...last], closed };
}
