import { DoryError } from '../contract/errors.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import { UNLABELLED } from '../memory/atom-columns.ts';
import type { Source } from '../memory/sources.ts';
import type { Changes } from '../platform/changes.ts';
import type { Clock } from '../platform/clock.ts';
import type { ImportBookmark } from '../sources/imports/read-import.ts';
import { type ImportFile, nothingIn, planImport } from './import-plan.ts';
import type { Labelling } from './labelling.ts';
import type { Tally } from './reading/read-file.ts';
import { changeSource, type SourceParts, type SourcePlan, sourceRow } from './source-changes.ts';

interface ImportingParts extends SourceParts {
  clock: Clock;
  labelling: Labelling;
  progress: Changes;
}

export function whyNothing({ added, known, forgotten }: Tally): string | null {
  if (added > 0) return null;
  if (forgotten > 0) return known > 0 ? 'It was all imported before, or erased by you.' : 'You have erased all of it.';
  return known > 0
    ? 'All of it was imported before.'
    : "It holds only Dory's own output, or a project that is skipped.";
}

/** Whether all of these atoms were labelled. They are not while the model is missing. */
export async function labelled(
  { memory, progress, labelling }: ImportingParts,
  waiting: number[],
  cancel: AbortSignal,
): Promise<boolean> {
  const done = (): boolean => {
    while (waiting.length > 0 && memory.atoms.columns.state[waiting.at(-1) as number] !== UNLABELLED) waiting.pop();
    return waiting.length === 0;
  };
  await progress.until(() => done() || labelling.blocked, { cancel });
  return done();
}

function begin(
  parts: ImportingParts,
  planned: SourcePlan['source'],
  given: ImportFile,
  bookmark: ImportBookmark | null,
): { source: Source; file: number } {
  const { store, memory } = parts;
  return store.write((tx) => {
    const earlier = memory.sources.find('import', planned.path);
    if (earlier?.watched && earlier.id !== planned.id) changeSource(parts, { ...earlier, watched: false }, false);
    const source = changeSource(parts, planned, false);
    memory.imports.note(tx, source.id, given);
    return { source, file: memory.files.save(source.id, { path: source.path, stamp: null, bookmark, problems: [] }) };
  });
}

/** Has the reader take in a file of messages, and waits until they can be recalled unless the input says not to. */
export async function importMessages(
  parts: ImportingParts,
  given: ImportFile,
  input: Input<'import'>,
  cancel: AbortSignal,
): Promise<Answer<'import'>> {
  const { reading, progress, memory, log } = parts;
  const earlier = memory.sources.find('import', given.path);
  if (earlier) await progress.until(() => !reading.isReading(earlier.id), { cancel });
  const plan = planImport(parts, input, given);
  const { source, file } = begin(parts, plan.source, given, input.me ? { own: input.me } : null);
  const tally: Tally = { messages: 0, added: 0, known: 0, forgotten: 0, skipped: 0, problems: [] };
  const { format } = given;
  const answer = { ...sourceRow(source), notice: plan.notice, format, run_id: null, nothing_added: null };
  reading.scan(source.id);
  if (input.wait === false) return { ...answer, finished: false, ...tally };

  reading.tallies.set(source.id, tally);
  const read = await progress.until(() => !reading.isReading(source.id), { cancel });
  reading.tallies.delete(source.id);
  const trouble = reading.troubles.get(source.id);
  if (trouble)
    throw new DoryError('SOURCE_UNREADABLE', `The import stopped. ${trouble.message}`, { details: { ...tally } });
  if (read && tally.messages === 0 && !source.watched) {
    if (!plan.source.id) memory.sources.discard(source.id);
    throw nothingIn(format, tally.problems, tally.skipped);
  }
  if (read) log.note('import read', { source: source.id, format, added: tally.added, skipped: tally.skipped });
  const waiting = memory.labelQueue.newIn(file);
  return {
    ...answer,
    ...tally,
    run_id: (tally.added > 0 && memory.runs.latest(source.id)?.id) || null,
    nothing_added: read && tally.messages > 0 ? whyNothing(tally) : null,
    finished: read && (await labelled(parts, waiting, cancel)),
  };
}
