import { basename, dirname } from 'node:path';
import { isWithin } from '../platform/paths.ts';
import { isVault } from '../sources/listing.ts';

const JOURNAL = 'journals?|journaling|diary|diaries|diario|diário|tagebuch|dagboek|日記|日记|일기';
const NAMES_A_JOURNAL = new RegExp(`(?<!\\p{L})(?:my|daily|private|personal)?(?:${JOURNAL})(?!\\p{L})`, 'iu');
const IS_A_JOURNAL = new RegExp(`^(?:(?:my|daily|private|personal)[ _-]?)?(?:${JOURNAL})$`, 'iu');
const PERSONAL_LIFE = /^(e?mail|maildir|messages|whatsapp|imessage)$/i;

function looksLike(path: string): string | null {
  if (NAMES_A_JOURNAL.test(basename(path).normalize())) return 'a journal';
  return isVault(path) ? 'a notes vault' : null;
}

/** Whether any folder on the way is called Journal or the like, and nothing more. */
export function isUnderJournal(path: string): boolean {
  return path.split('/').some((name) => IS_A_JOURNAL.test(name.normalize()));
}

/** Why a new source at this path is contained unless the person says otherwise, as in "it looks like …". */
export function containedByDefault(path: string): string | null {
  if (isUnderJournal(path)) return 'a journal';
  return PERSONAL_LIFE.test(basename(path)) ? 'personal mail or messages' : looksLike(path);
}

/** Whether a journal or a vault lies between a root that is not contained and this path, the path included. */
export function isContainedInside(root: string, path: string): boolean {
  for (let step = path; step !== root && isWithin(step, root); step = dirname(step)) {
    if (looksLike(step)) return true;
  }
  return false;
}
