import type { Problem } from '../../contract/answers/sources.ts';
import { isConnectable, mirrorsDeletions } from '../../contract/source-kinds.ts';
import type { Gate } from '../../gate/gate.ts';
import type { HeldAtom } from '../../memory/atoms.ts';
import { MOST_PROBLEMS } from '../../memory/files.ts';
import type { Memory } from '../../memory/memory.ts';
import type { Source } from '../../memory/sources.ts';
import type { Clock } from '../../platform/clock.ts';
import { afterAnswers, type Pace } from '../../platform/pace.ts';
import { type Step, Unreadable } from '../../sources/message.ts';
import type { Store } from '../../store/store.ts';
import type { Backfill } from '../backfill.ts';
import type { Draft } from '../drafts.ts';
import type { Intake } from '../intake.ts';
import type { Labelling } from '../labelling.ts';
import { Mender } from '../mending/mending.ts';
import { asFirstRead } from '../rereading.ts';
import { shownWith, Turns } from '../turns.ts';

/** What one import has come to so far. */
export interface Tally {
  messages: number;
  added: number;
  known: number;
  forgotten: number;
  skipped: number;
  problems: Problem[];
}

export interface FileParts {
  store: Store;
  memory: Memory;
  gate: Gate;
  clock: Clock;
  intake: Intake;
  labelling: Labelling;
  backfill: Backfill;
  /** Sizes the transactions, in passages. */
  pace: Pace;
}

export interface FileJob {
  path: string;
  stamp: string;
  bytes?: number;
  /** The source as it is now, or null once it is no longer to be read. */
  source(): Source | null;
  steps(bookmark: unknown): AsyncGenerator<Step<Draft>>;
  tally(): Tally | undefined;
}

/** A message of more passages than this is stored in pieces. */
const LONGEST_WHOLE = 32;
const PIECE = 8;

const ALL_ERASED: Problem = {
  line: null,
  cause: 'erased',
  message: 'All that it says was erased with `dory forget`, and stays out.',
};

/** A revision stays whole, since it replaces what it lacks. */
function piecesOf(draft: Draft, source: Source): Draft[] {
  const { passages, revises, shown } = draft;
  if (passages.length <= LONGEST_WHOLE || revises) return [draft];
  const whole = { message: null, part: -1, piecesLeft: Math.ceil(passages.length / PIECE) };
  return Array.from({ length: whole.piecesLeft }, (_, at) => ({
    ...draft,
    // What any part of a paste quotes protects all of it.
    shown: at === 0 && isConnectable(source.kind) ? shownWith(draft) : shown && { ...shown, paths: [], phrases: [] },
    passages: passages.slice(at * PIECE, (at + 1) * PIECE),
    whole,
  }));
}

function passagesIn(drafts: readonly Draft[]): number {
  return drafts.reduce((sum, { passages }) => sum + passages.length, 0);
}

function* slices(drafts: readonly Draft[], pace: Pace): Generator<Draft[]> {
  let slice: Draft[] = [];
  let passages = 0;
  for (const draft of drafts) {
    slice.push(draft);
    passages += draft.passages.length;
    if (passages < pace.size) continue;
    yield slice;
    [slice, passages] = [[], 0];
  }
  if (slice.length > 0) yield slice;
}

function count(tally: Tally | undefined, { added = 0, known = 0, forgotten = 0, ...more }: Partial<Tally>): void {
  if (!tally) return;
  tally.added += added;
  tally.known += known;
  tally.forgotten += forgotten;
  tally.messages += more.messages ?? 0;
  tally.skipped += more.problems?.length ?? 0;
  tally.problems = [...tally.problems, ...(more.problems ?? [])].slice(0, MOST_PROBLEMS);
}

/** Gives the atoms that a file had before this reading, without those whose origins the reading has given. */
function unclaimedIn(memory: Memory, file: number, given: () => ReadonlySet<string> | undefined): () => HeldAtom[] {
  let held = memory.atoms.inFile(file);
  let size = 0;
  return () => {
    const origins = given();
    if (origins && origins.size !== size)
      [held, size] = [held.filter(({ origin }) => !origins.has(origin)), origins.size];
    return held;
  };
}

