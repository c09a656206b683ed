import { isStopword } from '../text/english.ts';
import type { Keywords } from './keywords.ts';
import type { TextOf } from './shortlist.ts';

const SCRIPTS = ['Han', 'Hangul', 'Cyrillic', 'Arabic', 'Devanagari', 'Greek', 'Hebrew', 'Thai'].map(
  (script) => new RegExp(`\\p{sc=${script}}`, 'gu'),
);
/** With less of its subject missing from memory, a question shares a language with it. */
const FOREIGN_SHARE = 0.5;
const ENGLISH_SHARE = 0.2;

/** It tells English from other languages in Latin letters, and those of other scripts from each other. */
function languageOf(text: string): number | 'english' | 'latin' {
  const script = SCRIPTS.findIndex((letters) => (text.match(letters)?.length ?? 0) * 5 > text.length);
  if (script >= 0) return script;
  const words = text.toLowerCase().match(/\p{L}{2,}/gu) ?? [];
  return words.filter(isStopword).length >= ENGLISH_SHARE * words.length ? 'english' : 'latin';
}

/** Whether a question is in another language than the atom that is closest to it in meaning. */
export function isForeign(question: string, keywords: Keywords, cosines: Float32Array, textOf: TextOf): boolean {
  if (keywords.missing.share < FOREIGN_SHARE) return false;
  let closest = 0;
  for (let n = 1; n < cosines.length; n++) if ((cosines[n] as number) > (cosines[closest] as number)) closest = n;
  const [asked, found] = [languageOf(question), languageOf(textOf(closest) ?? question)];
  // A command or a log has no function words either, so that alone makes no text foreign to an English question.
  return asked !== found && !(asked === 'english' && found === 'latin');
}
