import { setTimeout } from 'node:timers/promises';
import type { Effort } from '../contract/labels.ts';
import type { AtomColumns } from '../memory/atom-columns.ts';
import { AtomSet } from '../memory/atom-set.ts';
import type { Follower } from '../memory/changes.ts';
import type { Supersession } from '../memory/supersession.ts';
import type { VectorIndex } from '../memory/vector-index.ts';
import type { Store, Transaction } from '../store/store.ts';
import { oddsOn } from '../text/kinds/bearing.ts';
import { indexTerms } from '../text/terms.ts';
import { Circumstances } from './circumstances.ts';
import { type Candidate, fuse, type Signals, seedsBeyondWords } from './fusion.ts';
import { type Implying, withImplied } from './implied-terms.ts';
import { Keywords } from './keywords.ts';
import { isForeign } from './languages.ts';
import { newerFirst } from './newer-first.ts';
import { type Indexed, Postings } from './postings.ts';
import type { Query, RecallModels } from './query.ts';
import { readQuestion, suitsReranker } from './question.ts';
import { relevant } from './relevance.ts';
import { reread } from './second-stage.ts';
import { shortlist, type TextOf } from './shortlist.ts';
import { currentFirst } from './succession.ts';
import { Survey } from './survey.ts';
import { withWork } from './work/ranking.ts';
import { asksForRecap, recapOf } from './work/recap.ts';

/** How many atoms each way of finding them puts forward. */
const FEWEST_SEEDS = 50;

/** The parts of memory that a search draws on. */
export interface Searched {
  atoms: { columns: AtomColumns };
  vectors: VectorIndex;
  supersession: Supersession;
  mentions: Implying;
}

interface Found {
  atoms: number[];
  effort: Effort;
}

/** What the words, the meaning and the circumstances put forward, by the plain score. */
export function candidatesOf(
  { limit }: Pick<Query, 'limit'>,
  signals: Signals,
  byWords: readonly number[],
): Candidate[] {
  return fuse([...byWords, ...seedsBeyondWords(Math.max(FEWEST_SEEDS, limit), signals)], signals);
}

/** Finds atoms inside a reach. Nothing outside that reach has any effect on what it finds. */
export class RecallIndex implements Follower {
  readonly vectors: VectorIndex;
  readonly #models: RecallModels;
  readonly #surveys = new WeakMap<AtomSet, Survey>();
  readonly #store: Store;
  readonly #columns: AtomColumns;
  readonly #postings: Postings;
  readonly #supersession: Supersession;
  readonly #mentions: Implying;

  constructor(store: Store, { atoms: { columns }, vectors, supersession, mentions }: Searched, models: RecallModels) {
    this.#models = models;
    this.vectors = vectors;
    this.#mentions = mentions;
    this.#store = store;
    this.#columns = columns;
    this.#postings = new Postings(store);
    this.#supersession = supersession;
  }

  added(tx: Transaction, n: number, terms: readonly string[]): void {
    this.#postings.add(tx, n, terms);
  }

  moved(tx: Transaction, n: number, terms?: { before: readonly string[]; after: readonly string[] }): void {
    if (!terms) return;
    this.#postings.remove(tx, n, terms.before);
    this.#postings.add(tx, n, terms.after);
  }

  erased(tx: Transaction, n: number, terms: readonly string[]): void {
    this.#postings.remove(tx, n, terms);
    this.vectors.remove(tx, n);
  }

  rebuildPostings(after: (n: number, count: number) => Indexed[]): Promise<void> {
    return this.#postings.rebuild(after);
  }

  /** The atoms that hold every one of the words, stopwords aside. */
  containing(words: string, reach: AtomSet): AtomSet {
    let found = reach;
    for (const term of new Set(indexTerms(words))) {
      const narrower = new AtomSet(this.#columns.end);
      for (const n of this.#postings.of(term)) if (found.has(n) && !narrower.has(n)) narrower.add(n);
      found = narrower;
    }
    return found;
  }

  /**
   * Gives `use` all that is known about a question in a reach. It is called at once, since another search overwrites
   * the cosines at the next `await`.
   */
  async withSignals<Result>(
    query: Query,
    reach: AtomSet,
    use: (signals: Signals, byWords: number[]) => Result | Promise<Result>,
  ): Promise<Result> {
    const survey = this.survey(reach);
    const question = readQuestion(query.question, query.now, survey);
    const embedding = query.effort !== 'low' ? this.#models.embedQuestion(question.subject) : null;

    const holdersOf = withImplied(
      question.terms,
      this.#mentions,
      (n) => oddsOn(this.#columns.bearing[n] ?? 0, 'states') > 0.5,
    );
    const keywords = new Keywords(question, survey, (term) => holdersOf(term, this.#postings.of(term)));
    const circumstances = new Circumstances(question, survey, query);
    const byWords = keywords.best(Math.max(FEWEST_SEEDS, query.limit), circumstances);

    const { embeddedBy } = query;
    const late = embeddedBy ? [setTimeout(Math.max(1, embeddedBy - Date.now()), null, { ref: false })] : [];
    const vector = await Promise.race([embedding, ...late]);
    const cosines = vector ? this.vectors.similarities(vector, reach, this.#columns.end) : undefined;
    const foreign = cosines !== undefined && isForeign(question.text, keywords, cosines, this.textOf);
    return use({ question, survey, keywords, circumstances, cosines, isForeign: foreign }, byWords);
  }

  /** The best atoms, in order, and the effort that really ran. */
  async search(query: Query, reach: () => AtomSet): Promise<Found> {
    return this.withSignals(query, reach(), (signals, byWords) => this.#rank(query, reach, signals, byWords));
  }

  async #rank(query: Query, reach: () => AtomSet, signals: Signals, byWords: number[]): Promise<Found> {
    const { question, cosines } = signals;
    const recap = asksForRecap(question) ? recapOf(signals, query.now, this.textOf) : [];
    if (recap.length > 0) {
      const heard = reach();
      return { atoms: recap.filter((n) => heard.has(n)).slice(0, query.limit), effort: cosines ? 'medium' : 'low' };
    }

    const candidates = candidatesOf(query, signals, byWords);
    const talk = shortlist(relevant(candidates, query.relevance, signals), query.limit, signals, this.textOf);
    // The ranking of past work was fitted on questions in the language of their answers.
    const holdsWork = !signals.isForeign && candidates.some(({ n }) => signals.circumstances.isWork(n));
    const lines = holdsWork ? withWork(talk, query, signals, this) : talk;

    const rereads = query.effort === 'high' && suitsReranker(question);
    const reranked = rereads ? await reread(lines, signals, this.textOf, this.#models) : null;
    // The reach may have narrowed while a model was at work.
    const still = reach();
    const ranked = newerFirst(reranked ?? lines, signals, this.vectors)
      .map(({ n }) => n)
      .filter((n) => still.has(n));
    const atoms = currentFirst(ranked, question, this.#supersession, still);
    return { atoms: atoms.slice(0, query.limit), effort: reranked ? 'high' : cosines ? 'medium' : 'low' };
  }

  readonly textOf: TextOf = (n) => this.#store.sql<string>('SELECT text FROM passages WHERE atom = ?').pluck().get(n);

  /** Use it before the next `await`. */
  survey(reach: AtomSet): Survey {
    const survey = this.#surveys.get(reach) ?? new Survey(reach, this.#columns);
    this.#surveys.set(reach, survey);
    return survey;
  }
}
