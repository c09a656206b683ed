// Which numbers go into which batch. A change rewrites its batch, and each batch is a line of every manifest.

export interface Span {
  first: number;
  last: number;
  /** How many of its numbers travel. */
  count: number;
}

/** Each full block of so many numbers is one batch. */
const BLOCK = 4096;
/** In the last block, so many batches of one size become one of the next. */
const MERGED = 8;

/** The spans of the numbers below `end`. `earlier` are those of the last plan, which stay where they can. */
export function planSpans(
  earlier: readonly Span[],
  end: number,
  countIn: (first: number, last: number) => number,
): Span[] {
  const spanOf = (first: number, last: number): Span => ({ first, last, count: countIn(first, last) });
  const full = Array.from({ length: Math.floor(end / BLOCK) }, (_, at) => spanOf(at * BLOCK, (at + 1) * BLOCK - 1));
  const start = full.length * BLOCK;
  const open = earlier.filter(({ first }) => first >= start).map(({ first, last }) => spanOf(first, last));
  const fresh = spanOf((open.at(-1)?.last ?? start - 1) + 1, end - 1);
  if (fresh.count > 0) open.push(fresh);
  for (let size = MERGED; size < BLOCK; size *= MERGED) {
    const small = open.slice(open.findLastIndex(({ count }) => count >= size) + 1);
    if (small.length >= MERGED)
      open.splice(-small.length, small.length, spanOf((small[0] as Span).first, (small.at(-1) as Span).last));
  }
  return [...full, ...open];
}
