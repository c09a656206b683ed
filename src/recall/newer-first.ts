import type { VectorIndex } from '../memory/vector-index.ts';
import { dot } from '../memory/vector-rows.ts';
import type { Signals } from './fusion.ts';
import type { Shortlisted } from './shortlist.ts';
import { tellsAmount, tellsChange } from './wording.ts';

const COMPARED = 10;
/** A statement of up to this many terms says one thing. Longer ones overlap without conflicting. */
const TERSE = 8;
/** The cosine from which two statements are about the same thing. */
const ALIKE = 0.35;
/** The share of the older line's score that the newer needs: less when it reads as an update. */
const RIVAL = 0.8;
const UPDATE = 0.5;
/**
 * A newer line that gives the value asked for needs these shares of the older line's score, and of its coverage of the
 * question's words.
 */
const AGAIN = { score: 0.55, coverage: 0.75 };

/**
 * Where one speaker has answered the question twice, puts the later answer first. Both stay: nothing here knows that
 * they conflict, and a wrong guess must cost no more than one place.
 */
export function newerFirst(lines: readonly Shortlisted[], signals: Signals, vectors: VectorIndex): Shortlisted[] {
  if (signals.question.looksBack) return [...lines];
  const { saidAt } = signals.survey.columns;
  const waiting = lines.slice(0, COMPARED);
  const ordered: Shortlisted[] = [];
  while (waiting[0]) {
    const best = waiting[0];
    const [first = best] = waiting
      .filter((other) => mayReplace(other, best, signals) && alike(other, best, signals, vectors))
      .sort((a, b) => (saidAt[b.n] as number) - (saidAt[a.n] as number));
    ordered.push(...waiting.splice(waiting.indexOf(first), 1));
  }
  return [...ordered, ...lines.slice(COMPARED)];
}

/** Whether two lines, from different occasions, both give the sort of value that was asked for. */
function answersAgain(
  newer: Shortlisted,
  older: Shortlisted,
  { question: { askedValue }, survey, keywords }: Signals,
): boolean {
  const { conversation } = survey.columns;
  if (!askedValue?.test(newer.text) || !askedValue.test(older.text) || conversation[newer.n] === conversation[older.n])
    return false;
  return (
    newer.score >= older.score * AGAIN.score &&
    keywords.coverage([newer.n]) >= AGAIN.coverage * keywords.coverage([older.n])
  );
}

function mayReplace(newer: Shortlisted, older: Shortlisted, signals: Signals): boolean {
  const { question, survey } = signals;
  const { columns } = survey;
  const { speaker, role, length } = columns;
  const sameVoice = speaker[newer.n] === speaker[older.n] && role[newer.n] === role[older.n];
  if (!sameVoice || !(columns.recency(newer.n) > columns.recency(older.n))) return false;
  if (answersAgain(newer, older, signals)) return true;
  const amounts = tellsAmount(newer.text) && tellsAmount(older.text);
  if (Math.max(length[newer.n] as number, length[older.n] as number) <= TERSE) {
    return newer.score >= older.score * (amounts || tellsChange(newer.text) ? UPDATE : RIVAL);
  }
  return (question.asksLatest || (question.asksAmount && amounts)) && newer.score >= older.score * RIVAL;
}

function alike(newer: Shortlisted, older: Shortlisted, { keywords, cosines }: Signals, vectors: VectorIndex): boolean {
  const covered = keywords.coverage([newer.n]);
  const coveredBefore = keywords.coverage([older.n]);
  const first = cosines && vectors.vectorOf(newer.n);
  const second = cosines && vectors.vectorOf(older.n);
  if (!first || !second) return covered > 0 && covered >= coveredBefore / 2;
  if (covered > 0.5 && covered >= coveredBefore) return true;
  return dot(first, second) >= ALIKE;
}
