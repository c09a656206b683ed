import { LRUCache } from 'lru-cache';
import { FORMS, ROLES } from '../contract/labels.ts';
import { isStatement, replaces, type Subject, subjectOf, tellsOfChange } from '../text/changes.ts';
import { oddsOn, SAYS_WHO } from '../text/kinds/bearing.ts';
import { type AtomColumns, READY } from './atom-columns.ts';
import type { AtomSet } from './atom-set.ts';
import type { AtomText } from './atoms.ts';
import type { VectorIndex } from './vector-index.ts';

const PERSON = ROLES.indexOf('person');
const ASSISTANT = ROLES.indexOf('assistant');
const DOCUMENT = FORMS.indexOf('document');
/** No two statements that are further apart are about one thing, so their words need not be read. */
const LEAST_COSINE = 0.15;

type Reach = Pick<AtomSet, 'has'>;

export interface Statements {
  columns: AtomColumns;
  vectors: VectorIndex;
  read(n: number): Pick<AtomText, 'text' | 'title'>;
  /** The atom that a fact was distilled from. */
  evidenceOf(n: number): number | undefined;
  /** Whether two places lie in different projects. One that lies in none is apart from no other. */
  areApart(place: number, other: number): boolean;
}

/**
 * Which statements a later one has replaced, as far as one reach can tell. No edge is stored. Each is worked out from
 * two atoms alone when it is asked for, so neither the order in which they were read nor any third atom can make or
 * hide it.
 */
export class Supersession {
  readonly #statements: Statements;
  readonly #subjects = new LRUCache<string, Subject & { title: string | null }>({ max: 5000 });
  #changes = { version: -1, atoms: [] as number[] };

  constructor(statements: Statements) {
    this.#statements = statements;
  }

  /** The latest atom of this reach that replaces atom `n`. A distilled fact stands and falls with its evidence. */
  successor(n: number, reach: Reach): number | undefined {
    const { columns, evidenceOf, vectors } = this.#statements;
    const earlier = (columns.role[n] === ASSISTANT && evidenceOf(n)) || n;
    if (!this.#states(earlier)) return undefined;
    const likeness = vectors.likeness();
    return this.#latestChanges().find((later) => reach.has(later) && this.#replaces(later, earlier, likeness));
  }

  /** The atoms of this reach that atom `n` replaces, the last read first. */
  predecessors(n: number, reach: Reach): number[] {
    const { columns, vectors } = this.#statements;
    const [found, likeness] = [[] as number[], vectors.likeness()];
    for (let earlier = this.#latestChanges().includes(n) ? columns.end - 1 : 0; earlier > 0; earlier--)
      if (this.#states(earlier) && reach.has(earlier) && this.#replaces(n, earlier, likeness)) found.push(earlier);
    return found;
  }

  #states(n: number): boolean {
    return isStatement(oddsOn(this.#statements.columns.bearing[n] ?? 0, 'states'));
  }

  /** The atoms that have a sign of a change, the latest first. */
  #latestChanges(): number[] {
    const { end, version, bearing, state, saidAt, length } = this.#statements.columns;
    if (this.#changes.version === version) return this.#changes.atoms;
    const atoms: number[] = [];
    for (let n = 1; n < end; n++) {
      const its = bearing[n] as number;
      if (its === 0 || state[n] !== READY) continue;
      if (tellsOfChange({ states: oddsOn(its, 'states'), change: oddsOn(its, 'change') }, length[n] as number))
        atoms.push(n);
    }
    this.#changes = { version, atoms: atoms.sort((a, b) => (saidAt[b] || 0) - (saidAt[a] || 0) || b - a) };
    return atoms;
  }

  /** Undated statements go by their reading order, and a date in the future replaces nothing. */
  #follows(later: number, earlier: number): boolean {
    const { columns } = this.#statements;
    const [now, then] = [columns.saidAt[later] as number, columns.saidAt[earlier] as number];
    if (columns.message[later] === columns.message[earlier] || columns.isFuture(now)) return false;
    return Object.is(now, then) ? later > earlier : now > then;
  }

  /** A speaker replaces their own words, and the person an assistant's note too. */
  #mayReplace(later: number, earlier: number): boolean {
    const { columns, evidenceOf } = this.#statements;
    const { role, speaker } = columns;
    if (role[earlier] === ASSISTANT) return role[later] === PERSON || (role[later] === ASSISTANT && !evidenceOf(later));
    if (role[earlier] !== role[later]) return false;
    if (role[earlier] === PERSON) return speaker[earlier] === speaker[later] || !speaker[earlier] || !speaker[later];
    return speaker[earlier] !== 0 && speaker[earlier] === speaker[later];
  }

  #replaces(later: number, earlier: number, likeness: (n: number, other: number) => number): boolean {
    const { columns, areApart } = this.#statements;
    const { bearing, place, form } = columns;
    if (!this.#follows(later, earlier) || !this.#mayReplace(later, earlier)) return false;
    const isOfTheSpeaker = ((bearing[earlier] ?? 0) & SAYS_WHO) !== 0;
    if (!isOfTheSpeaker && areApart(place[earlier] ?? 0, place[later] ?? 0)) return false;
    const cosine = likeness(earlier, later) || undefined;
    if (cosine !== undefined && cosine < LEAST_COSINE) return false;
    const pair = { earlier: this.#subjectOf(earlier), later: this.#subjectOf(later), cosine };
    // A heading says what its words are about.
    if (form[earlier] === DOCUMENT && form[later] === DOCUMENT && pair.earlier.title !== pair.later.title) return false;
    return replaces({ ...pair, change: oddsOn(bearing[later] ?? 0, 'change') });
  }

  /** An atom that is divided or moved to another heading has another length or place. */
  #subjectOf(n: number): Subject & { title: string | null } {
    const { columns, read } = this.#statements;
    const key = `${n} ${columns.length[n]} ${columns.place[n]}`;
    let subject = this.#subjects.get(key);
    if (!subject) {
      const { text, title } = read(n);
      subject = { ...subjectOf(text), title };
      this.#subjects.set(key, subject);
    }
    return subject;
  }
}
