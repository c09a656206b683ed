import { LRUCache } from 'lru-cache';
import { FORMS, ROLES } from '../contract/labels.ts';
import { isStatement, replaces, type Subject, subjectOf, tellsOfChange } from '../text/changes.ts';
import { oddsOn, SAYS_WHO } from '../text/kinds/bearing.ts';
import { type AtomColumns, READY } from './atom-columns.ts';
import { AtomSet } from './atom-set.ts';
import type { AtomText } from './atoms.ts';
import type { VectorIndex } from './vector-index.ts';

const PERSON = ROLES.indexOf('person');
const ASSISTANT = ROLES.indexOf('assistant');
const DOCUMENT = FORMS.indexOf('document');
/** No two statements that are further apart are about one thing, so their words need not be read. */
const LEAST_COSINE = 0.15;

type Reach = Pick<AtomSet, 'has'>;

/** A later statement that is near enough in meaning to be about the same thing. */
interface Rival {
  later: number;
  cosine: number | undefined;
  replaces?: boolean;
}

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
  readonly #subjects = new LRUCache<string, Subject & { title: string | null }>({ max: 20_000 });
  #changes = { version: -1, atoms: [] as number[], set: new AtomSet(0) };
  /** By the earlier atom, while no atom changes. An answer's lines are asked about twice. */
  readonly #rivals = new LRUCache<number, Rival[]>({ max: 200 });

  constructor(statements: Statements) {
    this.#statements = statements;
  }

  /** The latest atom of this reach that replaces atom `n`. A distilled fact stands and falls with its evidence. */
  successor(n: number, reach: Reach): number | undefined {
    const { columns, evidenceOf } = this.#statements;
    const earlier = (columns.role[n] === ASSISTANT && evidenceOf(n)) || n;
    if (!this.#states(earlier)) return undefined;
    return this.#rivalsOf(earlier).find((rival) => reach.has(rival.later) && this.#replaces(rival, earlier))?.later;
  }

  /** Reads the changes' words ahead of the first question. */
  *preparing(): Generator<unknown> {
    for (const n of this.#latestChanges().slice(0, this.#subjects.max / 2))
      if (this.#statements.columns.state[n] === READY) yield this.#subjectOf(n);
  }

  /** The atoms of this reach that atom `n` replaces, the last read first. */
  predecessors(n: number, reach: Reach): number[] {
    if (!this.#latestChanges().includes(n)) return [];
    const { columns, vectors } = this.#statements;
    const statements = new AtomSet(columns.end);
    for (let each = 1; each < columns.end; each++) if (this.#states(each) && reach.has(each)) statements.add(each);
    const cosines = vectors.likenessesTo(n, statements);
    return [...statements].reverse().filter((earlier) => {
      const cosine = cosines?.[earlier] || undefined;
      return (cosine ?? 1) >= LEAST_COSINE && this.#replaces({ later: n, cosine }, earlier);
    });
  }

  /** The latest first. */
  #rivalsOf(earlier: number): Rival[] {
    const changes = this.#latestChanges();
    let rivals = this.#rivals.get(earlier);
    if (rivals) return rivals;
    const cosines = this.#statements.vectors.likenessesTo(earlier, this.#changes.set);
    rivals = [];
    for (const later of changes) {
      const cosine = cosines?.[later] || undefined;
      if (cosine === undefined || cosine >= LEAST_COSINE) rivals.push({ later, cosine });
    }
    this.#rivals.set(earlier, rivals);
    return rivals;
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
    const set = new AtomSet(end);
    for (const n of atoms) set.add(n);
    this.#rivals.clear();
    this.#changes = { version, set, atoms: atoms.sort((a, b) => (saidAt[b] || 0) - (saidAt[a] || 0) || b - a) };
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

  #replaces(rival: Rival, earlier: number): boolean {
    const { later } = rival;
    const { columns, areApart } = this.#statements;
    const { bearing, place } = columns;
    if (!this.#follows(later, earlier) || !this.#mayReplace(later, earlier)) return false;
    const isOfTheSpeaker = ((bearing[earlier] ?? 0) & SAYS_WHO) !== 0;
    if (!isOfTheSpeaker && areApart(place[earlier] ?? 0, place[later] ?? 0)) return false;
    rival.replaces ??= this.#readsAsChange(rival, earlier);
    return rival.replaces;
  }

  #readsAsChange({ later, cosine }: Rival, earlier: number): boolean {
    const { bearing, form } = this.#statements.columns;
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
