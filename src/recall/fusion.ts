import { Best } from './best.ts';
import type { Circumstances } from './circumstances.ts';
import type { Keywords } from './keywords.ts';
import type { Question } from './question.ts';
import { ASSISTANT, type Survey } from './survey.ts';

/** What a cosine counts for, beside keywords. */
const MEANING = 2;
/** How many times more it counts when memory has none of the question's words, so that any match is by chance. */
const WITHOUT_WORDS = 5;
/** What a word counts for in the turn before, in the one before that, and in the turn after. */
const WORD_BEFORE = 0.7;
const WORD_TWO_BEFORE = 0.4;
const WORD_AFTER = 0.2;
/** How far a reply's cosine rises towards that of the turn before. */
const MEANING_BEFORE = 0.5;
/** A turn of fewer terms borrows less, down to half: most are only "ha, nice". */
const SUBSTANTIAL = 8;
/** What a turn gains for setting its conversation's subject. */
const OPENING = 0.15;

/** All that is known about one question in one reach. */
export interface Signals {
  question: Question;
  survey: Survey;
  keywords: Keywords;
  circumstances: Circumstances;
  /** By atom, 0 for one without a vector. Absent when the search runs on keywords alone. */
  cosines: Float32Array | undefined;
  /** The question is in another language than what is closest to it, so its words prove nothing by being absent. */
  isForeign: boolean;
}

/** An atom that may answer the question. */
export interface Candidate {
  n: number;
  score: number;
  /** Its cosine with the question; NaN without a vector on either side. */
  cosine: number;
}

interface Turn extends Candidate {
  terms: number[];
  meaning: number;
  before: Turn | undefined;
  after: Turn | undefined;
}

export function byScore(a: Pick<Candidate, 'n' | 'score'>, b: Pick<Candidate, 'n' | 'score'>): number {
  return b.score - a.score || b.n - a.n;
}

/** The atoms closest in meaning, and the best among those of the speaker or the period that the question names. */
export function seedsBeyondWords(count: number, { circumstances, cosines }: Signals): number[] {
  const closest = new Best(count);
  if (cosines) closest.offerAll(cosines);
  const named = new Best(count);
  for (const n of circumstances.singledOut) named.offer(n, MEANING * (cosines?.[n] ?? 0) + circumstances.lift(n));
  return [...closest.atoms(), ...named.atoms()];
}

/** Scores the seeds and the turns around them, best first. */
export function fuse(seeds: readonly number[], signals: Signals): Candidate[] {
  const { survey, keywords, circumstances } = signals;
  const turns = withNeighbours(seeds, signals);
  const weight = MEANING * (1 + WITHOUT_WORDS * keywords.missing.share ** 2);
  for (const turn of turns) {
    const { n, meaning, before } = turn;
    const share = Math.min(1, 0.5 + (survey.columns.length[n] as number) / (2 * SUBSTANTIAL));
    const borrowed = share * MEANING_BEFORE * Math.max(0, (before?.meaning ?? meaning) - meaning);
    turn.score =
      wordsInContext(turn, share) +
      weight * (meaning + borrowed) +
      keywords.ofConversation(n) +
      (!before && setsTheSubject(n, survey) ? OPENING : 0) +
      circumstances.lift(n);
  }
  return turns.sort(byScore);
}

/** A first prompt says what its conversation is for, and so does a lone note. Between people, it says hello. */
function setsTheSubject(n: number, survey: Survey): boolean {
  if (survey.before(n)) return false;
  const reply = survey.after(n);
  return !reply || survey.columns.role[reply] === ASSISTANT;
}

function withNeighbours(seeds: readonly number[], { survey, keywords, cosines }: Signals): Turn[] {
  const turns = new Map<number, Turn>();
  const include = (n: number): void => {
    if (!n || turns.has(n)) return;
    const cosine = cosines?.[n] || Number.NaN;
    const meaning = cosines ? cosine || likelyCosine(keywords.coverage([n])) : 0;
    turns.set(n, { n, score: 0, cosine, terms: keywords.ofAtom(n), meaning, before: undefined, after: undefined });
  };
  for (const n of seeds) {
    const reply = survey.after(n);
    include(n);
    include(survey.before(n));
    include(reply);
    include(survey.after(reply));
  }
  for (const turn of turns.values()) {
    turn.before = turns.get(survey.before(turn.n));
    if (turn.before) turn.before.after = turn;
  }
  return [...turns.values()];
}

/** Lets an atom that has no vector, or none yet, compete with those that do. */
export function likelyCosine(coverage: number): number {
  return 0.1 + 0.4 * coverage;
}

/** A term counts once, where it is strongest: a reply gains the words of its question, and nothing by echoing them. */
function wordsInContext({ terms, before, after }: Turn, share: number): number {
  let score = 0;
  for (let term = 0; term < terms.length; term++) {
    score += Math.max(
      terms[term] as number,
      share * WORD_BEFORE * (before?.terms[term] ?? 0),
      share * WORD_TWO_BEFORE * (before?.before?.terms[term] ?? 0),
      share * WORD_AFTER * (after?.terms[term] ?? 0),
    );
  }
  return score;
}
