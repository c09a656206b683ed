import { countsAsMissing } from '../text/terms.ts';
import { Best } from './best.ts';
import { atomRarity, type Match, rarity, TermWeigher } from './bm25.ts';
import type { Circumstances } from './circumstances.ts';
import type { Question } from './question.ts';
import type { Survey } from './survey.ts';

/** A longer question is matched by its rarest terms. */
const MOST_TERMS = 32;
/** What a speaker's name or a date counts for as a mere word. */
const ASIDE = 0.3;
/** What an atom gains from lying in the conversation that matches best. */
const CONVERSATION = 0.4;
/** In a smaller reach every word is rare, so sharing one proves less than the counts say. */
const FEW_ATOMS = 1000;
const FEW_CONVERSATIONS = 30;

/** By atom, and all zero between searches. Shared, since a fresh one would cost more than most searches. */
let sums = new Float32Array(0);

/** How the words of one question match one reach. Two words that occur nowhere else score about 1, at any size. */
export class Keywords {
  /** Whether the question names someone or something that the reach never mentions. */
  readonly namesStranger: boolean;
  /** The question's terms that nothing in the reach holds, and their share of what it is about. */
  readonly missing: { count: number; share: number };
  readonly #survey: Survey;
  /** The rarity of the question's terms that something holds. */
  readonly #held: number;
  readonly #matches: (Match & { weight: number; aside: boolean })[];
  /** The rarity of all that the question is about, the terms that nothing holds included. */
  readonly #asked: number;
  readonly #conversations: Float32Array;
  readonly #conversationWeight: number;

  constructor(question: Question, survey: Survey, holdersOf: (term: string) => Uint32Array) {
    const weigher = new TermWeigher(survey);
    const all = [...question.terms, ...question.asides].map((term, position) => ({
      term,
      aside: position >= question.terms.length && question.terms.length > 0,
      ...weigher.holders(holdersOf(term)),
    }));
    const unit = 2 * rarity(1, Math.max(survey.reach.size, FEW_ATOMS));
    this.#survey = survey;
    this.#matches = all
      .filter(({ atoms }) => atoms.length > 0)
      .sort((a, b) => a.atoms.length - b.atoms.length)
      .slice(0, MOST_TERMS)
      .map(({ aside, ...holders }) => {
        const share = aside ? ASIDE : 1;
        const match = weigher.weigh(holders, share);
        return { ...match, aside, weight: (share * match.rarity) / unit };
      });
    this.#asked = all
      .filter(({ term, aside, atoms }) => !aside && (atoms.length > 0 || countsAsMissing(term)))
      .reduce((sum, { atoms }) => sum + atomRarity(Math.max(1, atoms.length), survey), 0);
    this.#held = this.#matches.reduce((sum, match) => sum + (match.aside ? 0 : match.rarity), 0);
    const isMissing = ({ term, aside, atoms }: (typeof all)[number]): boolean =>
      !aside && atoms.length === 0 && countsAsMissing(term) && !question.joins.includes(term);
    const count = all.filter(isMissing).length;
    this.missing = { count, share: count && (count * atomRarity(1, survey)) / this.#asked };
    this.namesStranger = all.some(({ term, atoms }) => atoms.length === 0 && question.names.includes(term));
    this.#conversations = weigher.conversations;
    const fair = 2 * rarity(1, Math.max(survey.conversations, FEW_CONVERSATIONS));
    this.#conversationWeight = CONVERSATION / Math.max(weigher.bestConversation, fair);
  }

  /** The best matches, once each is lifted by what else is known about it. */
  best(count: number, circumstances: Pick<Circumstances, 'lift' | 'highestLift'>): number[] {
    const { end } = this.#survey.columns;
    if (sums.length < end) sums = new Float32Array(2 * end);
    const scores = sums;
    for (const { atoms, strengths, weight } of this.#matches) {
      for (let position = 0; position < atoms.length; position++) {
        const n = atoms[position] as number;
        scores[n] = (scores[n] as number) + weight * (strengths[position] as number);
      }
    }
    const best = new Best(count);
    // The rarest terms come first, and soon raise the floor above what most holders of the common ones can reach.
    for (const { atoms } of this.#matches) {
      for (let position = atoms.length - 1; position >= 0; position--) {
        const n = atoms[position] as number;
        const own = scores[n] as number;
        if (own === 0) continue;
        scores[n] = 0;
        const score = own + this.ofConversation(n);
        if (score + circumstances.highestLift >= best.floor) best.offer(n, score + circumstances.lift(n));
      }
    }
    return best.atoms();
  }

  /** What each term scores in an atom. */
  ofAtom(n: number): number[] {
    return this.#matches.map(({ atoms, strengths, weight }) => {
      const position = positionOf(n, atoms);
      return position < 0 ? 0 : weight * (strengths[position] as number);
    });
  }

  /** A bit for each of the question's terms that an atom holds. */
  termsIn(n: number): number {
    return this.#matches.reduce((bits, { atoms }, at) => (positionOf(n, atoms) < 0 ? bits : bits | (1 << at)), 0);
  }

  /** How many of the question's terms an atom holds that no more than so many conversations do. */
  rareTermsIn(n: number, conversations: number): number {
    return this.#matches.filter((match) => match.conversations <= conversations && positionOf(n, match.atoms) >= 0)
      .length;
  }

  /** The share that these terms have of those that the reach holds, rare ones counting for more. */
  shareOf(terms: number): number {
    if (terms === 0) return 0;
    const held = this.#matches.reduce(
      (sum, { aside, rarity }, at) => (!aside && terms & (1 << at) ? sum + rarity : sum),
      0,
    );
    return held && held / this.#held;
  }

  ofConversation(n: number): number {
    return this.#conversationWeight * (this.#conversations[this.#survey.columns.conversation[n] as number] as number);
  }

  /**
   * The share of the question's subject that some atoms hold between them, rare words counting for more.
   * `granted` is the rarity of something else that was asked for, and that they have.
   */
  coverage(atoms: readonly number[], granted = 0): number {
    let covered = granted;
    for (const match of this.#matches) {
      if (!match.aside && atoms.some((n) => positionOf(n, match.atoms) >= 0)) covered += match.rarity;
    }
    return covered && covered / (this.#asked + granted);
  }
}

function positionOf(n: number, rising: Uint32Array): number {
  let low = 0;
  let high = rising.length - 1;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((rising[middle] as number) < n) low = middle + 1;
    else high = middle;
  }
  return rising[low] === n ? low : -1;
}
