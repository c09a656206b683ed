// Tells whether a statement that speaks of a change is about the same thing as an earlier one.
import fitted from './changes.weights.json' with { type: 'json' };
import { placeNamed } from './gazetteer.ts';
import { type KindOdds, logit } from './kinds/odds.ts';
import { indexTerms } from './terms.ts';
import { toolsIn } from './tools.ts';
import { sum, type Weights } from './weights.ts';
import { phrase } from './word-list.ts';

/** What a statement is about, and the values that it gives. */
export interface Subject {
  terms: ReadonlySet<string>;
  /** For a term, the one that singles it out: `staging` for `database` in "the staging database". */
  qualifiers: ReadonlyMap<string, string>;
  /** Its terms without its values, its words of change and those that only link them. */
  frame: readonly string[];
  /** It is one short sentence that says outright that something has changed, or has ended. */
  sign: 'changes' | 'ends' | undefined;
  /** The term of whoever made its move, if it opens with their name. */
  mover: string | undefined;
  /** It says that a move has not been made, or only how things once were. */
  isUnrealised: boolean;
  /** The terms of both ends, if it tells of a move from one thing to another. */
  move: { from: readonly string[]; to: readonly string[] } | undefined;
  /** By their sort: a tool's job, `number`, `day`, `place`. */
  values: ReadonlyMap<string, readonly string[]>;
}

/** Two statements. `change` is the classifier's odds for the later one, and `cosine` is absent without the embedding model. */
export interface Pair {
  earlier: Subject;
  later: Subject;
  change: number;
  cosine: number | undefined;
}

/** A pair must pass both: the first tells it from strangers, and the second from a change of something nearby. */
type Tests = Record<'related' | 'exact', Weights>;

interface ChangeModel {
  /** The terms that so many statements have that sharing one says little. */
  common: readonly string[];
  /** One set for a pair with a cosine, and one without. */
  meaning: Tests;
  words: Tests;
}

/** Below these odds a passage says nothing beyond the moment, or has no sign of a change. */
const LEAST = { states: 0.6, change: 0.15 };
/** Each term is another chance to seem to tell of a change, so it raises those odds by this. */
const BY_TERM = 0.008;

export function isStatement(states: number): boolean {
  return states > LEAST.states;
}

export function tellsOfChange(odds: Pick<KindOdds, 'states' | 'change'>, terms: number): boolean {
  return isStatement(odds.states) && odds.change > LEAST.change + BY_TERM * terms;
}

const DAYS = phrase(
  String.raw`\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|{january february march april june july august september october november december}\b)`,
  'gi',
);
const NUMBERS = phrase(
  String.raw`\d+(?:[.,:]\d+)*|\b{two three four five six seven eight nine ten twelve once twice}\b`,
  'gi',
);
const UNREALISED = phrase(
  String.raw`\b(?:never|not|haven['’]?t|hasn['’]?t|didn['’]?t)(?: {yet to actually})? {mov~ migrat~ switch~ upgrad~ port ported}\b|(?<!\bI|\bwe) used to\b`,
);
const ENDS = phrase(String.raw`\b(?:{no_longer any_?more stopped quit}|(?<=\bI |\bwe )(?:{left used_to}))\b`, 'gi');
const CHANGES = phrase(
  String.raw`(?<!right |for )\bnow\b|^{actually correction update}\b|\b{new these_days instead moved switched changed raised lowered upgraded took_over}\b`,
  'gi',
);
const LINKING = phrase(String.raw`\b{uses? using runs? live lives living based works?}\b`, 'gi');
const SUPPOSES = phrase(
  String.raw`\?|\b{if will would should could might maybe also too ago}\b|\bin (?:19|20)\d\d\b|[.!] \S`,
);
const MOVE = /\bfrom (?!now\b|here\b|today\b)(\S{1,100}(?: \S{1,100})?) to (?:the |an? )?(\S{1,100})( \S{1,100})?/i;
const LONGEST_PLAIN = 100;
const MOVER = /^\p{Lu}\p{Ll}+(?= (?:moved|migrated|switched) (?:to|from) \p{Lu})/u;
/** These set a thing apart from the one that "we" and "the project" mean. */
const APART = indexTerms('side personal legacy hobby toy');
const QUALIFIED = /\b(?:the|our|my) (?!(?:new|old|current|whole)\b)(\p{L}[\p{L}-]+) (?=(\p{L}+))/giu;
const CAPITALISED = /(?<=\p{Ll} )\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)?/gu;

