import { KINDS, ROLES } from '../contract/labels.ts';
import type { Core } from '../daemon/services.ts';
import { DEPARTED } from '../memory/atoms.ts';
import type { Source } from '../memory/sources.ts';
import { ALL_TOPICS, PERSONAL } from '../text/labels/bits.ts';
import { type Draft, indexedText, type Passage, passageOf } from './drafts.ts';

/** A passage of a document, where it has just been read. */
export interface Arrival {
  source: Source;
  file: number;
  draft: Draft;
  passage: Passage;
  origin: string;
}

interface Held {
  n: number;
  origin: string;
  title: string | null;
  place: number;
  retired: number;
}

/** The first of these atoms that has the passage's very words and speaker, and loses nothing by following it. */
function earlierSelf({ store, memory }: Core, arrival: Arrival, candidates: readonly number[]): Held | undefined {
  const { source, file, draft, passage } = arrival;
  const same = store.sql<Held>(`SELECT a.n, origin, title, place, retired FROM atoms a
    CROSS JOIN passages ON atom = a.n CROSS JOIN places p ON p.n = place
    WHERE a.n = ? AND source = ? AND file IN (${DEPARTED}, ?) AND retired <> 2
      AND text = ? AND role = ? AND speaker IS ? AND kind = ?`);
  const said = [passage.text, ROLES.indexOf(draft.role), draft.speaker, KINDS.indexOf(passage.kind)];
  for (const n of candidates) {
    const held = same.get(n, source.id, file, ...said);
    if (!held) continue;
    // A workspace's title says whether a task is active or on hold, which is a new statement.
    if (passage.kind === 'task' && draft.speaker !== null && held.title !== draft.title) continue;
    // What drew on a contained passage must not be released with it.
    const released = memory.places.get(held.place)?.contained && !memory.places.isContainedPath(draft.place ?? '');
    if (!released || held.retired) return held;
  }
  return undefined;
}

/** Labels and rule matches only add up. The atom is judged again in its new place before it is said. */
function relocate({ store, memory, index, gate }: Core, n: number, { source, file, draft, origin }: Arrival): void {
  const { atoms, places } = memory;
  const { text, title } = atoms.read(n);
  const { terms } = passageOf(text, draft.title);
  if (title !== draft.title) index.replaceTerms(n, indexedText(title, text), terms);
  const was = store
    .sql<{ place: number; conversation: number; retired: number }>(
      'SELECT place, conversation, retired FROM atoms WHERE n = ?',
    )
    .get(n);
  store.sql('UPDATE passages SET origin = ?, ref = ?, title = ? WHERE atom = ?').run(origin, draft.ref, draft.title, n);
  // The person's word on its labels was given before they saw the new heading or file name.
  store
    .sql(`UPDATE atoms SET place = :place, conversation = :conversation, file = iif(file IS NULL, NULL, :file),
      length = :length, topics = topics | (:inherited & ~inherited & ${ALL_TOPICS}),
      domain = iif(:inherited & ~inherited & ${PERSONAL} AND domain = 'work', NULL, domain),
      inherited = inherited | :inherited, labeller = NULL, due = 1 WHERE n = :n`)
    .run({
      ...{ n, file, length: terms.length, inherited: draft.inherited },
      place: places.at(source, draft.place),
      conversation: atoms.conversation(source.id, draft.conversation),
    });
  atoms.meaning.drop(n);
  // An assistant's is read when it is labelled, unless it is retired.
  if (ROLES[atoms.columns.role[n] ?? 0] !== 'assistant' || was?.retired) atoms.meaning.read(n);
  atoms.refresh(n);
  gate.rules.meet(n);
  atoms.dropIfEmpty(was?.conversation);
  places.dropIfEmpty(was?.place ?? 0);
}

/**
 * Whether one of the candidates is this passage under its old file name or headings. That atom then moves here with
 * its id, date, run, corrections and all that derives from it. Call inside a transaction.
 */
export function followMove(core: Core, arrival: Arrival, candidates: readonly number[]): boolean {
  const held = earlierSelf(core, arrival, candidates);
  if (!held) return false;
  const rewordings = core.store
    .sql<number>(`SELECT a.n FROM passages CROSS JOIN atoms a ON a.n = atom
      WHERE origin = ? AND place = ? AND file IS NULL`)
    .pluck()
    .all(held.origin, held.place);
  for (const n of [held.n, ...rewordings]) relocate(core, n, arrival);
  return true;
}
