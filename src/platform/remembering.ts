/** `work`, done once for a text that recurs. All is dropped when `most` results are held. */
export function remembering<Result extends NonNullable<unknown>>(
  most: number,
  work: (text: string) => Result,
): (text: string) => Result {
  const results = new Map<string, Result>();
  return (text) => {
    let result = results.get(text);
    if (result === undefined) {
      if (results.size >= most) results.clear();
      result = work(text);
      results.set(text, result);
    }
    return result;
  };
}
