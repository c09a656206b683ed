/** Stands for the lines that were left out of a paste. */
export const FOLD = /^\[… \d+ repeated lines\]$/gm;

/** What differs between two runs of the same line: the time, a duration, and how far a job has got. */
const PASSING =
  /(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?|\b\d{1,9}(?:\.\d{1,9})? ?(?:[mµn]?s\b|%)/g;
const NUMBER = /\b[0-9a-f]{7,64}\b|\d+/g;
/** Lines that differ in their numbers alone may be the rows of a table, until there are more than this. */
const MOST_ALIKE = 12;
const SHORTEST_RUN = 3;

/** A paste without its runs of lines that it has had before. Each run leaves a mark, and its last line if that is new. */
export function withoutRepeats(paste: string): string {
  const [seen, alike] = [new Set<string>(), new Map<string, number>()];
  const kept: string[] = [];
  let run: { line: string; isNew: boolean }[] = [];
  const endRun = (): void => {
    const last = run.findLastIndex(({ line }) => line.trim() !== '');
    const folded = run.slice(0, run[last]?.isNew ? last : last + 1);
    const telling = folded.filter(({ line }) => /[\p{L}\p{N}]{2}/u.test(line)).length;
    if (telling >= SHORTEST_RUN) kept.push(`[… ${telling} repeated lines]`);
    for (const { line } of run.slice(telling >= SHORTEST_RUN ? folded.length : 0)) kept.push(line);
    run = [];
  };
  for (const line of paste.split('\n')) {
    const same = line.trim().replace(PASSING, '');
    const form = same.replace(NUMBER, '0');
    const count = (alike.get(form) ?? 0) + 1;
    if (seen.has(same) || count > MOST_ALIKE) run.push({ line, isNew: !seen.has(same) });
    else {
      endRun();
      kept.push(line);
    }
    seen.add(same);
    alike.set(form, count);
  }
  endRun();
  return kept.join('\n');
}
