/**
 * Returns `work` with a cache of up to `most` results. A full cache is emptied, since keeping track of which were used
 * last would cost as much as the work that is saved.
 */
export function remembering<Result extends NonNullable<unknown>>(
  most: number,
  work: (text: string) => Result,
): (text: string) => Result {
  const results = new Map<string, Result>();
  return (text) => {
    let result = results.get(text);
    if (result === undefined) {
      if (results.size === most) results.clear();
      result = work(text);
      results.set(text, result);
    }
    return result;
  };
}
