import { phrase } from '../word-list.ts';
import type { Claim } from './claim.ts';
import { type Clause, termsOf } from './clauses.ts';

const LIKES = phrase(
  String.raw`^I (?:{like love enjoy adore}|(?:am|be|have been) (?:into|fond of|a (?:\w+ )?fan of)|(?<against>{dislike hate can't_stand})) (?<rest>.+)$`,
);
const PREFERS = phrase(
  '^(?:I {prefer want}|(?:always |I )?use|I (?:have )?switched to) (?<rest>.+?)(?:,? {over to rather_than instead_of not} (?<other>.+))?$',
);
const DOES = phrase(
  String.raw`^I (?:am |have )?(?<rest>(?:{eat drink smok play own tak attend wear teach study learn rent commut cycl}(?:e|ing)?\b|{go going} to |{work working} on ).*)$`,
);
const IS = /^I (?:am|be) (?:an? )?(?<rest>[\w-]+(?: [\w-]+)?)$/i;
const OWES = phrase('^I (?:{need have} to|(?<done>(?:have )?{finished completed})) (?<rest>.+)$');
const REFERS_BACK = phrase(
  String.raw`^{it that this these those them him her his their your you how what the_way the_idea to}\b`,
);
const TAIL = phrase(
  String.raw`(?:,| {a_lot so_much very_much lately at_all soon today tomorrow this_week next_week}\b).*`,
);

/** Choices of which a person has one at a time. */
const RIVALS = [
  ['tabs', 'spaces'],
  ['dark', 'light'],
  ['single', 'double'],
  ['tea', 'coffee'],
  ['window', 'aisle'],
  ['metric', 'imperial'],
  ['morning', 'afternoon', 'evening'],
  ['short concise brief terse', 'long detailed thorough verbose'],
].map((choices) => choices.map(termsOf));

function preferences({ text, changes, adds, denies }: Clause): Claim[] {
  const { rest, other } = PREFERS.exec(text)?.groups ?? {};
  if (!rest) return [];
  const terms = termsOf(rest.replace(TAIL, ''));
  const frame = { changes, adds, ends: denies, scope: /^I /i.test(text) ? 'speaker' : 'project' } as const;
  const claims: Claim[] = RIVALS.flatMap((choices) => {
    const chosen = choices.filter((words) => words.some((word) => terms.includes(word)));
    const about = terms.filter((term) => !choices.flat().includes(term) && !/^(?:\d|two|four|indent)/.test(term));
    if (chosen.length !== 1 || (about.length > 3 && !other)) return [];
    return {
      ...frame,
      matter: `choice ${choices[0]?.[0]}`,
      about,
      values: chosen[0]?.slice(0, 1) ?? [],
      loose: !/^I prefer|^always/i.test(text),
    };
  });
  if (!/^I prefer/i.test(text) || REFERS_BACK.test(rest)) return claims;
  const stance = (words: string[], ends: boolean): Claim => ({
    ...frame,
    matter: `prefer ${words.join(' ')}`,
    about: [],
    values: ['so'],
    ends,
    loose: true,
    changes: changes || !!other,
  });
  return [
    ...claims,
    stance(terms, denies),
    ...(other && !denies ? [stance(termsOf(other.replace(TAIL, '')), true)] : []),
  ];
}

/** What the speaker likes, does, is and has to do: each either holds or has ended. */
export function stanceClaims(clause: Clause): Claim[] {
  const { text, changes, denies, ends } = clause;
  const stance = (verb: string, rest: string | undefined, more: Partial<Claim>): Claim[] => {
    const about = rest === undefined || REFERS_BACK.test(rest) ? [] : termsOf(rest.replace(TAIL, ''));
    if (about.length === 0 || about.length > 6) return [];
    return [{ matter: `${verb} ${about[0]}`, about, values: ['so'], ends: denies, changes, scope: 'speaker', ...more }];
  };
  const likes = LIKES.exec(text)?.groups;
  const owes = OWES.exec(text)?.groups;
  return [
    ...preferences(clause),
    ...stance('like', likes?.rest, { ends: denies !== !!likes?.against }),
    ...stance('do', DOES.exec(text)?.groups?.rest, {}),
    ...stance('be', IS.exec(text)?.groups?.rest, { loose: true, changes: ends }),
    // To have to do a thing again does not undo having done it.
    ...stance('owe', owes?.rest, {
      ends: denies || !!owes?.done,
      loose: true,
      changes: ends || (!!owes?.done && !denies),
    }),
  ];
}
