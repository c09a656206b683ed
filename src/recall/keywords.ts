import { Best } from './best.ts';
import { type Match, rarity, TermWeigher } from './bm25.ts';
import type { Postings } from './postings.ts';
import type { Question } from './question.ts';
import type { Survey } from './survey.ts';
import { countsAsMissing } from './terms.ts';

/** A longer question is matched by its rarest terms. */
const MOST_TERMS = 32;
/** What a speaker's name or a date counts for as a mere word. */
const ASIDE = 0.3;
/** What an atom gains from lying in the conversation that matches best. */
const CONVERSATION = 0.4;
/** In a smaller reach every word is rare, so sharing one proves less than the counts say. */
const FEW_ATOMS = 1000;
const FEW_CONVERSATIONS = 30;

/** How the words of one question match one reach. Two words that occur nowhere else score about 1, at any size. */
export class Keywords {
  /** Whether the question names someone or something that the reach never mentions. */
  readonly namesStranger: boolean;
  readonly #survey: Survey;
  readonly #matches: (Match & { weight: number; aside: boolean })[];
  /** The rarity of all that the question is about, the terms that nothing holds included. */
  readonly #asked: number;
  readonly #conversations: Float32Array;
  readonly #conversationWeight: number;

  constructor(question: Question, survey: Survey, postings: Postings) {
    const { size } = survey.reach;
    const weigher = new TermWeigher(survey);
    const all = [...question.terms, ...question.asides].map((term, position) => ({
      term,
      aside: position >= question.terms.length && question.terms.length > 0,
      ...weigher.holders(postings.of(term)),
    }));
    const unit = 2 * rarity(1, Math.max(size, FEW_ATOMS));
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
      .reduce((sum, { atoms }) => sum + rarity(Math.max(1, atoms.length), size), 0);
    this.namesStranger = all.some(({ term, atoms }) => atoms.length === 0 && question.names.includes(term));
    this.#conversations = weigher.conversations;
    const fair = 2 * rarity(1, Math.max(survey.conversations, FEW_CONVERSATIONS));
    this.#conversationWeight = CONVERSATION / Math.max(weigher.bestConversation, fair);
  }

  /** The best matches, once each is lifted by what else is known about it. */
  best(count: number, lift: (n: number) => number): number[] {
    const best = new Best(count);
    const matches = this.#matches;
    const cursors = new Uint32Array(matches.length);
    const { end } = this.#survey.columns;
    for (let n = 0; n < end; ) {
      let following = end;
      let score = 0;
      for (let term = 0; term < matches.length; term++) {
        const { atoms, strengths, weight } = matches[term] as Match & { weight: number };
        let cursor = cursors[term] as number;
        if (cursor < atoms.length && atoms[cursor] === n) {
          score += weight * (strengths[cursor] as number);
          cursors[term] = ++cursor;
        }
        if (cursor < atoms.length) following = Math.min(following, atoms[cursor] as number);
      }
      if (n) best.offer(n, score + this.ofConversation(n) + lift(n));
      n = following;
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
