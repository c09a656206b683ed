import { KINDS, ROLES } from '../contract/labels.ts';
import type { Audience } from '../gate/audience.ts';
import { inCurrentProject } from '../gate/capsule.ts';
import type { AtomSet } from '../memory/atom-set.ts';
import type { Memory } from '../memory/memory.ts';
import { WORKSPACE_AGENT } from '../sources/workspace.ts';
import { saysWho, scoresOf } from '../text/scores.ts';
import { sharesTasks } from './tasks.ts';

/** `general` is what belongs to no project and says neither who the person is nor how they work. */
export type Subject = 'decision' | 'lesson' | 'person' | 'preference' | 'project' | 'general';

const [PERSON, ASSISTANT] = [ROLES.indexOf('person'), ROLES.indexOf('assistant')];
/** Of each subject. Enough to fill a workspace's files once twins and superseded atoms are taken out. */
const KEPT = 96;
/** A fact needs at least this score, out of 12, to be said unasked. One that scores less can still be recalled. */
const LEAST_SCORE: Partial<Record<Subject, number>> = { project: 4, general: 8 };
const WORKING_ON =
  /\b(?:(?:I|we)(?:['’]m|['’]re| am| are) (?:\w+ )?(?:working on|building)|(?:my|our) (?:current|main) project)\b/i;
/** One point of score is worth more than any date in milliseconds, so that a date only breaks ties. */
const POINT = 2 ** 44;

/** The highest few of a long series, of which the later wins a tie. */
class Highest {
  #entries: { n: number; rank: number }[] = [];
  #floor = -Infinity;

  offer(n: number, rank: number): void {
    if (rank >= this.#floor && this.#entries.push({ n, rank }) >= 8 * KEPT) this.#floor = this.#cut();
  }

  atoms(): number[] {
    this.#cut();
    return this.#entries.map(({ n }) => n);
  }

  #cut(): number {
    this.#entries = this.#entries
      .sort((first, second) => second.rank - first.rank || second.n - first.n)
      .slice(0, KEPT);
    return this.#entries.at(-1)?.rank ?? -Infinity;
  }
}

function subjectOf(kind: string | undefined, who: boolean, where: 'here' | 'elsewhere' | 'nowhere'): Subject | null {
  if (who) return 'person';
  if (kind === 'preference') return 'preference';
  if (where === 'elsewhere' || kind === 'task' || kind === 'remark') return null;
  if (kind === 'decision' || kind === 'lesson') return where === 'here' ? kind : 'general';
  return where === 'here' ? 'project' : 'general';
}

/**
 * The atoms most worth saying unasked, best first: decisions and lessons by date, the rest by score and then date.
 * It is one pass over the columns. No atom outside the reach has a part in it, and a date in the future counts as none.
 */
export function candidatesFor(memory: Memory, audience: Audience, reach: AtomSet): Record<Subject, number[]> {
  const { columns } = memory.atoms;
  const { end, role, kind, worth, place, speaker, speakers } = columns;
  const caller = memory.places.locate(audience);
  const inProject = inCurrentProject(memory, audience);
  const kinds = new Map(memory.sources.all().map((source) => [source.id, source.kind]));
  const places: { where: 'here' | 'elsewhere' | 'nowhere'; noted: boolean }[] = [];
  for (const each of memory.places.all()) {
    const noted = kinds.get(each.source) === 'notes';
    // An import has no folder either, but it was not said by someone working outside a project.
    const spoken = each.path !== '' || noted || kinds.get(each.source) === 'remembered';
    const here = each.project === null ? spoken && sharesTasks(caller, each) : inProject(each.n);
    places[each.n] = { where: here ? 'here' : each.project ? 'elsewhere' : 'nowhere', noted };
  }
  const subjects: Subject[] = ['decision', 'lesson', 'person', 'preference', 'project', 'general'];
  const best = new Map(subjects.map((subject) => [subject, new Highest()]));
  const plans = new Highest();

  for (let n = 1; n < end; n++) {
    const at = places[place[n] ?? 0];
    if (!at || !reach.has(n)) continue;
    const own = role[n] === PERSON;
    if (own && KINDS[kind[n] ?? 0] === 'task' && at.where !== 'elsewhere') plans.offer(n, columns.recency(n) || 0);
    // What an assistant says in passing is not on record as anyone's decision. What it writes down is.
    const written = role[n] === ASSISTANT && (at.noted || speakers[speaker[n] ?? 0] === WORKSPACE_AGENT);
    const subject = own || written ? subjectOf(KINDS[kind[n] ?? 0], own && saysWho(worth[n] ?? 0), at.where) : null;
    const byDate = subject === 'decision' || subject === 'lesson';
    if (subject === null || (!own && !byDate)) continue;
    const { longevity, reuse, impact, uniqueness } = scoresOf(worth[n] ?? 0);
    const score = longevity + reuse + impact + uniqueness;
    if (KINDS[kind[n] ?? 0] === 'fact' && score < (LEAST_SCORE[subject] ?? 0)) continue;
    // A preference that was stated in another project may have been meant for that one alone.
    const points = byDate ? 0 : score - (subject === 'preference' && at.where === 'elsewhere' ? 2 : 0);
    best.get(subject)?.offer(n, points * POINT + (columns.recency(n) || 0));
  }
  const chosen = Object.fromEntries([...best].map(([subject, highest]) => [subject, highest.atoms()])) as Record<
    Subject,
    number[]
  >;
  // Of the person's plans, only the latest word on what they are working on describes the project.
  const current = plans.atoms().find((n) => WORKING_ON.test(memory.atoms.read(n).text));
  return { ...chosen, project: [...(current ? [current] : []), ...chosen.project] };
}
