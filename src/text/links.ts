import type { EntityType, LinkType } from '../contract/labels.ts';
import { type Name, type Named, nameKey, namesIn } from './names.ts';
import type { Sentence } from './sentences.ts';
import { phrase } from './word-list.ts';

/** An `alias` runs from the main name to the other one. */
export interface Link {
  from: Named;
  type: LinkType | 'alias';
  to: Named;
}

/** Matches all that stands between two names. */
const between = (words: string): RegExp =>
  phrase(`^["”]?(?: project)?,? ?\\(?(?:{who which and} )?(?:${words}),? (?:["“](?:the )?)?$`);

const ALIAS_FOLLOWS = between(
  String.raw`{aka a\.k\.a\.? alias formerly or_just nee code_?name}|(?:is (?:\w+ )?|{also now formerly previously} )called
    |(?:{is was} )?(?:{also better now internally formerly previously usually often} )?{known_as goes_by nicknamed code_?named referred_to_as}
    |(?:{was has_been is} )renamed(?: {to as})?|(?:whom? |that )?{we I everyone everybody friends people} (?:\w+ )?calls?
    |'s {nickname code_?name alias} is`,
);
const ALIAS_LEADS = between(
  String.raw`(?:is )?short for|stands for|is what {we I} call|is (?:just )?{the a an our my another} (?:\w+ )?{nickname code_?name alias name} {for of}`,
);
const ALIAS_OF_THE_LAST = phrase(
  String.raw`(?:\b(?:calls? {him her it them}|(?:{he she it they}(?:'s| is)? |but |and )(?:\w+ )?{goes_by go_by known_as}
    |{his her its} {nickname code_?name} is)|[,(] ?(?:{aka a\.k\.a\.?}|also known as|(?:who )?goes by)) (?:["“](?:the )?)?$`,
);
const OF_A_PERSON = /nick|goes by|\b(?:him|her|s?he|whom?)\b/i;
const QUOTED_NICKNAME = /(\p{Lu}\p{L}+) ["“(](\p{Lu}\p{L}+)["”)] (\p{Lu}\p{L}+)/gu;
const NICKNAMES =
  /^(?:robert bob|william bill|richard dick|margaret peggy|elizabeth (?:liz|beth)|james jim|john jack|edward ted|anthony tony)/;

const MOVED_BY_US = /\b(?:moved|migrated|switched|ported) (?:the )?$/i;
const RELATIONS: readonly (readonly [LinkType, RegExp])[] = [
  ['works_on', between('(?:is )?(?:now )?(?:{works working} on|{owns leads leading manages maintains runs})(?: the)?')],
  ['works_at', between('(?:is )?(?:now )?(?:{works working} {at for}|joined)')],
  ['lives_in', between('(?:now )?(?:lives in|is based in|moved to)')],
  ['uses', between('(?:now )?(?:uses|runs on|is {built written hosted} {with in on}|{moved migrated switched} to)')],
];

/** What comes before a name that the speaker, or the project in hand, stands in a relation to. */
const OWN_RELATIONS: readonly (readonly [LinkType, RegExp])[] = [
  ['works_at', phrase("^I(?:'m| am)?(?: now)? (?:{work working} {at for}|joined) $")],
  ['lives_in', phrase("^(?:I|we)(?:'m| am|'ve| have)?(?: now| just)? (?:{live living based} in|moved to) $")],
  [
    'uses',
    phrase(String.raw`^(?:we|{the our my}(?: [a-z-]+){1,2})(?: now)? (?:uses?|runs? on|{is are} {built written hosted} {with in on}
      |{moved migrated switched}(?: [a-z-]+){0,3} to) (?:[\w.]+(?:,| and| with) ){0,3}$`),
  ],
];

/** "Jonathan (Jon)" and "Harbour Freight Lines (HFL)", but not "Porto (Portugal)". */
function abbreviates(short: string, full: string): boolean {
  const [first = ''] = full.toLowerCase().split(' ');
  const word = short.toLowerCase();
  return (
    short === full.match(/\p{Lu}/gu)?.join('') ||
    NICKNAMES.test(`${first} ${word}`) ||
    (word.length < first.length && first.startsWith(word.slice(0, 3)))
  );
}

function alias(main: Named, other: Named, cue: string): Link {
  const hinted: EntityType = /code[ -]?name/i.test(cue) ? 'project' : OF_A_PERSON.test(cue) ? 'person' : 'other';
  const type = [main.type, other.type].find((each) => each && each !== 'actor') ?? hinted;
  return { from: { ...main, type }, type: 'alias', to: other };
}

