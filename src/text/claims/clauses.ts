import { isStopword, stem } from '../english.ts';
import type { Sentence } from '../sentences.ts';
import { fold, phrase } from '../word-list.ts';

/** A subject, a verb and the rest, without the words that only say that something is new or ended. */
export interface Clause {
  text: string;
  changes: boolean;
  adds: boolean;
  /** "No longer", "used to", "stopped". A plain "not" is `denies` alone. */
  ends: boolean;
  denies: boolean;
}

const SUPPOSES = phrase(String.raw`\b{if unless suppose supposing imagine pretend assume assuming whether hypothetically
  for_example e\.g let's_say said says claims wish}\b`);
const QUOTATION = /["“][^"“”]{25,}["”]/g;
const JOINT = phrase(
  String.raw`; |: (?=I |we |the |my |our )| [-–—]{1,2} |—|,? {but because although though whereas} |, {so which} |(?:,| and|, and| so| since) (?=(?:now )?(?:(?:I|we|it)[ ']|{my our the} (?:[\w-]+ ){1,3}{is are uses runs has}\b))`,
);
const OPENER = phrase(
  String.raw`^(?:(?:{now nowadays these_days lately recently currently today yesterday from_now_on going_forward then and
    also actually} |{as_of since starting last this} (?:this |last )?\w+ )|(?:{as_of since starting last this after} [^,]{1,30}|[\w ]{1,14}), )+`,
);
const CHANGES = phrase(
  String.raw`(?<!right |for |by )\bnow\b(?! that)|\b{nowadays these_days so_far instead again from_now_on going_forward as_of no_longer any_?more}\b`,
);
const ADDS = /\b(?:also|too|as well|another|additionally|sometimes|occasionally|alongside)\b/i;
const ENDED = phrase(
  String.raw` (?:no longer|(?<!(?:'m|am|is|are|get|got|be) )used to|{stopped quit gave_up given_up}(?= \w+ing\b))(?= )`,
);
const DENIED = /(?: (?:do|does)(?: not|n't)|(?<=\b(?:is|are|am|have|has))(?: not|n't))(?= )/i;
const ANY_MORE = / any ?(?:more|longer)\b/i;
const PADDING = phrase(
  String.raw` {now nowadays these_days so_far currently actually really just finally recently still also usually always absolutely
    definitely totally completely fully officially already mostly generally truly again from_now_on going_forward}\b`,
  'gi',
);
const SHORT_FORMS: Record<string, string> = { m: ' am', re: ' are', ve: ' have', s: ' is' };

function clauseOf(written: string, corrects: boolean): Clause {
  const spelled = written
    .replace(OPENER, (opener) => (/^(?:I|we|my|our|the)\b/i.test(opener) ? opener : ''))
    .replace(/(?<=\b(?:I|we|it))'(m|re|ve|s)\b/gi, (_, short: string) => SHORT_FORMS[short.toLowerCase()] as string)
    .replace(PADDING, '');
  const denied = DENIED.test(spelled.slice(0, 50));
  const ends = ENDED.test(spelled) || (denied && ANY_MORE.test(spelled));
  return {
    text: (denied ? spelled.replace(DENIED, '') : spelled)
      .replace(ENDED, '')
      .replace(ANY_MORE, '')
      .replace(/[.!,\s]+$/, ''),
    changes: corrects || ends || CHANGES.test(written),
    adds: ADDS.test(written),
    ends,
    denies: ends || denied,
  };
}

/** The clauses in which a sentence asserts something: none in a question, a supposition or a long quotation. */
export function clausesOf({ text, asks, corrects }: Sentence): Clause[] {
  if (asks || SUPPOSES.test(text)) return [];
  return text
    .replace(QUOTATION, '…')
    .split(JOINT)
    .map((written) => clauseOf(written.trim(), corrects));
}

/** The stems of a phrase's content words. */
export function termsOf(words: string): string[] {
  const all =
    fold(words)
      .replace(/'s\b/g, '')
      .match(/[\p{L}\p{N}]+(?:\.\d+)*[+#]{0,2}/gu) ?? [];
  return [...new Set(all.filter((word) => !isStopword(word)).map(stem))];
}

/** A run of capitalised words, as in "New York", "Fly.io" and "iPhone 15". For a pattern that heeds case. */
export const NAME = String.raw`\p{Ll}?\p{Lu}[\p{L}\p{N}&+#-]*(?:\.\p{Ll}+)?(?: (?:de |van |von |of )?(?!I\b)[\p{Lu}\d][\p{L}\p{N}&+#-]*){0,3}`;
const LEADING_NAME = new RegExp(`^(?:an? |the )?(?:Dr\\.? )?(${NAME})(?!['\\p{L}])`, 'u');

/** The name with which a phrase starts. */
export function nameAtStart(words: string): string | undefined {
  return LEADING_NAME.exec(words)?.[1];
}
