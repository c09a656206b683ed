import { phrase } from '../sentences.ts';
import type { Claim } from './claim.ts';
import { type Clause, nameAtStart, termsOf } from './clauses.ts';

const NUMBERS = 'zero one two three four five six seven eight nine ten eleven twelve'.split(' ');
const NUMBER = String.raw`(?:\d+(?:[.,:]\d+)*|{${NUMBERS.slice(2).join(' ')}}\b)`;
const MONTH = '{january february march april may june july august september october november december}';
const DAY = '{mon tues wednes thurs fri satur sun}day';

/** The sorts of value, in the order in which they are taken out of a clause. */
const SORTS = Object.entries({
  often: String.raw`\b(?:(?:once|twice|${NUMBER} times) {a per every} |every (?:other |${NUMBER} )?){day week month year}s?\b|\b{daily weekly monthly fortnightly}$`,
  day: String.raw`\b(?:${DAY}s?|${MONTH} \d{1,2}(?:st|nd|rd|th)?|\d{1,2}(?:st|nd|rd|th)? (?:of )?${MONTH}|(?<=in |to )${MONTH}|\d{4}-\d\d-\d\d)\b`,
  hour: String.raw`\b(?:\d{1,2}(?::\d\d)? ?[ap]m\b|(?<=at |to )\d{1,2}:\d\d|noon|midnight|(?<=at )\d{1,2}(?=$| on | every ))`,
  length: String.raw`\b${NUMBER}[ -]?{ms s seconds? minutes? mins? hours? days? weeks? months?}\b`,
  amount: String.raw`(?<![\w.-])v?${NUMBER}k?`,
}).map(([sort, source]): [string, RegExp] => [sort, phrase(source, 'gi')]);

const THING = String.raw`(?:(?!{I we you he she it they there here that which what who when to will would should can could was were}\b)[\w'-]+ ){1,7}?`;
const ALTERED =
  '{moved changed raised lowered increased decreased reduced bumped cut extended shortened pushed postponed rescheduled updated upgraded}';
const HOLDS = `{is are has runs? listens? expires? targets? requires? go(?:es)?_out starts? begins? ends? opens? closes? costs? lasts?
  happens? meets? takes_place allows? holds? times?_out}`;
const CHANGED = [
  `^(?:I|we) (?:have )?(?:${ALTERED}|set|switched) (?<thing>${THING})(?:back |up |down )?(?:from .+? )?to (?<rest>.+)$`,
  `^(?<thing>${THING})(?:{has have is was got} )?(?:been )?(?:${ALTERED}|went|dropped) (?:back |up |down )?(?:from .+? )?to (?<rest>.+)$`,
  `^I (?:have )?replaced (?<thing>my ${THING})with (?<rest>.+)$`,
].map((source) => phrase(source));
const STATED = phrase(`^(?<thing>${THING})(?<verb>${HOLDS}) (?<rest>.+)$`);
/** The name comes first: "Deniz is the on-call lead". */
const HELD_BY = phrase(
  '^(?:I use )?(?<rest>[\\w. -]{2,40}?) (?:(?:is|as) (?=(?:my|our|the) )|(?<took>(?:has )?{took taken} over as ))(?<thing>(?:[\\w-]+ ?){1,5})$',
);
const IN_CHARGE = phrase(
  '^(?<rest>[\\w. -]{2,30}?) (?:{owns leads manages maintains}|(?<took>(?:has )?{took taken} over(?! as))) (?<thing>(?:[\\w-]+ ?){1,5})$',
);
const HABIT = phrase(
  `^(?:I|we) (?:have been |like to )?(?<verb>{go do play run swim train see meet visit attend practi[sc]e wake get_up work deploy release
    ship start leave walk call take}(?:n?ing|ming)?|waking|taking) (?<rest>.+)$`,
);
const COUNT = phrase(
  String.raw`^(?:I|we) (?<verb>{have own lead manage weigh am are}) (?:got |at |up to )?(?<rest>(?:a team of )?${NUMBER}(?: [\w-]+){1,3})$`,
);

/** Their words mean something else in each conversation. */
const PASSING =
  phrase(String.raw`\b{this these those next last following first second other answer result output input value number total sum
  error problem issue question example score price cost budget size length time date title name goal part thing one option step reason point
  timeline duration line row list file page plan idea topic subject focus}s? $|\b{this these those following}\b`);
/** Each of them may be one of many. */
const ONE_OF_MANY =
  phrase(String.raw`\b{meeting call appointment flight train party interview deadline event class exam trip friend
  colleague coworker client customer sister brother son daughter cousin aunt uncle niece nephew neighbou?r dog cat pet kid child teammate}\b`);
const NOT_COUNTED = phrase(
  String.raw`\b{questions? options? ideas? things? problems? issues? errors? choices? more left other files? lists? columns? tables?}\b`,
);
const ONCE = phrase(String.raw`\b{today tonight tomorrow yesterday ago this next last was were had an?}\b`);
const NO_NAME =
  phrase(String.raw`^(?:\w+(?:ian|ish|ese)|{american german french dutch greek swiss thai korean mexican ok it this that he she there here
  what who which})$`);
