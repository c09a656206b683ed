import { strict } from 'chrono-node/en';
import { Unreadable } from './message.ts';

const ISO = /^(\d{4})-(\d\d)-(\d\d)T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?$/;
const DAY_AND_MONTH = /^(\d\d?)[/.-](\d\d?)[/.-]\d{2,4}\b/;
const ADVICE = 'Write it like 2026-03-02T09:30:00Z.';

/**
 * Reads a number as seconds up to the year 5138, and as milliseconds above that. As milliseconds, the smaller numbers
 * would all lie before 1974.
 */
function fromEpoch(value: number): number {
  return Math.round(value < 1e11 ? value * 1000 : value);
}

function fromText(text: string): number {
  const iso = ISO.exec(text);
  // Date.parse rolls 30 February over into March.
  if (iso) return new Date(`${iso[1]}-${iso[2]}-${iso[3]}`).getUTCDate() === Number(iso[3]) ? Date.parse(text) : NaN;
  if (/^\d{9,13}(\.\d+)?$/.test(text)) return fromEpoch(Number(text));
  const [, first, second] = (DAY_AND_MONTH.exec(text) ?? []).map(Number);
  if (first && second && first <= 12 && second <= 12 && first !== second) {
    throw new Unreadable('ambiguous_date', `The date could be day first or month first. ${ADVICE}`);
  }
  const [found] = text.length > 100 ? [] : strict.parse(text);
  if (!found || !(['year', 'month', 'day'] as const).every((part) => found.start.isCertain(part))) return NaN;
  return found.start.isCertain('hour') ? found.start.date().getTime() : found.start.date().setHours(0, 0, 0, 0);
}

/** A date as people and programs write one. Without a zone it is local time; without a time, the day's start. */
export function readDate(value: unknown): number {
  const moment =
    typeof value === 'string' ? fromText(value.trim()) : typeof value === 'number' ? fromText(String(value)) : NaN;
  if (moment >= Date.UTC(1800, 0) && moment < Date.UTC(9999, 0)) return moment;
  throw new Unreadable('bad_date', `The date cannot be read. ${ADVICE}`);
}
