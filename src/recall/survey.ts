import { ROLES } from '../contract/labels.ts';
import type { AtomColumns } from '../memory/atom-columns.ts';
import type { AtomSet } from '../memory/atom-set.ts';

export const ASSISTANT: number = ROLES.indexOf('assistant');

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

  constructor(reach: AtomSet, columns: AtomColumns) {
    this.reach = reach;
    this.columns = columns;
    const { conversation, length, speaker, role } = columns;
    const { bits } = reach;
    const heard = new Uint8Array(columns.speakers.length);
    let lengths = new Uint32Array(1024);
    let conversations = 0;
    let total = 0;
    for (let n = 1, end = Math.min(columns.end, bits.length * 8); n < end; n++) {
      if (((bits[n >> 3] as number) & (1 << (n & 7))) === 0) continue;
      const its = conversation[n] as number;
      if (its >= lengths.length) {
        const wider = new Uint32Array(its * 2);
        wider.set(lengths);
        lengths = wider;
      }
      const terms = (length[n] as number) + 1;
      if (lengths[its] === 0) conversations++;
      lengths[its] = (lengths[its] as number) + terms;
      total += terms;
      if (role[n] !== ASSISTANT) heard[speaker[n] as number] = 1;
    }
    for (let index = 1; index < heard.length; index++) if (heard[index]) this.speakers.push(index);
    this.conversationLengths = lengths;
    this.conversations = conversations;
    this.meanLength = total / reach.size;
    this.meanConversationLength = total / conversations;
  }

  /** The turn before, as if withheld ones had never been said; 0 when there is none. */
  before(n: number): number {
    return this.#walk(this.columns.previous, n);
  }

  after(n: number): number {
    return this.#walk(this.columns.next, n);
  }

  #walk(links: Uint32Array, from: number): number {
    let n = links[from] ?? 0;
    while (n && !this.reach.has(n)) n = links[n] ?? 0;
    return n;
  }
}
