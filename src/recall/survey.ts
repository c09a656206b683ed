import { FORMS, ROLES } from '../contract/labels.ts';
import type { AtomColumns } from '../memory/atom-columns.ts';
import type { AtomSet } from '../memory/atom-set.ts';

export const ASSISTANT: number = ROLES.indexOf('assistant');
const DOCUMENT = FORMS.indexOf('document');

function widened(column: Uint32Array, length: number): Uint32Array<ArrayBuffer> {
  const wider = new Uint32Array(length);
  wider.set(column);
  return wider;
}

/** A reach with its statistics. The ranker counts nothing anywhere else, so what is withheld cannot move a line. */
export class Survey {
  readonly reach: AtomSet;
  readonly columns: AtomColumns;
  readonly meanLength: number;
  readonly conversations: number;
  readonly meanConversationLength: number;
  /** By conversation: its index terms, and one more for each atom. */
  readonly conversationLengths: Uint32Array;
  /** The people who speak in it, as indexes into `columns.speakers`. An assistant's name is a word like any other. */
  readonly speakers: number[] = [];
  /** By conversation: its last atom in the reach, or 0. */
  readonly #last: Uint32Array;
  readonly #before: Uint32Array;
  readonly #after: Uint32Array;

  constructor(reach: AtomSet, columns: AtomColumns) {
    this.reach = reach;
    this.columns = columns;
    const { conversation, length, speaker, role, saidAt } = columns;
    const { bits } = reach;
    const end = Math.min(columns.end, bits.length * 8);
    const heard = new Uint8Array(columns.speakers.length);
    const [before, after] = [new Uint32Array(end), new Uint32Array(end)];
    const disordered = new Set<number>();
    let [lengths, last] = [new Uint32Array(1024), new Uint32Array(1024)];
    let conversations = 0;
    let total = 0;
    for (let n = 1; n < end; n++) {
      if (((bits[n >> 3] as number) & (1 << (n & 7))) === 0) continue;
      const its = conversation[n] as number;
      if (its >= lengths.length) [lengths, last] = [widened(lengths, its * 2), widened(last, its * 2)];
      const terms = (length[n] as number) + 1;
      const earlier = last[its] as number;
      if (earlier === 0) conversations++;
      else {
        before[n] = earlier;
        after[earlier] = n;
        if ((saidAt[n] as number) < (saidAt[earlier] as number)) disordered.add(its);
      }
      last[its] = n;
      lengths[its] = (lengths[its] as number) + terms;
      total += terms;
      if (role[n] !== ASSISTANT) heard[speaker[n] as number] = 1;
    }
    for (let index = 1; index < heard.length; index++) if (heard[index]) this.speakers.push(index);
    this.conversationLengths = lengths;
    this.conversations = conversations;
    this.meanLength = total / reach.size;
    this.meanConversationLength = total / conversations;
    [this.#last, this.#before, this.#after] = [last, before, after];
    for (const its of disordered) this.#orderByTime(its);
  }

  /** The turn before, as if withheld ones had never been said; 0 when there is none. */
  before(n: number): number {
    return this.#before[n] ?? 0;
  }

  after(n: number): number {
    return this.#after[n] ?? 0;
  }

  /** The last atom of each conversation. */
  lastAtoms(): number[] {
    return [...this.#last].filter((n) => n !== 0);
  }

  /** The atoms of a conversation, in the order in which they were said. */
  turnsOf(conversation: number): number[] {
    const atoms: number[] = [];
    for (let n = this.#last[conversation] ?? 0; n !== 0; n = this.before(n)) atoms.push(n);
    return atoms.reverse();
  }

  /** A turn may be read long after those around it, as when actions are first read. A document keeps its own order. */
  #orderByTime(conversation: number): void {
    const { saidAt, form, message } = this.columns;
    const atoms = this.turnsOf(conversation);
    if (atoms.some((n) => form[n] === DOCUMENT || Number.isNaN(saidAt[n]))) return;
    atoms.sort(
      (a, b) => (saidAt[a] as number) - (saidAt[b] as number) || (message[a] as number) - (message[b] as number),
    );
    for (const [at, n] of atoms.entries()) [this.#before[n], this.#after[n]] = [atoms[at - 1] ?? 0, atoms[at + 1] ?? 0];
    this.#last[conversation] = atoms.at(-1) as number;
  }
}
