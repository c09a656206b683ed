import { placeNamed } from '../gazetteer.ts';
import { phrase } from '../word-list.ts';
import type { Claim } from './claim.ts';
import { type Clause, nameAtStart, termsOf } from './clauses.ts';
import { type Frame, figures, LINKING, measures, NUMBER } from './measures.ts';

const THING = String.raw`(?:(?!{I we you he she it they there here that which what who when to will would should can could was were}\b)[\w'-]+ ){1,7}?`;
const ALTERED =
  '{moved changed raised lowered increased decreased reduced bumped cut extended shortened pushed postponed rescheduled updated upgraded}';
const HOLDS = `{is are has runs? listens? expires? targets? requires? go(?:es)?_out starts? begins? ends? opens? closes? costs? lasts?
  happens? meets? takes_place allows? holds? times?_out}`;
const CHANGED = [
  `^(?:I|we) (?:have )?(?:${ALTERED}|set|switched) (?<thing>${THING})(?:back |up |down )?(?:from (?<before>.+?) )?to (?<rest>.+)$`,
  `^(?<thing>${THING})(?:{has have is was got} )?(?:been )?(?:${ALTERED}|went|dropped) (?:back |up |down )?(?:from (?<before>.+?) )?to (?<rest>.+)$`,
  `^(?:let's )?{change update raise lower increase reduce move bump set} (?<thing>${THING})from (?<before>.+?) to (?<rest>.+)$`,
  `^I (?:have )?replaced (?<thing>my ${THING})with (?<rest>.+)$`,
].map((source) => phrase(source));
const STATED = phrase(`^(?<thing>${THING})(?<verb>${HOLDS}) (?<rest>.+)$`);
/** The name comes first: "Deniz is the on-call lead". */
const HELD_BY = phrase(
  '^(?:I use )?(?<rest>[\\w. -]{2,40}?) (?:(?:is|as) (?=(?:my|our|the) )|(?<took>(?:has )?{took taken} over as ))(?<thing>[\\w-]+(?: [\\w-]+){0,4})$',
);
const IN_CHARGE = phrase(
  '^(?<rest>[\\w. -]{2,30}?) (?:{owns leads manages maintains}|(?<took>(?:has )?{took taken} over(?! as))) (?<thing>[\\w-]+(?: [\\w-]+){0,4})$',
);
/** The simple present tells of a habit when a time or a frequency follows: "we rotate the keys every month". */
const HABIT = phrase(
  String.raw`^(?:I|we) (?!{am are have will would shall should can could may might must need want}\b)(?<verb>[a-z]+) (?<rest>.+)$`,
);
const PAST = phrase(
  String.raw`^(?:\w*[^e]ed|{ate began bought broke brought built came caught did drove fell flew found gave got heard held kept led left
    lost made met paid ran rode sat saw sent slept sold spent spoke swam taught thought told took went woke won wrote})$`,
);
const COUNTED = String.raw`(?:{about around} )?(?<rest>${NUMBER}(?: [\w-]+){1,4})(?:$|,)`;
const COUNT = phrase(`^(?:I|we) (?:(?<verb>{own manage maintain weigh})|{have am are have_got}) ${COUNTED}`);
/** The present perfect gives a running total: "I have ported six endpoints". */
const TALLY = phrase(`^(?:I|we) have (?<verb>[a-z]+) ${COUNTED}`);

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
  String.raw`\b{questions? options? ideas? things? problems? issues? errors? choices? more left other different ones files? lists? columns? tables?}\b`,
);
const ONCE = phrase(String.raw`\b{today tonight tomorrow yesterday ago this next last was were had an?}\b`);
/** An address, a path or a phone number. A thing that is itself a name can be any one word. */
const LITERAL = /^(?:[\w+~-]*[@/_.][\w@/_.:~+-]*[a-z][\w/]*|\+?\d{2,}(?:[ -]\d{2,})+)$/;
const WORD = /^[\w@/.+-]+(?<!ed|ing|en|ale|rong)$/;
const IDENTIFIED = /\b(?:(?:default|release|main) branch|username|handle|region) $/i;
/** Where a thing is: "in Berlin", "stored in Loki". */
const KEPT = phrase('^(?:(?<how>{stored kept tracked located based shipped sent} ))?{in at to} (?<where>.+)$');
const NO_NAME =
  phrase(String.raw`^(?:\w+(?:ian|ish|ese)|{american german french dutch greek swiss thai korean mexican ok it this that he she there here
  what who which})$`);

