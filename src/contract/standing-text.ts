import type { Part, StandingState } from './answers/continuity.ts';
import type { Line } from './answers/fields.ts';
import { counted, localDay } from './plain-text.ts';

type Entry = StandingState['entries'][number];

const HEADINGS: Record<Part, string> = {
  hold: 'On hold',
  active: 'Active task',
  interrupted: "The person's task before that, not finished",
  archive: 'Earlier task',
  decision: 'Recent decisions',
  lesson: 'Lessons',
  pinned: 'Answers to pinned questions',
  person: 'Who the person is',
  preference: 'How they like to work',
  project: 'About this project',
  general: 'Also worth knowing',
};

export const OUTCOMES: Record<NonNullable<Entry['outcome']>, string> = {
  done: 'finished',
  dropped: 'dropped',
  set_aside: 'set aside',
};

/** Counts of what the reader may hear, and no memory text. */
export function statusLine({ holds, entries }: { holds: number; entries: Pick<Entry, 'part'>[] }): string {
  const count = (part: Part): number => entries.filter((entry) => entry.part === part).length;
  const listed = count('hold') < holds ? ` (${count('hold')} listed; \`dory task show\` has all)` : '';
  const active = count('active') > 0 ? '1 active task' : 'no active task';
  return `Status: ${holds} on hold${listed}, ${active}, ${counted(count('decision'), 'recent decision')}.`;
}

function heading({ part, by, at, outcome }: Entry): string {
  if (by === undefined) return `${HEADINGS[part]}:`;
  const act = outcome ? OUTCOMES[outcome] : 'held';
  return `${HEADINGS[part]} (${act} by ${by ?? 'the person'}${at ? ` on ${localDay(at)}` : ''}):`;
}

/** The lines under their headings. One that belongs in two places is written once. */
export function standingLines({ entries }: StandingState, lines: Line[], written: (line: Line) => string): string[] {
  const left = new Set(lines);
  const of = (ids: string[]): string[] =>
    ids
      .flatMap((id) => lines.find(({ atom_id }) => atom_id === id) ?? [])
      .map((line) => (left.delete(line) ? written(line) : `See ${line.handle} above.`));
  const headed = entries.flatMap((entry, at) => [
    ...(entry.by === undefined && entries[at - 1]?.part === entry.part ? [] : [heading(entry)]),
    ...of(entry.atom_ids),
    ...(entry.detail_ids.length > 0 ? [entry.by === undefined ? 'Latest request within it:' : 'Why:'] : []),
    ...of(entry.detail_ids),
  ]);
  return [...headed, ...(left.size > 0 ? ['On this prompt:', ...[...left].map(written)] : [])];
}