const LINKING = new Set(termsOf('run take place around per set new current due scheduled'));

function plain(value: string): string {
  return value
    .toLowerCase()
    .replace(/[a-z]+/g, (word) => (NUMBERS.includes(word) ? String(NUMBERS.indexOf(word)) : word))
    .replace(/(?<=\d)(?:st|nd|rd|th)\b|(?<=[a-z]{3})s$|:00|^v|[ ,-]| ?[ap]m$/g, '');
}

type Frame = Omit<Claim, 'matter' | 'about' | 'values'>;

/** One claim for each sort of value in `rest`. Its other words join those that say what it is about. */
function measures(thing: string, rest: string, frame: Frame, sorts?: string[]): Claim[] {
  let left = rest.replace(/,? (?:instead of|rather than|not|up from|down from) .*/, '');
  const found = SORTS.map(([sort, pattern]): [string, string[]] => {
    const values = left.match(pattern)?.map(plain) ?? [];
    left = left.replace(pattern, ' ');
    return [sort, values];
  }).filter(([, values]) => values.length > 0);
  const about = termsOf(`${thing} ${left}`).filter((term) => !LINKING.has(term));
  if (about.length === 0 || about.length > 8) return [];
  if (/\bfor\b/.test(`${thing} ${left}`)) about.push('for');
  return found
    .filter(([sort]) => sorts?.includes(sort) ?? true)
    .map(([sort, values]) => {
      const given = found.flatMap(([other, others]) => (other === sort ? [] : others));
      return { ...frame, matter: `${sort} ${about[0]}`, about, given, values };
    });
}

function attribute(thing: string, rest: string, frame: Frame, relation = 'is'): Claim[] {
  const isFavourite = /\b(?:favou?rite|preferred)\b/i.test(thing);
  const name = isFavourite ? /^(?:[\w'-]+ ?){1,4}(?=$|,)/.exec(rest)?.[0] : nameAtStart(rest);
  const about = termsOf(thing).filter((term) => !LINKING.has(term));
  if (!name || NO_NAME.test(name) || about.length === 0 || !rest.split(',')[0]?.endsWith(name)) return [];
  return [{ ...frame, matter: `${relation} ${about.toSorted().join(' ')}`, about, values: termsOf(name) }];
}

function frameOf(thing: string, { changes, adds, denies }: Clause, changed: boolean): Frame {
  const isOwn = /^my\b/i.test(thing);
  const isPassing = PASSING.test(`${thing.trim()} `) && !/\b(?:my (?:\w+'s )?name|best)\b/i.test(thing);
  return {
    ends: denies,
    changes: changes || changed,
    adds,
    loose: isPassing || ONE_OF_MANY.test(thing),
    scope: isPassing ? 'conversation' : isOwn ? 'speaker' : 'project',
  };
}

/** What a clause says about a thing's number, time or holder, or about how often or how many for its speaker. */
export function valueClaims(clause: Clause): Claim[] {
  const { text } = clause;
  const own = frameOf(/^I\b/i.test(text) ? 'my' : 'our', clause, false);
  const habit = HABIT.exec(text)?.groups;
  if (habit) {
    const { verb = '', rest = '' } = habit;
    if (ONCE.test(rest.replace(/ a (?:day|week|month|year)/, ''))) return [];
    return measures(verb.replace(/^do(?:ing)?$/, ''), rest, own, [
      'often',
      'hour',
      ...(/^we/i.test(text) ? ['day'] : []),
    ]);
  }
  const count = COUNT.exec(text)?.groups;
  if (count) return NOT_COUNTED.test(text) ? [] : measures(count.verb ?? '', count.rest ?? '', own, ['amount']);

  const changed = CHANGED.find((form) => form.test(text))?.exec(text)?.groups;
  const claims: Claim[] = [];
  const stated = changed ?? STATED.exec(text)?.groups;
  if (stated) {
    const { thing = '', verb = 'is', rest = '' } = stated;
    const frame = frameOf(thing, clause, !!changed);
    const isSettled = changed || !/\b(?:today|tonight|tomorrow|yesterday|ago|was|were)\b|^\w+ing\b/.test(rest);
    if (isSettled && !/^(?:an?|each|every|some)\b/i.test(thing))
      claims.push(
        ...measures(
          `${thing} ${verb}`,
          changed ? rest.replace(/ (?:last|this) \w+$| yesterday| today/, '') : rest,
          frame,
        ),
      );
    if (verb === 'is' && /^(?:my|our|the)\b/i.test(thing) && !/\bmoved\b/.test(text))
      claims.push(...attribute(thing, rest, frame));
  }
  for (const [form, relation] of [
    [HELD_BY, 'is'],
    [IN_CHARGE, 'keeper'],
  ] as const) {
    const { thing, rest = '', took } = form.exec(text)?.groups ?? {};
    const frame = frameOf(thing ?? '', clause, !!took);
    if (thing)
      claims.push(...attribute(thing, rest, { ...frame, loose: frame.loose || relation === 'keeper' }, relation));
  }
  return claims;
}
