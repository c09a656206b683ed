import type { Problem } from '../contract/answers/sources.ts';
import { refusalOf } from '../platform/refusals.ts';
import { Unreadable } from './message.ts';

/** Why a file or folder could not be read. */
export function problemOf(error: unknown): Problem {
  return error instanceof Unreadable ? error.at(null) : refusalOf(error);
}