function attribute(thing: string, rest: string, frame: Frame, relation = 'is'): Claim[] {
  const literal = (IDENTIFIED.test(thing) ? WORD : LITERAL).exec(rest)?.[0];
  const isFavourite = /\b(?:favou?rite|preferred)\b/i.test(thing);
  const name = isFavourite ? /^[\w'-]+(?: [\w'-]+){0,3}(?=$|,)/.exec(rest)?.[0] : (literal ?? nameAtStart(rest));
  const about = termsOf(thing).filter((term) => !LINKING.has(term));
  if (!name || NO_NAME.test(name) || about.length === 0 || !rest.split(',')[0]?.endsWith(name)) return [];
  return [{ ...frame, matter: `${relation} ${about.toSorted().join(' ')}`, about, values: termsOf(name) }];
}

function frameOf(thing: string, { changes, adds, denies }: Clause, changed: boolean): Frame {
  const isOwn = /^my\b/i.test(thing);
  const isPassing = PASSING.test(`${thing.trim()} `) && !/\b(?:my (?:\w+'s )?name|phone number)\b/i.test(thing);
  return {
    ends: denies,
    changes: changes || changed,
    adds,
    loose: isPassing || ONE_OF_MANY.test(thing),
    scope: isPassing ? 'conversation' : isOwn ? 'speaker' : 'project',
  };
}

function habitsIn(text: string, frame: Frame): Claim[] {
  const { verb, rest = '' } = HABIT.exec(text)?.groups ?? {};
  if (!verb || PAST.test(verb) || ONCE.test(rest.replace(/ a (?:day|week|month|year)/, ''))) return [];
  return measures(verb, rest, frame, ['often', 'hour', ...(/^we/i.test(text) ? ['day'] : [])]);
}

/** What a clause says about a thing's number, time or holder, or about how often or how many for its speaker. */
export function valueClaims(clause: Clause): Claim[] {
  const { text } = clause;
  const own = frameOf(/^I\b/i.test(text) ? 'my' : 'our', clause, false);
  const changed = CHANGED.find((form) => form.test(text))?.exec(text)?.groups;
  const habits = changed ? [] : habitsIn(text, own);
  if (habits.length > 0) return habits;
  const count = COUNT.exec(text)?.groups;
  const tally = TALLY.exec(text)?.groups;
  const counted = count ?? tally;
  if (counted) {
    const { verb = '', rest = '' } = counted;
    if (NOT_COUNTED.test(rest) || ONCE.test(rest)) return [];
    return measures(verb, rest, { ...own, loose: !count }, ['amount']);
  }

  const claims: Claim[] = [];
  const stated = changed ?? STATED.exec(text)?.groups;
  if (stated) {
    const { thing = '', verb = 'is', rest = '', before = '' } = stated;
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
    if (isSettled && !clause.denies) claims.push(...figures(thing, rest, false), ...figures(thing, before, true));
    const { how, where = rest } = KEPT.exec(rest)?.groups ?? {};
    const isPlaced = how || (placeNamed(where) === 'town' && (changed || where !== rest));
    if (isPlaced) claims.push(...attribute(thing, where, { ...frame, loose: true }, 'in'));
    else if (verb === 'is' && /^(?:my|our|the)\b/i.test(thing) && !/\bmoved\b/.test(text))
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