function aliasBetween(text: string, first: Name, second: Name): Link | undefined {
  const [before, gap, after] = [
    text.slice(0, first.start),
    text.slice(first.end, second.start),
    text.slice(second.end),
  ];
  if (after.startsWith("'s"))
    return gap === ' is ' && /^'s (?:nickname|code ?name)\b/.test(after) ? alias(second, first, after) : undefined;
  if (ALIAS_LEADS.test(gap) || (gap === ' to ' && /\brenamed (?:the )?$/i.test(before)))
    return alias(second, first, gap);
  const isBracketed =
    /^ \(["“]?$/.test(gap) && /^["”]?\)/.test(after) && (gap.length > 2 || abbreviates(second.name, first.name));
  const isSame = gap === ' and ' && /^ are (?:one and )?the same(?: person| project| thing|[.!]?$)/.test(after);
  const isCalled = /^ ["“]$/.test(gap) && /\bcalls? $/.test(before);
  return ALIAS_FOLLOWS.test(gap) || isBracketed || isSame || isCalled ? alias(first, second, gap) : undefined;
}

function linkBetween(text: string, first: Name, second: Name, previous: Link | undefined): Link {
  const gap = text.slice(first.end, second.start);
  const goesOn =
    previous?.type === 'alias'
      ? /^["”]? or ["“]?$/.test(gap)
      : previous?.type === 'uses' && /^(?:,|,? and) $/.test(gap);
  if (previous?.to === first && goesOn) return { ...previous, to: second };
  if (
    previous?.to === first &&
    previous.type === 'mentioned_with' &&
    gap === ' to ' &&
    second.type === 'tool' &&
    previous.from.type !== 'tool'
  )
    return { from: previous.from, type: 'uses', to: second };
  const fits = (type: LinkType): boolean => (type === 'uses') === (second.type === 'tool') && first.type !== 'tool';
  const words = MOVED_BY_US.test(text.slice(0, first.start)) ? ` moved${gap}` : gap;
  const type = RELATIONS.find(([each, cue]) => fits(each) && cue.test(words))?.[0] ?? 'mentioned_with';
  return { from: first, type, to: second };
}

/** Spells out the nickname in `Robert "Bob" Smith`, which a title with a quoted word only looks like. */
function withNicknamesApart(sentence: string): string {
  return sentence.replace(QUOTED_NICKNAME, (written, first: string, nickname: string, last: string, at: number) => {
    const name = `${first} ${last}`;
    const isPerson = namesIn(
      sentence.slice(Math.max(0, at - 40), at) + name + sentence.slice(at + written.length).slice(0, 40),
    ).some((each) => each.name === name && ['person', 'actor'].includes(each.type ?? ''));
    return isPerson || abbreviates(nickname, first) ? `${name}, nicknamed ${nickname},` : written;
  });
}

/** The names in a passage, and how each stands to the next one in its sentence. */
export function namesAndLinks(prose: readonly Sentence[]): {
  names: Named[];
  links: Link[];
  own: Omit<Link, 'from'>[];
} {
  const all: Named[] = [];
  const own: Omit<Link, 'from'>[] = [];
  const links: Link[] = [];
  let subject: Named | undefined;
  for (const sentence of prose) {
    const text = withNicknamesApart(sentence.text);
    const names = namesIn(text);
    all.push(...names);
    if (sentence.asks) continue;
    for (const [at, name] of names.entries()) {
      const first = names[at - 1];
      const cue = ALIAS_OF_THE_LAST.exec(text.slice(Math.max(0, name.start - 40), name.start))?.[0];
      const last = first ? names[0] : subject;
      const main =
        last?.type ||
        last?.name.includes(' ') ||
        (cue && OF_A_PERSON.test(cue) && last?.name !== last?.name.toUpperCase())
          ? last
          : undefined;
      const link =
        (first && aliasBetween(text, first, name)) ??
        (cue && main ? alias(main, name, cue) : first && linkBetween(text, first, name, links.at(-1)));
      if (link) links.push(link);
      const fits = ([type, before]: (typeof OWN_RELATIONS)[number]): boolean =>
        name.type === { uses: 'tool', works_at: 'organisation', lives_in: 'place' }[type as string] &&
        before.test(text.slice(0, name.start));
      for (const [type] of OWN_RELATIONS.filter(fits)) own.push({ type, to: name });
    }
    subject = names[0] ?? subject;
  }
  return { names: all, own, links: links.filter(({ from, to }) => nameKey(from.name) !== nameKey(to.name)) };
}
