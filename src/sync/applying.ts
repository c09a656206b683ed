// Does here what other machines' notices say. Each step can be done again, so a crash loses none.

import type { Standing } from '../continuity/standing.ts';
import { type ForgettingParts, forgetMarks } from '../ingest/forgetting.ts';
import { changeSource } from '../ingest/source-changes.ts';
import { rewordingsOf } from '../memory/versions.ts';
import type { Clock } from '../platform/clock.ts';
import { Pace } from '../platform/pace.ts';
import { isWithin } from '../platform/paths.ts';
import type { Transaction } from '../store/store.ts';
import { Marks } from '../text/marks.ts';
import { taskTerms } from '../text/task-wording.ts';
import { type AtomNoticeParts, applyToAtom } from './atom-notices.ts';
import { subjectOf, withPaths } from './decisions.ts';
import { PortablePaths } from './portable-paths.ts';
import type { Notice, NoticeOf, NoticeRecord } from './records.ts';

export interface ApplyingParts extends AtomNoticeParts, ForgettingParts {
  standing: Standing;
  clock: Clock;
}

function ofType<Type extends Notice['type']>(records: readonly NoticeRecord[], type: Type): NoticeOf<Type>[] {
  return records.flatMap(({ notice }) => (notice.type === type ? (notice as NoticeOf<Type>) : []));
}

function inSlices<Item>(
  { store }: ApplyingParts,
  items: readonly Item[],
  write: (tx: Transaction, item: Item) => void,
): Promise<void> {
  return store.writeEach(new Pace(10, 2000), items, write);
}

/** Enters notices in the book. Erased words are kept out from this moment, and `applyNotices` finds those that are here. */
export function enterNotices(parts: ApplyingParts, lines: readonly string[]): Promise<void> {
  const { book, memory } = parts;
  return inSlices(parts, lines, (tx, line) => {
    const { id, notice } = JSON.parse(line) as NoticeRecord;
    const isKnown = notice.type === 'forgotten' && memory.forgotten.has(notice.mark);
    if (book.add(tx, notice, { id, pending: !isKnown }) && notice.type === 'forgotten')
      memory.forgotten.add(tx, notice.mark);
  });
}

/** Whoever reworded an atom before a rule arrived did not know of it, so it holds for the new words too. */
function coverRewordings(parts: ApplyingParts, arrived: readonly string[]): Promise<void> {
  const { memory, gate } = parts;
  const rewordings = memory.corrections.all().filter(({ replacementId }) => replacementId !== null);
  const isSpared = (id: string): boolean => !arrived.includes(id) || rewordings.some(({ ruleId }) => ruleId === id);
  const spared = gate.rules.all().flatMap(({ id }) => (isSpared(id) ? id : []));
  return inSlices(parts, rewordings, (tx, { atomId }) => {
    for (const n of memory.atoms.present(memory.atoms.ofLineage(atomId)))
      for (const later of rewordingsOf(memory, n)) gate.rules.succeeded(tx, n, later, spared);
  });
}

async function applyRules(parts: ApplyingParts, records: readonly NoticeRecord[]): Promise<void> {
  const { gate } = parts;
  const known = new Set(gate.rules.all().map(({ id }) => id));
  const [aliases, statements] = [ofType(records, 'alias'), ofType(records, 'statement')];
  const coverOf = (id: string): Parameters<typeof gate.rules.extend>[1] => ({
    aliases: aliases.flatMap(({ rule, alias }) => (rule === id ? alias : [])),
    statements: statements.flatMap(({ rule, statement }) => (rule === id ? statement : [])),
  });
  const added = new Map(ofType(records, 'rule').map(({ rule }) => [rule.id, rule]));
  if (added.size > 0) await gate.rules.restore([...added.values()].map((rule) => ({ ...rule, ...coverOf(rule.id) })));
  const arrived = [...added.keys()].filter((id) => !known.has(id));
  if (arrived.length > 0) await coverRewordings(parts, arrived);
  for (const id of new Set([...aliases, ...statements].map(({ rule }) => rule)))
    await gate.rules.extend(id, coverOf(id));
}

/** Stricter labels spread to every copy of a statement, as they did where they were given. */
async function spreadLabels(parts: ApplyingParts, corrections: readonly NoticeOf<'correction'>[]): Promise<void> {
  const { atoms, transitions } = parts.memory;
  for (const enforced of new Set(corrections.flatMap(({ correction }) => correction.labels || []))) {
    const marks = corrections.flatMap(({ correction }) =>
      correction.labels === enforced ? correction.marks.split(' ') : [],
    );
    await inSlices(parts, [...(await atoms.holding(new Marks(marks), false)).keys()], (tx, n) => {
      if (atoms.present([n]).length > 0) transitions.relabel(tx, n, { enforced });
    });
  }
}

/** A folder that this machine does not read is contained as a removed source is, in all its clones. */
function containFolder(parts: ApplyingParts, path: string): void {
  const { memory, clock } = parts;
  if (memory.boundaries.isContainedPath(path)) return;
  const inside = memory.sources.own().filter((each) => each.kind === 'folder' && isWithin(each.path, path));
  for (const source of inside)
    if (!source.contained) changeSource(parts, { ...source, contained: true, options: {} }, false);
  if (inside.some((each) => each.path === path)) return;
  const source = { kind: 'folder', path, domain: null, contained: true, watched: true, state: 'removed' } as const;
  changeSource(parts, { ...source, addedAt: clock() }, false);
}

