import { placeNamed } from '../gazetteer.ts';
import { toolsIn } from '../tools.ts';
import { phrase } from '../word-list.ts';
import type { Claim } from './claim.ts';
import { type Clause, nameAtStart, termsOf } from './clauses.ts';

export const OCCUPATIONS = `engineer developer programmer designer manager analyst scientist researcher architect consultant teacher professor
  lecturer student nurse doctor physician lawyer accountant writer editor journalist director founder ceo cto lead specialist marketer
  recruiter chef artist photographer musician librarian pharmacist therapist electrician freelancer assistant administrator officer`;

const WHO = String.raw`^(?<who>I|we|my \w+(?: \w+)?|\w+)(?: {am is are have has})?(?: been)?`;
const LIVES = phrase(
  `${WHO} (?:{live lives living based settled} in|(?<moved>{moved relocated})(?: back| house)?(?: from .+?)? to) (?<rest>.+)$`,
);
const WORKS = phrase(
  `${WHO} (?:{work works working employed} (?:as an? [\\w -]+? )?{at for}|an? [\\w -]*?{${OCCUPATIONS}} at|(?<moved>{started got took accepted} (?:working |an? (?:new )?{job role position} )at|{joined started_at}(?=.* as an? |.*\\b{job company}\\b))|(?<left>{left quit resigned_from}(?: my job at)?)) (?<rest>.+)$`,
);
const TRADE = phrase(
  `^I (?:{am work_as am_working_as}|(?<moved>(?:have been |was |got )promoted to|became|(?:have )?{joined started}.* as)) (?:an? )?(?<rest>(?:[\\w-]+ ){0,3}?{${OCCUPATIONS}})(?:$|,| {at in for with and} )`,
);
const DRIVES = /^I drive an? (?<rest>.+)$/i;
const LONG_AGO = /\b(?:years ago|when|(?:19|20)\d\d|as a (?:kid|child))\b/i;
const NO_ONE = /^(?:he|she|it|they|you|who|that|this|and)$/i;

/** Where someone lives and works, as what, and what they drive. */
export function lifeClaims({ text, changes, adds, denies }: Clause): Claim[] {
  const claim = (matter: string, parts: Record<string, string | undefined>, value: string): Claim[] => {
    const { who = '', moved, left } = parts;
    if (NO_ONE.test(who) || ((moved || left) && LONG_AGO.test(text))) return [];
    const values = matter === 'trade' || matter === 'car' ? termsOf(value) : [value.toLowerCase()];
    const frame = {
      ends: denies || !!left,
      changes: changes || !!moved || !!left,
      adds,
      loose: matter === 'trade' || !/^(?:I|we|)$/i.test(who),
    };
    return [{ ...frame, matter: [matter, ...termsOf(who)].join(' '), about: [], values, scope: 'speaker' }];
  };
  const claims: Claim[] = [];

  const lives = LIVES.exec(text)?.groups;
  const home = nameAtStart(lives?.rest ?? '');
  if (lives && home) {
    const size = placeNamed(home);
    // "We moved to Bramble" may be about a library.
    const isPlace = size || !lives.moved || (lives.who === 'I' && toolsIn(home).length === 0);
    if (isPlace) claims.push(...claim(`home ${size ?? 'town'}`, lives, home));
    if (size === 'region' && lives.moved) claims.push(...claim('home town', lives, home));
  }
  const works = WORKS.exec(text)?.groups;
  const employer = nameAtStart(works?.rest ?? '');
  if (works && employer) claims.push(...claim('employer', works, employer));
  const trade = TRADE.exec(text)?.groups;
  if (trade) claims.push(...claim('trade', trade, trade.rest ?? ''));
  const car = nameAtStart(DRIVES.exec(text)?.groups?.rest?.replace(/^\d{4} /, '') ?? '');
  if (car) claims.push(...claim('car', {}, car));
  return claims;
}
