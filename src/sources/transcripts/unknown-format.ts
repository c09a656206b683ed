import type { Problem } from '../../contract/answers/sources.ts';
import { isRecord } from '../../contract/records.ts';
import { UNKNOWN_FORMAT } from '../../contract/source-kinds.ts';
import type { Session, Turn } from './session.ts';

/** Three words, or a few letters of a script that writes no spaces. */
const PROSE = /\p{L}[,.]? \p{L}{1,40},? \p{L}|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{4}/u;
const NAMES_A_PLACE = /cwd|path|dir|folder|root|project/i;
const DEEPEST = 12;

function holdsProse(value: unknown, depth = 0): boolean {
  if (typeof value === 'string') return PROSE.test(value);
  if (depth > DEEPEST || !(isRecord(value) || Array.isArray(value))) return false;
  return Object.entries(value).some(([key, each]) => !NAMES_A_PLACE.test(key) && holdsProse(each, depth + 1));
}

/** Notes whether a record was understood. `record` is null for one that is known to hold nobody's turn. */
export function noteUnderstanding(session: Session, turns: readonly Turn[], record: unknown): void {
  if (session.understood) return;
  if (session.delegated || turns.some(({ role, doubtful }) => role === 'person' && !doubtful))
    session.understood = true;
  else if (turns.every(({ role }) => role === 'person') && holdsProse(record)) session.puzzling = true;
}

/** The problem of a transcript that holds words, and no prompt that its reader can tell as one. */
export function formatProblems({ understood, puzzling }: Session): Problem[] {
  const message =
    'It is in a format that this Dory does not know, so no prompt was read from it. Upgrade Dory, or report the name and version of the assistant.';
  return puzzling && !understood ? [{ line: null, cause: UNKNOWN_FORMAT, message }] : [];
}
