import { FORMS, type Kind } from '../contract/labels.ts';
import { ABSENT, UNLABELLED } from '../memory/atom-columns.ts';
import { DEPARTED, EMPTIED, ERASING } from '../memory/atoms.ts';
import type { Place } from '../memory/places.ts';
import { giveWay, Pace } from '../platform/pace.ts';
import type { Store, Transaction } from '../store/store.ts';
import { CONTAINED, PERSONAL } from '../text/labels/bits.ts';
import { type AtomNoticeParts, noteChanges, tightenRewordings } from './atom-notices.ts';
import type { Choices, Travels } from './choices.ts';
import type { Entry } from './register.ts';

interface Parts extends AtomNoticeParts {
  store: Store;
  choices: Choices;
}

/** Where an atom goes: to every machine, to those that take personal atoms, or nowhere. A higher one is stricter. */
export const [TO_ALL, TO_SOME, AT_HOME] = [0, 1, 2];

const AT_ONCE = 20_000;
const DOCUMENT = FORMS.indexOf('document');

export function mixed(hash: number, value: number): number {
  const next = Math.imul(hash ^ value, 0x85ebca6b);
  return next ^ (next >>> 15);
}

/**
 * This machine's atoms, as far as they travel. It finds what has changed by comparing the columns with a fingerprint of
 * each atom, so no way of changing one can pass it by.
 */
export class Stock {
  readonly #parts: Parts;
  readonly #pace = new Pace(20, 5000);
  #prints = new Int32Array(0);
  /** Set for an atom that has its words and is not another machine's to offer. */
  #isOwn = new Uint8Array(0);

  constructor(parts: Parts) {
    this.#parts = parts;
    parts.register.onChange = (n) => this.#prints.fill(0, n, n + 1);
  }

  /** One past the highest number that `survey` has seen. */
  get end(): number {
    return this.#prints.length;
  }

  printOf(n: number): number {
    return this.#prints[n] ?? 0;
  }

  /** Enters the new atoms in the register, and makes notices of what was decided about the others. */
  async survey(): Promise<void> {
    const { store, memory, choices } = this.#parts;
    const { end } = memory.atoms.columns;
    if (end > this.end) {
      const [prints, isOwn] = [new Int32Array(end), new Uint8Array(end)];
      prints.set(this.#prints);
      isOwn.set(this.#isOwn);
      [this.#prints, this.#isOwn] = [prints, isOwn];
    }
    for (let from = 1; from < end; from += AT_ONCE) {
      const changed: number[] = [];
      for (let n = from; n < Math.min(end, from + AT_ONCE); n++)
        if (this.#fingerprint(n) !== this.#prints[n]) changed.push(n);
      await this.#pace.each(changed, (some) => {
        const travelsFrom = choices.judge();
        store.writeUnsynced((tx) => {
          for (const n of some) this.#examine(tx, n, travelsFrom);
        });
      });
      if (from + AT_ONCE < end) await giveWay();
    }
  }

  /** Where an atom goes by its own place and labels, as they are now. */
  routeOf(n: number, travelsFrom: (place: number) => Travels): number {
    const { state, place, labels } = this.#parts.memory.atoms.columns;
    const [travels, bits] = [travelsFrom(place[n] as number), labels[n] as number];
    if (state[n] === ABSENT || travels === 'nothing' || (bits & CONTAINED && travels !== 'everything')) return AT_HOME;
    return bits & PERSONAL ? TO_SOME : TO_ALL;
  }

  /** Where each surveyed atom goes. One that rests on others goes no further than they do. */
  routes(): Uint8Array {
    const { memory, choices } = this.#parts;
    const { state, conversation, form } = memory.atoms.columns;
    const [routes, travelsFrom] = [new Uint8Array(this.end).fill(AT_HOME), choices.judge()];
    // A machine keeps a conversation in the order in which it arrives, so none of it overtakes an unlabelled atom.
    const waiting = new Set<number>();
    for (let n = 1; n < this.end; n++) {
      if (!this.#isOwn[n]) continue;
      if (state[n] === UNLABELLED && form[n] !== DOCUMENT) waiting.add(conversation[n] as number);
      if (state[n] !== UNLABELLED && !waiting.has(conversation[n] as number)) routes[n] = this.routeOf(n, travelsFrom);
    }
    for (let isSettled = false; !isSettled; ) {
      isSettled = true;
      for (const [n, evidence] of memory.derivations.evidence) {
        const needed = evidence.map(
          (each) => (this.#isOwn[each] ? routes[each] : undefined) ?? this.routeOf(each, travelsFrom),
        );
        if (Math.max(...needed) <= (routes[n] ?? AT_HOME)) continue;
        routes[n] = Math.max(...needed);
        isSettled = false;
      }
    }
    return routes;
  }

  /** It is never 0, which stands for an atom that is yet to be examined. */
  #fingerprint(n: number): number {
    const { atoms, places } = this.#parts.memory;
    const { state, labels, review, kind, bearing, place, conversation, role, form, length, saidAt } = atoms.columns;
    const isContained = Number(places.get(place[n] as number)?.contained === true);
    let hash = isContained;
    for (const column of [state, labels, review, kind, bearing, place, conversation, role, form, length, saidAt])
      hash = mixed(hash, column[n] as number);
    return hash || 1;
  }

  #examine(tx: Transaction, n: number, travelsFrom: (place: number) => Travels): void {
    const { memory, register, book } = this.#parts;
    const { state, labels, review, place } = memory.atoms.columns;
    const row = tx
      .sql<{ retired: number; kind: Kind | null }>('SELECT retired, given_kind AS kind FROM atoms WHERE n = ?')
      .get(n);
    const entry = row && state[n] !== ABSENT ? register.enter(tx, n) : undefined;
    const print = this.#fingerprint(n);
    tx.afterCommit(() => {
      this.#prints[n] = print;
      this.#isOwn[n] = Number(entry?.received === 0 && !((row?.retired ?? 0) & (ERASING | DEPARTED | EMPTIED)));
    });
    if (!row || !entry || state[n] === UNLABELLED) return;
    const bits = (labels[n] as number) | (this.#isContainedTwin(entry) ? CONTAINED : 0);
    const now = { labels: bits, review: review[n] as number, kind: row.kind };
    if (now.labels === entry.labels && now.review === entry.review && now.kind === entry.kind) return;
    const isSecret = memory.places.get(place[n] as number)?.contained && travelsFrom(place[n] as number) === 'nothing';
    if (entry.labels !== null && (!isSecret || register.isOffered(n))) noteChanges(tx, book, entry, now);
    // The other machines do the same with its notice.
    if (entry.labels !== null) tightenRewordings(tx, memory, n, (labels[n] as number) & ~entry.labels);
    register.setTold(tx, n, now);
  }

  /** Another machine has read the same passage into a source of its own, which a notice about this one would not reach. */
  #isContainedTwin({ atom, received }: Entry): boolean {
    const { memory, register } = this.#parts;
    const place = memory.places.get(memory.atoms.columns.place[atom] as number) as Place;
    if (received || !place.contained) return false;
    const { kind, contained } = memory.sources.get(place.source);
    return contained && kind !== 'folder' && register.isOffered(atom);
  }
}
