import { DAY } from '../platform/clock.ts';
import type { Survey } from './survey.ts';

const SATURATION = 1.2;
const ATOM_LENGTH_PENALTY = 0.5;
const CONVERSATION_LENGTH_PENALTY = 0.75;
/**
 * A term counts for this share when its conversation has used it within the day before, since the turn that brings a
 * subject up says the most about it.
 */
const ECHO = 0.5;

/** The atoms of the reach that hold a term, rising, and how often each does. */
export interface Holders {
  atoms: Uint32Array;
  counts: Uint32Array;
}

export interface Match {
  atoms: Uint32Array;
  strengths: Float32Array;
  rarity: number;
  /** How many conversations hold the term. */
  conversations: number;
}

/** Among a handful of atoms no word could be rare, so some are imagined that do not hold it. */
export function atomRarity(holding: number, { reach }: Survey): number {
  return rarity(holding, Math.max(reach.size, 100));
}

export function rarity(holding: number, among: number): number {
  return Math.log(1 + (among - holding + 0.5) / (holding + 0.5));
}

/** BM25 over one reach, a term at a time. It also adds up each conversation's score, as if it were one text. */
export class TermWeigher {
  readonly conversations: Float32Array;
  bestConversation = 0;
  readonly #survey: Survey;
  /** By conversation, for the term in hand. */
  readonly #counts: Uint32Array;
  readonly #lastHolder: Uint32Array;

  constructor(survey: Survey) {
    const { length } = survey.conversationLengths;
    this.#survey = survey;
    this.conversations = new Float32Array(length);
    this.#counts = new Uint32Array(length);
    this.#lastHolder = new Uint32Array(length);
  }

  holders(occurrences: Uint32Array): Holders {
    const { reach } = this.#survey;
    const atoms = new Uint32Array(occurrences.length);
    const counts = new Uint32Array(occurrences.length);
    let found = 0;
    let last = 0;
    for (let position = 0; position < occurrences.length; position++) {
      const n = occurrences[position] as number;
      if (!reach.has(n)) continue;
      if (n !== last) atoms[found++] = n;
      last = n;
      counts[found - 1] = (counts[found - 1] as number) + 1;
    }
    return { atoms: atoms.subarray(0, found), counts };
  }

  /** `share` scales what the term adds to its conversations. */
  weigh({ atoms, counts }: Holders, share: number): Match {
    const { columns, meanLength } = this.#survey;
    const { conversation, length, saidAt } = columns;
    const strengths = new Float32Array(atoms.length);
    const touched: number[] = [];
    for (let position = 0; position < atoms.length; position++) {
      const n = atoms[position] as number;
      const count = counts[position] as number;
      const its = conversation[n] as number;
      const earlier = this.#counts[its] as number;
      const echoes = earlier > 0 && (saidAt[n] as number) - (saidAt[this.#lastHolder[its] as number] as number) < DAY;
      const strength = saturated(count, ((length[n] as number) + 1) / meanLength, ATOM_LENGTH_PENALTY);
      strengths[position] = echoes ? ECHO * strength : strength;
      if (earlier === 0) touched.push(its);
      this.#counts[its] = earlier + count;
      this.#lastHolder[its] = n;
    }
    this.#credit(touched, share);
    return { atoms, strengths, rarity: atomRarity(atoms.length, this.#survey), conversations: touched.length };
  }

  #credit(touched: readonly number[], share: number): void {
    const { conversations, conversationLengths, meanConversationLength } = this.#survey;
    const weight = share * rarity(touched.length, conversations);
    for (const its of touched) {
      const length = (conversationLengths[its] as number) / meanConversationLength;
      const strength = saturated(this.#counts[its] as number, length, CONVERSATION_LENGTH_PENALTY);
      const score = (this.conversations[its] as number) + weight * strength;
      this.conversations[its] = score;
      this.bestConversation = Math.max(this.bestConversation, score);
      this.#counts[its] = 0;
    }
  }
}

function saturated(count: number, relativeLength: number, penalty: number): number {
  return (count * (SATURATION + 1)) / (count + SATURATION * (1 - penalty + penalty * relativeLength));
}
