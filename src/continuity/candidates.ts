// Which statements stand: those that were told, accepted, or stated as lasting beyond much doubt.
import { FORMS, KINDS, REVIEWS, ROLES } from '../contract/labels.ts';
import type { Audience } from '../gate/audience.ts';
import { inCurrentProject } from '../gate/capsule.ts';
import type { AtomSet } from '../memory/atom-set.ts';
import type { Memory } from '../memory/memory.ts';
import { WORKSPACE_AGENT } from '../sources/workspace.ts';
import { GIVEN, SAYS_WHO, SURE } from '../text/kinds/bearing.ts';
import { sharesTasks } from './tasks.ts';

/** `project` and `general` are the other facts, of this project and of none. A `note` is an assistant's. */
export type Subject = 'decision' | 'lesson' | 'person' | 'preference' | 'project' | 'general' | 'note';
export type Whereabouts = 'here' | 'elsewhere' | 'nowhere';

const [PERSON, ASSISTANT] = [ROLES.indexOf('person'), ROLES.indexOf('assistant')];
const WORDS = FORMS.indexOf('words');

/** Makes a function that tells where a place lies for the audience. */
export function whereaboutsFor(memory: Memory, audience: Audience): (place: number) => Whereabouts {
  const { places } = memory;
  const [caller, inProject] = [places.locate(audience), inCurrentProject(memory, audience)];
  const known = new Map<number, Whereabouts>();
  return (n) => {
    const place = known.has(n) ? undefined : places.get(n);
    if (place) {
      // An import has no folder either, but it was not said by someone working outside a project.
      const isSpoken = place.path !== '' || places.mediumOf(n) === 'told';
      const isHere = place.project === null ? isSpoken && sharesTasks(caller, place) : inProject(n);
      known.set(n, isHere ? 'here' : place.project ? 'elsewhere' : 'nowhere');
    }
    return known.get(n) ?? 'elsewhere';
  };
}

/**
 * Why one of the person's statements is said unasked. They have `confirmed` it by accepting it, by telling it to Dory
 * or by giving its kind. It is `sure` if they only typed it, in words that leave little doubt. A rule in a chat or a mail
 * outside any folder may have been meant for that one alone, and is not.
 */
export function standingOf({ atoms, places, imports }: Memory, n: number): 'confirmed' | 'sure' | undefined {
  const { role, form, kind, bearing, review, place } = atoms.columns;
  const [answer, marks] = [REVIEWS[review[n] ?? 0], bearing[n] ?? 0];
  const [its, isTold] = [KINDS[kind[n] ?? 0], places.mediumOf(place[n] ?? 0) === 'told'];
  if (role[n] !== PERSON || answer === 'dismissed' || its === 'remark') return undefined;
  // A task that was recorded as one is on the board. What was told and only reads like one still stands.
  if (its === 'task' && (marks & GIVEN || !isTold)) return undefined;
  if (answer !== 'open' || marks & GIVEN || isTold) return 'confirmed';
  const isOfThePerson = its !== 'decision';
  // A document's rules are for its own readers.
  if (!(marks & SURE) || (form[n] !== WORDS && isOfThePerson)) return undefined;
  const { path, source = '' } = places.get(place[n] ?? 0) ?? {};
  return path || (isOfThePerson && ['messages', 'mcp-memory'].includes(imports.of(source)?.format ?? ''))
    ? 'sure'
    : undefined;
}

/** What an assistant says in passing is on nobody's record. What it writes down is. */
function isNoted({ atoms, places }: Memory, n: number): boolean {
  const { role, kind, bearing, review, place, speaker, speakers } = atoms.columns;
  if (role[n] !== ASSISTANT || REVIEWS[review[n] ?? 0] === 'dismissed') return false;
  if (KINDS[kind[n] ?? 0] === 'task' && (bearing[n] ?? 0) & GIVEN) return false;
  return speakers[speaker[n] ?? 0] === WORKSPACE_AGENT
    ? ((bearing[n] ?? 0) & GIVEN) !== 0
    : places.mediumOf(place[n] ?? 0) === 'told';
}

function subjectOf({ atoms }: Memory, n: number, where: Whereabouts): Subject {
  const { role, kind, bearing } = atoms.columns;
  const its = KINDS[kind[n] ?? 0];
  if (its === 'decision' || its === 'lesson') return its;
  if (role[n] === ASSISTANT) return 'note';
  if (its === 'preference') return its;
  return (bearing[n] ?? 0) & SAYS_WHO ? 'person' : where === 'here' ? 'project' : 'general';
}

/**
 * The statements that stand for an audience, by subject: the confirmed ones first, then the person's sure ones, then
 * assistants' notes, and the latest of each first. It is one pass over the columns, in which no atom outside the reach
 * has a part.
 */
export function candidatesFor(memory: Memory, audience: Audience, reach: AtomSet): Record<Subject, number[]> {
  const { places, atoms } = memory;
  const { columns } = atoms;
  const { end, kind, place, review } = columns;
  const whereabouts = whereaboutsFor(memory, audience);
  const remark = KINDS.indexOf('remark');
  const found: { n: number; rank: number; subject: Subject }[] = [];
  for (let n = 1; n < end; n++) {
    if (kind[n] === remark || !reach.has(n)) continue;
    const standing = standingOf(memory, n) ?? (isNoted(memory, n) && 'noted');
    if (!standing) continue;
    const where = whereabouts(place[n] ?? 0);
    const subject = subjectOf(memory, n, where);
    const isImported = places.mediumOf(place[n] ?? 0) === 'import';
    const isGeneral = where === 'nowhere' && (standing === 'confirmed' || isImported);
    if (where === 'here' || isGeneral || REVIEWS[review[n] ?? 0] === 'everywhere')
      found.push({ n, rank: ['confirmed', 'sure', 'noted'].indexOf(standing), subject });
  }
  found.sort((a, b) => a.rank - b.rank || (columns.recency(b.n) || 0) - (columns.recency(a.n) || 0) || b.n - a.n);
  const chosen: Record<Subject, number[]> = {
    decision: [],
    lesson: [],
    person: [],
    preference: [],
    project: [],
    general: [],
    note: [],
  };
  for (const { n, subject } of found) chosen[subject].push(n);
  return chosen;
}