function plainSignIn(text: string): Subject['sign'] {
  if (text.length > LONGEST_PLAIN || SUPPOSES.test(text)) return undefined;
  return text.search(ENDS) >= 0 ? 'ends' : text.search(CHANGES) >= 0 ? 'changes' : undefined;
}

/** A statement with a plain sign of change counts as having one, however weak the classifier finds it. */
export function withPlainSign(odds: KindOdds, text: string): KindOdds {
  return plainSignIn(text) ? { ...odds, change: Math.max(odds.change, LEAST.change + 0.1) } : odds;
}

export function subjectOf(text: string): Subject {
  const tools = toolsIn(text);
  const names = (text.match(CAPITALISED) ?? []).filter((name) => toolsIn(name).length === 0 && name.search(DAYS) < 0);
  const found = [
    ...tools.map(({ job, name }) => [job, name] as const),
    ...(text.match(NUMBERS) ?? []).map((number) => ['number', number] as const),
    ...(text.match(DAYS) ?? []).map((day) => ['day', day] as const),
    ...names.map((name) => [placeNamed(name) ? 'place' : 'name', name] as const),
  ];
  const values = new Map<string, string[]>();
  for (const [sort, value] of found) values.set(sort, [...(values.get(sort) ?? []), value.toLowerCase()]);
  const qualified = [...text.matchAll(QUALIFIED)].map(([, qualifier = '', thing = '']) => [
    indexTerms(thing)[0],
    indexTerms(qualifier)[0],
  ]);
  const qualifiers = new Map(
    qualified.flatMap(([thing, qualifier]) => (thing && qualifier ? [[thing, qualifier] as const] : [])),
  );
  const ofValues = new Set(indexTerms([...values.values()].flat().join(' ')));
  const frame = indexTerms([ENDS, CHANGES, LINKING].reduce((left, words) => left.replace(words, ' '), text));
  const [, from, to = '', further = ''] = MOVE.exec(text) ?? [];
  return {
    // Both ends are taken to have as many words, as in "from Node 18 to Node 22".
    move:
      from === undefined
        ? undefined
        : { from: indexTerms(from), to: indexTerms(from.includes(' ') ? to + further : to) },
    ...{ terms: new Set(indexTerms(text)), qualifiers, values, mover: indexTerms(MOVER.exec(text)?.[0] ?? '')[0] },
    ...{
      frame: frame.filter((term) => !ofValues.has(term)),
      sign: plainSignIn(text),
      isUnrealised: UNREALISED.test(text),
    },
  };
}

