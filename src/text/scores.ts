import type { Kind } from '../contract/labels.ts';
import { OCCUPATIONS } from './claims/life-claims.ts';
import { PARTICULAR } from './kinds.ts';
import type { Sentence } from './sentences.ts';
import { phrase } from './word-list.ts';

/** Each from 0 to 3. */
export interface Scores {
  /** How long it stays true. */
  longevity: number;
  /** In how many conversations it would be of use. */
  reuse: number;
  /** What it costs to act without knowing it. */
  impact: number;
  /** How hard it would be to guess. */
  uniqueness: number;
}

/** In `columns.worth`, the bit above the four scores. */
const SAYS_WHO = 1 << 8;

const WHO = phrase(
  String.raw`\b(?:my (?:{name pronouns time_?zone native_language job_title role} {is are}|{wife husband partner son daughter kids children} (?:and I|{is are} {called named}))|call me \w+\.?$|I(?:'m| am) (?:now )?(?:an? |the )(?:[\w-]+ ){0,3}{${OCCUPATIONS}}\b|I(?:'m| am) (?:{based living} in|(?:originally )?from|\d\d years old)|I (?:now |currently )?(?:work {at as for remotely}|live in|speak|grew up|was born|have \w+ {kids children})\b|I (?:just |have )?joined .{1,40} as an? )`,
);
const FLEETING = phrase(
  String.raw`\b{today tonight tomorrow yesterday right_now for_now at_the_moment this_(?:morning|afternoon|evening|week|weekend|time) just_\w+(?:ed|nt|ot) temporar~}\b`,
);
const LASTING = phrase(
  String.raw`\b{always never every usually from_now_on going_forward whenever by_default convention policy}\b`,
);
const GRAVE = phrase(
  String.raw`\b{must never critical important deadline production security breaks? broke outage data_loss allerg~ urgent required}\b`,
);
const WAY_OF_WORKING = phrase(
  String.raw`\b{code commits? tests? answers? replies responses? comments? reviews? tabs spaces style format~ explanations? meetings? emails? docs}\b`,
);

/** Longevity, reuse and impact, before the wording moves them. */
const BY_KIND: Record<Exclude<Kind, 'remark'>, readonly [number, number, number]> = {
  fact: [2, 1, 1],
  preference: [2, 2, 1],
  decision: [2, 2, 2],
  lesson: [3, 2, 2],
  task: [1, 1, 2],
};

/** An atom's scores as one number. They come from its own words alone, so no other atom can move them. */
export function worthOf(prose: readonly Sentence[], kind: Kind): number {
  if (kind === 'remark') return 0;
  const text = prose.flatMap((sentence) => (sentence.asks ? [] : sentence.text)).join(' ');
  const has = (cue: RegExp): number => Number(cue.test(text));
  const [who, lasting, fleeting] = [has(WHO), has(LASTING), has(FLEETING)];
  const guides = kind === 'preference' ? has(WAY_OF_WORKING) : 0;
  const [longevity, reuse, impact] = BY_KIND[kind];
  const particulars = text.replace(/\d[\d.,:]*/g, '0').match(PARTICULAR)?.length ?? 0;
  return [
    longevity + (who | lasting | guides || -2 * fleeting),
    reuse + 2 * who + (lasting | guides || -fleeting),
    impact + (who | guides) + has(GRAVE),
    1 + Number(particulars >= 1) + Number(particulars >= 3),
  ].reduce((bits, score, at) => bits | (Math.max(0, Math.min(3, score)) << (2 * at)), who * SAYS_WHO);
}

export function scoresOf(worth: number): Scores {
  return { longevity: worth & 3, reuse: (worth >> 2) & 3, impact: (worth >> 4) & 3, uniqueness: (worth >> 6) & 3 };
}

/** Whether its speaker says who they are: their name, work, home, languages or household. */
export function saysWho(worth: number): boolean {
  return (worth & SAYS_WHO) !== 0;
}
