// What the person decides about single atoms. A stricter word travels, and a looser one stays where it was given.

import { KINDS, REVIEWS } from '../contract/labels.ts';
import { SEVERED } from '../memory/atoms.ts';
import type { Memory } from '../memory/memory.ts';
import { rewordingsOf } from '../memory/versions.ts';
import type { Transaction } from '../store/store.ts';
import type { NoticeBook } from './notice-book.ts';
import type { NoticeOf, NoticeRecord } from './records.ts';
import type { Entry, Register, Told } from './register.ts';

export interface AtomNoticeParts {
  memory: Memory;
  book: NoticeBook;
  register: Register;
}

const BY_STRICTNESS = ['open', 'everywhere', 'accepted', 'dismissed'];

function strictnessOf(review: number): number {
  return BY_STRICTNESS.indexOf(REVIEWS[review] ?? 'open');
}

function eachBit(labels: number): number[] {
  return Array.from({ length: 31 }, (_, at) => labels & (1 << at)).filter(Boolean);
}

/** No kind is stricter than another, so all machines take the latest, and agree on one where two were given at once. */
function latestKind(records: readonly NoticeRecord[]): NoticeOf<'kind'> | undefined {
  const rank = ({ version, kind }: NoticeOf<'kind'>): number =>
    version * (KINDS.length + 1) + (kind ? KINDS.indexOf(kind) + 1 : 0);
  return records
    .flatMap(({ notice }) => (notice.type === 'kind' ? notice : []))
    .sort((first, second) => rank(second) - rank(first))[0];
}

/** Makes notices of what has changed about an atom since `told`, and lifts those that no longer hold. */
export function noteChanges(tx: Transaction, book: NoticeBook, { key, ...told }: Entry, now: Told): void {
  const [before, labels] = [told.labels ?? 0, now.labels ?? 0];
  const records = book.about(key);
  for (const { id, notice } of records) {
    const isLifted =
      (notice.type === 'label' && (notice.bit & before & ~labels) !== 0) ||
      (notice.type === 'review' && now.review !== told.review) ||
      (notice.type === 'kind' && now.kind !== told.kind);
    if (isLifted) book.lift(tx, id);
  }
  for (const bit of eachBit(labels & ~before)) book.add(tx, { type: 'label', key, bit });
  if (now.review !== told.review) book.add(tx, { type: 'review', key, review: now.review });
  if (now.kind !== told.kind)
    book.add(tx, { type: 'kind', key, kind: now.kind, version: (latestKind(records)?.version ?? 0) + 1 });
}

/** Gives an atom another machine's labels and review, where those are stricter. */
export function tighten(
  tx: Transaction,
  { memory, register }: AtomNoticeParts,
  n: number,
  { labels = 0, review = 0 }: { labels?: number; review?: number },
): void {
  const told = register.enter(tx, n);
  const own = tx.sql<number>('SELECT review FROM atoms WHERE n = ?').pluck().get(n) ?? 0;
  const isStricter = strictnessOf(review) > strictnessOf(own);
  if (labels !== 0) memory.transitions.relabel(tx, n, { enforced: labels });
  if (isStricter) memory.transitions.relabel(tx, n, { review: REVIEWS[review] ?? 'dismissed' });
  register.setTold(tx, n, {
    labels: told.labels === null ? null : told.labels | labels,
    review: isStricter ? review : told.review,
    kind: told.kind,
  });
}

/** An atom may have been reworded before the machine that tightened it heard of that. This is then news to all. */
export function tightenRewordings(tx: Transaction, memory: Memory, n: number, enforced: number): void {
  for (const later of enforced === 0 ? [] : rewordingsOf(memory, n))
    memory.transitions.relabel(tx, later, { enforced });
}

/** Does to an atom what a notice about it says. */
export function applyToAtom(tx: Transaction, parts: AtomNoticeParts, n: number, { notice }: NoticeRecord): void {
  const { memory, book, register } = parts;
  if (notice.type === 'label') {
    tighten(tx, parts, n, { labels: notice.bit });
    tightenRewordings(tx, memory, n, notice.bit);
  } else if (notice.type === 'review') tighten(tx, parts, n, { review: notice.review });
  else if (notice.type === 'correction' && notice.correction.ruleId) memory.transitions.retire(tx, n, SEVERED);
  else if (notice.type === 'kind') {
    const { kind } = latestKind(book.about(notice.key)) ?? notice;
    memory.transitions.relabel(tx, n, { overrides: { kind } });
    register.setTold(tx, n, { ...(register.entryOf(n) as Entry), kind });
  }
}