/** Nothing here is counted over memory, so no third statement can make or hide a match. */
export function featuresOf({ earlier, later, change, cosine }: Pair, common: ReadonlySet<string>): Weights {
  let [before, shared] = [0, 0];
  for (const term of earlier.terms) {
    const weight = common.has(term) ? 0.3 : 1;
    before += weight;
    if (later.terms.has(term)) shared += weight;
  }
  const sorts = [...earlier.values].map(([sort, old]) => {
    const given = later.values.get(sort) ?? [];
    const isTool = !['number', 'day', 'place', 'name'].includes(sort);
    return {
      isTool,
      isNew: given.some((value) => !old.includes(value)),
      isOld: given.some((value) => old.includes(value)),
    };
  });
  const rivals = sorts.filter(({ isNew }) => isNew);
  const strays = [...later.values.keys()].filter((sort) => !earlier.values.has(sort));
  return {
    '+': 1,
    change: logit(change) / 3,
    cosine: 3 * (cosine ?? 0),
    'cosine above': 3 * Math.max(0, (cosine ?? 0) - 0.45),
    shared: Math.log1p(shared),
    'share of the earlier': shared / (before + 0.5),
    'left of the earlier': Math.log1p(Math.max(0, before - shared)),
    'another tool': Number(rivals.some(({ isTool }) => isTool)),
    'another value': Number(rivals.some(({ isTool }) => !isTool)),
    'old and new': Number(rivals.some(({ isOld }) => isOld)),
    'old alone': Number(sorts.some(({ isNew, isOld }) => isOld && !isNew)),
    'another sort': Number(sorts.length > 0 && rivals.length === 0 && strays.length > 0),
    'no value': Number(sorts.length > 0 && later.values.size === 0),
    'nothing shared': Number(shared === 0),
    'same alone': Number(sorts.length > 0 && sorts.every(({ isOld }) => isOld) && rivals.length === 0),
  };
}

const FITTED: ChangeModel = fitted;
const COMMON = new Set(FITTED.common);

/** Whether the change is plainly of something else: "the search service" after "the billing service", or a host after a framework. */
export function isOfAnother({ earlier, later }: Pick<Pair, 'earlier' | 'later'>): boolean {
  const hasRival = [...earlier.qualifiers].some(([thing, own]) => {
    const other = later.qualifiers.get(thing);
    return other !== undefined && !earlier.terms.has(other) && !later.terms.has(own);
  });
  const known = ({ values }: Subject): string[] =>
    [...values.keys()].filter((sort) => !['number', 'day', 'name'].includes(sort));
  const [before, after] = [known(earlier), known(later)];
  const isSorted = before.length > 0 && after.length > 0 && !later.values.has('name');
  const isApart = [...earlier.qualifiers.values()].some((own) => APART.includes(own) && !later.terms.has(own));
  const isStrangers = later.mover !== undefined && !earlier.terms.has(later.mover);
  return hasRival || isApart || isStrangers || (isSorted && !before.some((sort) => after.includes(sort)));
}

/** Whether the later one adds nothing to the earlier but a sign of change, and another value or an end. */
function isPlainChange({ earlier, later }: Pair): boolean {
  const isWithin = later.frame.every((term) => earlier.terms.has(term));
  if (!later.sign || !isWithin || earlier.sign === 'ends' || later.frame.length < earlier.frame.length - 2)
    return false;
  const values = [...later.values].flatMap(([sort, given]) =>
    given.map((value) => earlier.values.get(sort)?.includes(value)),
  );
  if (later.sign === 'ends') return later.frame.length + values.length > 0 && values.every(Boolean);
  return values.includes(false) && (later.frame.length > 0 || earlier.frame.length === 0);
}

/** A move replaces only what held before it: not a statement that lacks its start, or that has its end already. */
function isBesideTheMove({ earlier, later: { move } }: Pair): boolean {
  if (!move) return false;
  const isKnown = (term: string): boolean => earlier.terms.has(term);
  const isNew = (term: string): boolean => !isKnown(term) || (earlier.move?.from.includes(term) ?? false);
  // A number often loses its unit in such a sentence, as in "from 3 to 5km".
  const named = move.from.filter((term) => !/\d/.test(term));
  return (named.length > 0 && !named.some(isKnown)) || (move.to.length > 0 && !move.to.some(isNew));
}

export function replaces(pair: Pair): boolean {
  if (pair.later.isUnrealised || isOfAnother(pair) || isBesideTheMove(pair)) return false;
  if (isPlainChange(pair)) return true;
  // A change that is told again has no word of its own.
  if ([...pair.later.terms].every((term) => pair.earlier.terms.has(term))) return false;
  const [{ related, exact }, features] = [
    pair.cosine === undefined ? FITTED.words : FITTED.meaning,
    featuresOf(pair, COMMON),
  ];
  return sum(related, features) > 0 && sum(exact, features) > 0;
}