/** Applies what needs no look at all atoms, and gives the notice as it stands in this store. */
function applyAtOnce(tx: Transaction, parts: ApplyingParts, record: NoticeRecord, paths: PortablePaths): Notice {
  const { memory, gate, register } = parts;
  const notice = withPaths(record.notice, paths);
  const atoms = 'key' in notice && notice.key !== null ? register.withKey(notice.key).map(({ atom }) => atom) : [];
  for (const n of atoms) applyToAtom(tx, parts, n, record);
  if ('folders' in notice) for (const folder of notice.folders.toReversed()) memory.folders.restore(tx, folder);
  if (notice.type === 'seal') gate.projects.seal(tx, { project: notice.path, folder: notice.folders[0]?.id });
  if (notice.type === 'contained folder') containFolder(parts, notice.path);
  if (notice.type === 'contained source')
    for (const source of memory.sources.all().filter(({ id, contained }) => id === notice.source && !contained))
      changeSource(parts, { ...source, contained: true, options: { ...source.options, opened: undefined } }, false);
  if (notice.type !== 'correction') return notice;
  // A passage that both machines read has an id of its own on each.
  const atomId = atoms[0] === undefined ? notice.correction.atomId : memory.atoms.read(atoms[0]).lineage;
  memory.corrections.restore(tx, { ...notice.correction, atomId });
  return { ...notice, correction: { ...notice.correction, atomId } };
}

async function applyErasures(parts: ApplyingParts, records: readonly NoticeRecord[]): Promise<void> {
  const { store, memory, register, erasing } = parts;
  const [erased, marks] = [ofType(records, 'erased'), ofType(records, 'forgotten').map(({ mark }) => mark)];
  const atoms: number[] = [];
  await new Pace(100, 5000).each(erased, (some) => {
    for (const { key } of some) atoms.push(...register.withKey(key).map(({ atom }) => atom));
  });
  if (atoms.length > 0) store.write((tx) => erasing.condemn(tx, memory.derivations.closure(atoms)));
  if (marks.length > 0) await forgetMarks(parts, marks);
  if (erased.length + marks.length > 0) await erasing.finish();
}

/**
 * Applies all that is pending but the moves, and returns whether there was any. Unless every machine's notices `areWhole`,
 * what adds to a rule waits for that rule, which may lie in a file that has yet to come.
 */
export async function applyNotices(parts: ApplyingParts, areWhole: boolean): Promise<boolean> {
  const { store, memory, gate, book } = parts;
  const pending = book.pending();
  const rules = new Set([...gate.rules.all(), ...ofType(pending, 'rule').map(({ rule }) => rule)].map(({ id }) => id));
  const waits = ({ notice }: NoticeRecord): boolean =>
    notice.type === 'move' ||
    ((notice.type === 'alias' || notice.type === 'statement') && !areWhole && !rules.has(notice.rule));
  const records = pending.filter((each) => !waits(each));
  if (records.length === 0) return false;
  const [paths, subjects] = [new PortablePaths('received'), new Map<string, string | null>()];
  await inSlices(parts, records, (tx, each) => subjects.set(each.id, subjectOf(applyAtOnce(tx, parts, each, paths))));
  await applyRules(parts, records);
  await spreadLabels(parts, ofType(records, 'correction'));
  for (const { run } of ofType(records, 'revert'))
    await memory.reverts.set(
      store.write((tx) => memory.runs.restore(tx, run)),
      true,
    );
  await applyErasures(parts, records);
  await inSlices(parts, records, (tx, { id }) => book.setApplied(tx, id, subjects.get(id)));
  return true;
}

/** Makes the moves on tasks whose atoms are here by now. Returns whether there were any. */
export async function applyMoves(parts: ApplyingParts): Promise<boolean> {
  const { memory, register, book, standing } = parts;
  const numberOf = (key: string): number | undefined =>
    memory.atoms.present(register.withKey(key).map(({ atom }) => atom))[0];
  const due = book
    .pending()
    .filter(({ notice }) => notice.type === 'move' && numberOf(notice.key) && numberOf(notice.task ?? notice.key));
  // The moves that follow from corrected atoms are found first, since they would otherwise be made twice.
  if (due.length > 0) standing.tasks.catchUp();
  await inSlices(parts, due, (tx, { id, notice }) => {
    const { key, move, named, by: assistant, at, ...on } = notice as NoticeOf<'move'>;
    const [atom, task] = [numberOf(key), on.task === null ? null : numberOf(on.task)];
    if (atom === undefined || task === undefined) return;
    const terms = named ? taskTerms(memory.atoms.read(atom).text) : [];
    if (!standing.tasks.has({ atom, move, at })) standing.tasks.record(tx, { move, atom, task, terms, assistant, at });
    book.setApplied(tx, id);
  });
  return due.length > 0;
}
