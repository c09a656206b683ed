import { basename, dirname, join } from 'node:path';
import { visibleNamesIn } from '../platform/links.ts';
import { isWithin } from '../platform/paths.ts';
import { realPath } from '../platform/repository.ts';
import { isDocument, isVault } from '../sources/listing.ts';
import { holdsCode, isCode, isInCodeTree, isWriting } from './source-code.ts';
import type { Sources } from './sources.ts';

const JOURNAL = 'journals?|journaling|diary|diaries|diario|diário|tagebuch|dagboek|日記|日记|일기';
const NAMES_A_JOURNAL = new RegExp(`(?<!\\p{L})(?:my|daily|private|personal)?(?:${JOURNAL})(?!\\p{L})`, 'iu');
const IS_A_JOURNAL = new RegExp(`^(?:(?:my|daily|private|personal)[ _-]?)?(?:${JOURNAL})$`, 'iu');
const PERSONAL_LIFE = /^(e?mail|maildir|messages|whatsapp|imessage)$/i;

/** A place, or a tie, which has no source. `folder` is the id of the innermost folder at or above its path. */
interface Whereabouts {
  path: string;
  folder: string;
  source?: string;
}

/** The path and each folder above it. */
function stepsOf(path: string): string[] {
  return dirname(path) === path ? [] : [path, ...stepsOf(dirname(path))];
}

function isNamed(step: string, name: RegExp): boolean {
  return name.test(basename(step).normalize());
}

function isMail(step: string): boolean {
  return isNamed(step, PERSONAL_LIFE) && !isInCodeTree(step);
}

/** A folder with a private name covers all that is in it. If it holds a program, it covers only the writing there. */
function covers(folder: string, path: string): boolean {
  if (folder === path && isCode(basename(path))) return false;
  return isWriting(basename(path)) || !holdsCode(folder);
}

/** Whether a folder on the way is called Journal or the like, and nothing more. Source code there is left out. */
export function isUnderJournal(path: string): boolean {
  return stepsOf(path).some((step) => isNamed(step, IS_A_JOURNAL) && covers(step, path));
}

/**
 * Why a new source at this path is contained unless the person says otherwise, as in "it looks like …". Code does not
 * excuse a journal here, since a source that starts open stays open for all that is written in it later.
 */
export function containedByDefault(path: string): string | null {
  const steps = stepsOf(path);
  if (isNamed(path, NAMES_A_JOURNAL) || steps.some((step) => isNamed(step, IS_A_JOURNAL))) return 'a journal';
  if (steps.some((step) => isMail(step) && (step === path || covers(step, path)))) return 'personal mail or messages';
  return isVault(path) ? 'a notes vault' : null;
}

/** Whether a journal, mail or a vault lies between a root that is not contained and this path, the path included. */
export function isContainedInside(root: string, path: string): boolean {
  return stepsOf(path)
    .filter((step) => step !== root && isWithin(step, root))
    .some((step) => ((isNamed(step, NAMES_A_JOURNAL) || isMail(step)) && covers(step, path)) || isVault(step));
}

/**
 * Has `judge` asked once about all the documents of a folder that these rules cannot tell apart. It is for one pass over
 * the places, since the disk may change.
 */
export function oncePerFolder<Verdict>(
  sources: Sources,
  judge: (at: Whereabouts) => Verdict,
): (at: Whereabouts) => Verdict {
  const kinds = new Map(sources.all().map(({ id, kind }) => [id, kind]));
  const known = new Map<string, Verdict>();
  return (at) => {
    const name = basename(at.path);
    // A conversation may have been held in a folder that is named like a document.
    const isPlain = kinds.get(at.source ?? '') === 'folder' && isDocument(name) && !isNamed(name, NAMES_A_JOURNAL);
    const key = (isPlain ? [at.folder, dirname(at.path), isWriting(name)] : [at.folder, at.path]).join('\0');
    if (!known.has(key)) known.set(key, judge(at));
    return known.get(key) as Verdict;
  };
}

/** Where the links in a folder lead that are named like a journal or mail. */
export function containedLinkTargets(folder: string): string[] {
  return visibleNamesIn(folder)
    .map((name) => join(folder, name))
    .filter((path) => (isNamed(path, NAMES_A_JOURNAL) || isMail(path)) && realPath(path) !== path)
    .map(realPath);
}
