import type { AtomSet } from '../memory/atom-set.ts';
import type { Supersession } from '../memory/supersession.ts';
import { stem } from '../text/english.ts';
import { indexTerms } from '../text/terms.ts';
import { FRAMEWORKS, type ToolJob } from '../text/tools.ts';
import type { Question } from './question.ts';

const tools = (...jobs: ToolJob[]): string[] => jobs.map((job) => `tool ${job}`);

/** Words by which people ask about a matter, and which an answer need not hold: the matters meant, then lesser ones. */
const ASKED_BY = new Map(
  Object.entries<string[][]>({
    stack: [tools(...FRAMEWORKS), tools('language', 'runtime', 'database')],
    framework: [tools(...FRAMEWORKS)],
    database: [tools('database')],
    db: [tools('database')],
    bundler: [tools('bundler')],
    editor: [tools('editor')],
    browser: [tools('browser')],
    orm: [tools('orm')],
    linter: [tools('linter')],
    employer: [['employer']],
  }).map(([word, matters]) => [stem(word), matters]),
);
const ASKS_WHICH = /\b(?:what|which)\b/i;
/** Words that narrow such a question no further. */
const PLAIN = new Set(indexTerms('user current project app use built run tech technology now main work'));

/** The atoms of a reach that speak of the matter which a question asks about: "stack" finds "We use Django". */
export class AskedMatter {
  /** If the question asks nothing more, they answer it: 1 for each, or half for a lesser matter. */
  readonly answers = new Map<number, number>();
  readonly #term: string | undefined;
  readonly #atoms = new Map<number, number>();

  constructor({ text, terms }: Question, supersession: Supersession, reach: AtomSet) {
    this.#term = ASKS_WHICH.test(text) ? terms.find((term) => ASKED_BY.has(term)) : undefined;
    for (const [rank, matters] of (ASKED_BY.get(this.#term ?? '') ?? []).entries()) {
      for (const n of supersession.claimants(matters))
        if (reach.has(n) && !this.#atoms.has(n)) this.#atoms.set(n, 1 / (1 + rank));
    }
    if (terms.every((term) => term === this.#term || PLAIN.has(term))) this.answers = this.#atoms;
  }

  /** A term's holders, rising. For the word that names the matter, these atoms are among them. */
  withHolders(term: string, holders: Uint32Array): Uint32Array {
    if (term !== this.#term) return holders;
    const held = new Set(holders);
    return Uint32Array.from([...holders, ...[...this.#atoms.keys()].filter((n) => !held.has(n))]).sort();
  }
}
