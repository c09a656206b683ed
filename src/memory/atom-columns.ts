import { type Clock, MINUTE } from '../platform/clock.ts';

/** How far ahead another machine's clock may be. */
const SKEW = 5 * MINUTE;

/** What the gate and the ranker need to know about one atom. */
export interface AtomFacts {
  n: number;
  place: number;
  conversation: number;
  message: number;
  /** Its place in `ROLES`. */
  role: number;
  /** Its place in `FORMS`. */
  form: number;
  /** Its place in `KINDS`. */
  kind: number;
  /** As `text/kinds/bearing.ts` packs it. */
  bearing: number;
  /** Its place in `REVIEWS`. */
  review: number;
  speaker: string | null;
  saidAt: number | null;
  length: number;
  /** The labels in force, as the bits of `text/labels/bits.ts`. */
  labels: number;
  /** One of the four below. */
  state: number;
}

/** An atom's state. A number that was never used, or whose atom was erased, is absent. */
export const ABSENT = 0;
export const UNLABELLED = 1;
export const RETIRED = 2;
export const READY = 3;

type Column = Uint8Array | Uint32Array | Float64Array;

function widened<Kind extends Column>(column: Kind, capacity: number): Kind {
  const wider = new (column.constructor as new (length: number) => Kind)(capacity);
  wider.set(column);
  return wider;
}

/**
 * Every atom's facts, indexed by its number, so that a recall reads the store only for the lines it says.
 * Numbers start at 1, rise in reading order and are never reused. The arrays are replaced as they grow:
 * do not hold one across an `await`.
 */
export class AtomColumns {
  /** One past the highest number. */
  end = 1;
  /** Changes whenever a column does. */
  version = 0;

  state = new Uint8Array(0);
  labels = new Uint32Array(0);
  role = new Uint8Array(0);
  form = new Uint8Array(0);
  kind = new Uint8Array(0);
  bearing = new Uint32Array(0);
  review = new Uint8Array(0);
  place = new Uint32Array(0);
  conversation = new Uint32Array(0);
  /** Shared by the passages of one message. */
  message = new Uint32Array(0);
  /** An index into `speakers`; 0 for none. */
  speaker = new Uint32Array(0);
  /** The number of index terms. */
  length = new Uint32Array(0);
  /** NaN when unknown. */
  saidAt = new Float64Array(0);
  /** The neighbours in the conversation, 0 at its ends. They may be withheld or absent: walk on past those. */
  previous = new Uint32Array(0);
  next = new Uint32Array(0);

  readonly speakers: string[] = [''];
  readonly #speakerIndex = new Map<string, number>();
  readonly #lastInConversation = new Map<number, number>();

  readonly #clock: Clock;
  #horizon = 0;

  constructor(clock: Clock = Date.now) {
    this.#clock = clock;
  }

  /** Whether a date is still to come. The clock is asked only about one that was so when it was last asked. */
  isFuture(at: number): boolean {
    if (at > this.#horizon) this.#horizon = this.#clock() + SKEW;
    return at > this.#horizon;
  }

  /** The date by which an atom is newer than another. It is NaN when unknown, and for a date in the future. */
  recency(n: number): number {
    const at = this.saidAt[n] ?? Number.NaN;
    return this.isFuture(at) ? Number.NaN : at;
  }

  /** Adds an atom, or updates one that is there. New atoms must come in rising order. */
  set(atom: AtomFacts): void {
    const { n } = atom;
    if (n >= this.end) this.#append(n, atom.conversation);
    else if (this.conversation[n] !== atom.conversation) this.#relink(n, atom.conversation);
    this.state[n] = atom.state;
    this.labels[n] = atom.labels;
    this.role[n] = atom.role;
    this.form[n] = atom.form;
    this.kind[n] = atom.kind;
    this.bearing[n] = atom.bearing;
    this.review[n] = atom.review;
    this.place[n] = atom.place;
    this.conversation[n] = atom.conversation;
    this.message[n] = atom.message;
    this.speaker[n] = atom.speaker === null ? 0 : this.#intern(atom.speaker);
    this.length[n] = atom.length;
    this.saidAt[n] = atom.saidAt ?? Number.NaN;
    this.version++;
  }

  relabel(atoms: readonly number[], labels: readonly number[]): void {
    for (const [at, n] of atoms.entries()) this.labels[n] = labels[at] as number;
    this.version++;
  }

  setStates(atoms: readonly number[], states: readonly number[]): void {
    for (const [at, n] of atoms.entries()) this.state[n] = states[at] as number;
    this.version++;
  }

  remove(n: number): void {
    this.state[n] = ABSENT;
    this.version++;
  }

  #append(n: number, conversation: number): void {
    if (n >= this.state.length) this.#grow(Math.max(1024, Math.ceil(n * 1.5)));
    const last = this.#lastInConversation.get(conversation) ?? 0;
    this.previous[n] = last;
    if (last) this.next[last] = n;
    this.#lastInConversation.set(conversation, n);
    this.end = n + 1;
  }

  #relink(n: number, conversation: number): void {
    const [left, before = 0, after = 0] = [this.conversation[n] ?? 0, this.previous[n], this.next[n]];
    if (before) this.next[before] = after;
    if (after) this.previous[after] = before;
    else this.#lastInConversation.set(left, before);

    let [previous, next] = [this.#lastInConversation.get(conversation) ?? 0, 0];
    while (previous > n) [previous, next] = [this.previous[previous] ?? 0, previous];
    this.previous[n] = previous;
    this.next[n] = next;
    if (previous) this.next[previous] = n;
    if (next) this.previous[next] = n;
    else this.#lastInConversation.set(conversation, n);
  }

  #grow(capacity: number): void {
    this.state = widened(this.state, capacity);
    this.labels = widened(this.labels, capacity);
    this.role = widened(this.role, capacity);
    this.form = widened(this.form, capacity);
    this.kind = widened(this.kind, capacity);
    this.bearing = widened(this.bearing, capacity);
    this.review = widened(this.review, capacity);
    this.place = widened(this.place, capacity);
    this.conversation = widened(this.conversation, capacity);
    this.message = widened(this.message, capacity);
    this.speaker = widened(this.speaker, capacity);
    this.length = widened(this.length, capacity);
    this.saidAt = widened(this.saidAt, capacity);
    this.previous = widened(this.previous, capacity);
    this.next = widened(this.next, capacity);
  }

  #intern(speaker: string): number {
    let index = this.#speakerIndex.get(speaker);
    if (index === undefined) {
      index = this.speakers.push(speaker) - 1;
      this.#speakerIndex.set(speaker, index);
    }
    return index;
  }
}
