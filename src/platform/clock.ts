/** Milliseconds since 1970. */
export type Clock = () => number;

export const MINUTE = 60_000;
export const HOUR: number = 60 * MINUTE;
export const DAY: number = 24 * HOUR;

/** Writes a time in ISO form, with a fraction of a second only where there is one. */
export function iso(moment: number): string {
  return new Date(moment).toISOString().replace('.000Z', 'Z');
}
