import Table from 'cli-table3';
import type { ReachSummary } from '../../src/contract/answers/fields.ts';
import type { Answers, Contract } from '../../src/contract/answers/index.ts';
import { sharingText } from '../../src/contract/gate-words.ts';
import { localDay } from '../../src/contract/plain-text.ts';

export { dayAndTime } from '../../src/contract/plain-text.ts';

export type Renderers<Names extends Contract> = { [Name in Names]: (answer: Answers[Name]) => string };

type Cell = string | number | null | undefined;

const BORDERS =
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid middle';
const NO_BORDERS = Object.fromEntries(BORDERS.split(' ').map((name) => [name, '']));
const NARROWEST_TEXT = 30;

/** Breaks at spaces only, so that nothing is lost and a long path or id can still be copied. */
export function wrapped(text: string, width: number): string {
  return text.replace(new RegExp(`(?=.{${width + 1}})(.{1,${width}}|\\S+) `, 'gu'), '$1\n');
}

/** Aligned columns under an optional header. At a terminal the last column wraps to fit. */
export function table(head: string[] | null, rows: Cell[][]): string {
  const cells = [...(head ? [head] : []), ...rows].map((row) => row.map((cell) => String(cell ?? '')));
  const last = (cells[0]?.length ?? 1) - 1;
  const widths = Array.from({ length: last }, (_, at) => Math.max(...cells.map((row) => row[at]?.length ?? 0)) + 2);
  const room = (process.stdout.columns || 10_000) - widths.reduce((sum, width) => sum + width, 0) - 2;
  const grid = new Table({
    chars: NO_BORDERS,
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 2, compact: true },
  });
  for (const row of cells) grid.push(row.with(last, wrapped(row[last] ?? '', Math.max(NARROWEST_TEXT, room))));
  return grid.toString().replace(/ +$/gm, '');
}

/** A table of labels and values, which leaves out the rows whose value is empty. */
export function facts(rows: [string, Cell | false][]): string {
  return table(
    null,
    rows.flatMap(([label, value]) => (value || value === 0 ? [[label, value]] : [])),
  );
}

export function paragraphs(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

export function day(moment: string | null | undefined): string {
  return moment ? localDay(moment) : 'undated';
}

/** The last line of every gated read. It does not depend on what was withheld. */
export function reachLine(reach: ReachSummary): string {
  return reach.revealed
    ? 'Shown to you in full, whatever assistants may hear.'
    : `${reach.assistant} hears ${sharingText(reach)}. --reveal shows you all.`;
}