/**
 * Brings the store up to date with one file. It yields once it has asked for the first step, and after storing each,
 * so that other files get their turn. A file that fails is stamped too, so it waits until it changes.
 */
export async function* readFile(parts: FileParts, job: FileJob): AsyncGenerator<void> {
  const { memory, store, intake, labelling, backfill, pace } = parts;
  const { path, stamp } = job;
  const begun = job.source();
  if (!begun) return;
  const before = memory.files.find(begun.id, path);
  const file = before?.n ?? store.writeUnsynced(() => memory.files.rewind(begun.id, path));
  const keeper = isConnectable(begun.kind) ? new Turns(parts, file) : intake;
  const mayMend = !mirrorsDeletions(begun.kind) && (memory.mends.any || memory.mends.upgrade !== undefined);
  const mender = mayMend ? new Mender(memory, begun, file) : undefined;
  let bookmark = before?.bookmark ?? null;
  let problems: Problem[] | undefined;
  /** The passages that this reading has given, if it replaces the last one. */
  let origins: Set<string> | undefined;
  const unclaimed = mirrorsDeletions(begun.kind) ? unclaimedIn(memory, file, () => origins) : undefined;
  const steps = job.steps(bookmark);
  let forgotten = 0;
  let added = 0;
  let isWhole = true;
  const keep = async (drafts: readonly Draft[]): Promise<void> => {
    for (const slice of slices(drafts, pace)) {
      const source = job.source();
      if (!source) return;
      const kept = await pace.run(passagesIn(slice), () =>
        store.writeUnsynced((tx) => keeper.keep(tx, slice, { source, file, unclaimed })),
      );
      count(job.tally(), { ...kept, added: kept.added.length });
      forgotten += kept.forgotten;
      added += kept.added.length;
    }
  };
  const keepAll = async (items: readonly Draft[]): Promise<void> => {
    for (const some of mender ? slices(items, pace) : [items]) {
      if (!job.source()) return;
      const drafts = mender ? store.writeUnsynced((tx) => some.map((each) => mender.mend(tx, each))) : some;
      await keep(drafts.flatMap((draft) => piecesOf(draft, begun)));
    }
  };
  try {
    const first = steps.next();
    first.catch(() => {});
    yield;
    for (let next = await first; !next.done; next = await steps.next()) {
      await afterAnswers();
      const step = next.value;
      step.items = step.items.map((draft) => asFirstRead(parts, begun, draft));
      if (step.replaces) origins ??= new Set();
      for (const { passages } of step.items) for (const { origin } of passages) origins?.add(origin);
      await keepAll(step.items);
      if (!job.source()) return;
      count(job.tally(), { messages: step.items.length, problems: step.problems });
      problems = [...(problems ?? ((step.resumed && before?.problems) || [])), ...step.problems];
      problems = problems.slice(0, MOST_PROBLEMS);
      bookmark = step.bookmark ?? null;
      const state = { path, stamp: null, bookmark, problems };
      store.writeUnsynced(() => memory.files.save(begun.id, state));
      yield;
    }
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    [origins, isWhole] = [undefined, false];
    problems = [error.at(null), ...(problems ?? [])];
    count(job.tally(), { problems: [error.at(null)] });
  } finally {
    await steps.return(undefined);
  }
  if (!job.source()) return;
  if (!before) backfill.noteRead(job.bytes ?? 0, added);
  const edited = origins ? memory.atoms.inFile(file).filter(({ origin }) => !origins.has(origin)) : [];
  if (unclaimed && forgotten > 0 && forgotten >= (origins?.size ?? 0)) problems = [ALL_ERASED, ...(problems ?? [])];
  // An imported file may be deleted as soon as it is acknowledged. The other sources can be read again.
  store[begun.kind === 'import' ? 'write' : 'writeUnsynced']((tx) => {
    intake.release(tx, begun, edited);
    intake.succession.finish(tx, file, stamp);
    if (memory.labelQueue.release(tx, file)) tx.afterCommit(() => labelling.wake());
    if (isWhole) mender?.finish(tx);
    memory.files.save(begun.id, { path, stamp, bookmark, problems: problems ?? [] });
  });
}
