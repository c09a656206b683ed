/** The weights of a fitted linear model, or the features that they multiply, by name. */
export type Weights = Record<string, number>;

export function sum(weights: Weights | undefined, features: Weights): number {
  let total = 0;
  for (const name in features) total += (weights?.[name] ?? 0) * (features[name] as number);
  return total;
}
