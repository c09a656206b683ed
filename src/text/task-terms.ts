import { type MoveName, movesIn } from './task-wording.ts';
import { indexTerms } from './terms.ts';

/** As a move's only term: the task under way, whichever conversation began it. */
export const CURRENT_TASK = '*';

const MOST_TERMS = 40;
/** Words with which people point at a task without telling it from another. */
const POINTERS = new Set(indexTerms('work task job thing stuff one whole current now please thanks right'));
const THE_TASK = /\b(?:task|left off|where)\b/;

/** The terms by which a task is known again when it is named. */
export function taskTerms(words: string): string[] {
  return [...new Set(indexTerms(words))].filter((term) => !POINTERS.has(term)).slice(0, MOST_TERMS);
}

export function promptMoves(text: string): { move: MoveName; terms: string[] }[] {
  return movesIn(text).flatMap(({ move, subject, leastWords }) => {
    const terms = subject.startsWith('where ') ? [] : taskTerms(subject);
    if (terms.length === 0 && move !== 'start' && THE_TASK.test(subject)) return [{ move, terms: [CURRENT_TASK] }];
    const telling = subject.split(' ').filter((word) => taskTerms(word).length > 0);
    return telling.length < leastWords ? [] : [{ move, terms }];
  });
}
