function pick(value: unknown, paths: string[][]): unknown {
  if (paths.some((path) => path.length === 0) || typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((element) => pick(element, paths));
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, field]) => {
      const below = paths.filter(([first]) => first === key).map((path) => path.slice(1));
      return below.length > 0 ? [[key, pick(field, below)]] : [];
    }),
  );
}

/** `--fields a,b.c`. A path that the answer does not have is passed over, as optional fields come and go. */
export function keepFields(answer: object, fields: string): unknown {
  return pick(
    answer,
    ['contract', ...fields.split(',')].map((path) => path.trim().split('.')),
  );
}
