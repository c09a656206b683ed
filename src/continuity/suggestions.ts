// The person's statements that may be worth saying unasked, and wait for their word.

import { FORMS, KINDS, REVIEWS, ROLES } from '../contract/labels.ts';
import { ABSENT } from '../memory/atom-columns.ts';
import type { AtomSet } from '../memory/atom-set.ts';
import type { Memory } from '../memory/memory.ts';
import { eachPaced } from '../platform/pace.ts';
import { outcomeIn } from '../text/actions.ts';
import { oddsOn, SAYS_WHO, SURE } from '../text/kinds/bearing.ts';
import { logit } from '../text/kinds/odds.ts';
import { standingOf } from './candidates.ts';
import { sayingTheSame } from './repeats.ts';

export interface Suggestion {
  atom: number;
  /** One atom for each other conversation in which the person said the same. */
  repeats: number[];
  /** They said it to stop or correct an assistant. */
  isCorrection: boolean;
}

const PERSON = ROLES.indexOf('person');
const [DOCUMENT, ACTION] = [FORMS.indexOf('document'), FORMS.indexOf('action')];
/** Only so many of the likeliest statements are compared with each other. */
const COMPARED = 300;
/** With lower odds a statement is no suggestion, however often it was made. */
const LEAST_ODDS = 0.45;
/** What the logit of its odds gains for a correction, and for each other conversation in which it was said. */
const [CORRECTION, REPETITION] = [0.6, 0.5];
/** What is said more often than this is routine, and gains no more. */
const MOST_REPEATS = 3;
/** What it loses for each term, since a long passage has more chances to seem lasting and costs more to be told. */
const BY_TERM = 0.03;
const OBJECTS = /^\W*(?:no|nope|not|stop|wrong|again|wait|don'?t|why did|i (?:already |just )?(?:said|told|asked))\b/i;

/** The person turned a command down with these words, or they open with an objection. */
function isCorrection({ atoms }: Memory, n: number, reach: AtomSet): boolean {
  const { previous, message, form } = atoms.columns;
  let before = n;
  while (before !== 0 && (message[before] === message[n] || !reach.has(before))) before = previous[before] ?? 0;
  if (before === 0) return false;
  return (
    (form[before] === ACTION && outcomeIn(atoms.read(before).text) === 'refused') || OBJECTS.test(atoms.read(n).text)
  );
}

function oddsOf({ atoms }: Memory, n: number): number {
  const { bearing, kind } = atoms.columns;
  const marks = bearing[n] ?? 0;
  const isFact = KINDS[kind[n] ?? 0] === 'fact';
  return isFact && marks & SAYS_WHO && marks & SURE ? oddsOn(marks, 'states') : oddsOn(marks, 'lasting');
}

/** An assistant reads a repository's documents for itself. */
function isOwnStatement({ atoms, places }: Memory, n: number): boolean {
  const { role, form, place } = atoms.columns;
  return role[n] === PERSON && !(form[n] === DOCUMENT && places.get(place[n] ?? 0)?.repository);
}

/** The best suggestions among the atoms of `scope`, one for each thing said. What was answered or stands already is none. */
export async function suggestionsIn(
  memory: Memory,
  reachNow: () => AtomSet,
  scope: (n: number) => boolean,
): Promise<Suggestion[]> {
  const { columns } = memory.atoms;
  const { end, bearing, review, conversation, length } = columns;
  let reach = reachNow();
  const [open, settled] = [[] as number[], [] as number[]];
  for (let n = 1; n < end; n++) {
    if ((bearing[n] === 0 && review[n] === 0) || !reach.has(n) || !isOwnStatement(memory, n)) continue;
    const answer = REVIEWS[review[n] ?? 0];
    if (answer === 'everywhere' || (scope(n) && (answer !== 'open' || standingOf(memory, n)))) settled.push(n);
    else if (answer === 'open' && scope(n) && oddsOf(memory, n) > LEAST_ODDS) open.push(n);
  }
  const isAlike = sayingTheSame(memory);
  const same = (n: number, other: number): boolean => columns.state[other] !== ABSENT && isAlike(n, other);
  const groups: number[][] = [];
  const likeliest = open.sort((a, b) => oddsOf(memory, b) - oddsOf(memory, a) || b - a).slice(0, COMPARED);
  await eachPaced(likeliest, (n) => {
    if (columns.state[n] === ABSENT || settled.some((other) => same(n, other))) return;
    if (memory.supersession.successor(n, reach) !== undefined) return;
    if (!groups.find(([first]) => same(n, first as number))?.push(n)) groups.push([n]);
  });
  reach = reachNow();
  const heard = groups.map((group) => group.filter((n) => reach.has(n))).filter((group) => group.length > 0);
  const scored = heard.map(([atom = 0, ...others]) => {
    const elsewhere = others.filter((n) => conversation[n] !== conversation[atom]);
    const repeats = [...new Map(elsewhere.map((n) => [conversation[n], n])).values()];
    const corrects = [atom, ...others].some((n) => isCorrection(memory, n, reach));
    const score =
      logit(oddsOf(memory, atom)) +
      CORRECTION * Number(corrects) +
      REPETITION * Math.min(MOST_REPEATS, repeats.length) -
      BY_TERM * (length[atom] ?? 0);
    return { atom, repeats, isCorrection: corrects, score };
  });
  return scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score || b.atom - a.atom);
}
