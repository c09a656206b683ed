import { LRUCache } from 'lru-cache';

/** Returns `work` with a cache of its results, which keeps those of the `most` texts that were asked for last. */
export function remembering<Result extends NonNullable<unknown>>(
  most: number,
  work: (text: string) => Result,
): (text: string) => Result {
  const results = new LRUCache<string, Result>({ max: most });
  return (text) => {
    let result = results.get(text);
    if (result === undefined) {
      result = work(text);
      results.set(text, result);
    }
    return result;
  };
}
