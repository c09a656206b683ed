import { movesIn, taskTerms } from './task-wording.ts';

/** What a note about a task is about. */
export interface NoteSubject {
  /** The terms that name it. There are none if the note only gives a reason, or points at the task under way. */
  terms: string[];
  /** Whether its wording sets the subject apart, as "park the launch email" does. */
  stated: boolean;
  /** Whether it forbids one act, which leaves the task around that act going on. */
  forbids: boolean;
}

const FORBIDS = /^(?:please )?(?:don't|dont|do not|never)\b(?! (?:work|continue|proceed|go on)\b)/;
const LABEL = /^(?:(?:on )?hold(?: off)?(?: on)?|holding|paused?|parked|done|finished|completed?)\b(?: with)?:? */;
const STATE = 'on hold|paused|parked|blocked|waiting|waits|must wait|has to wait|done|finished|completed?';
const REASON = new RegExp(
  `[:;,(—]|\\.(?: |$)| [-–] |\\b(?:(?:is |are )?(?:${STATE})|until|till|because|since|pending|for now)\\b`,
);
const NAMES_NOTHING =
  /^(?:(?:it|wait|awaiting|needs?|stuck|can't|cannot|(?:i|we)(?:'m|'re| am| are| need| can't| cannot))\b|(?:this|that)(?:'s| is| needs| has| works)\b|(?:merged|shipped|fixed|landed|implemented)(?: (?:in|as|and|it|with|by)\b| *$)|all (?:the )?tests\b|(?:all|everything) *$)/;

/** It reads English only. In another language the subject is the words before the first punctuation mark. */
export function subjectOfNote(text: string): NoteSubject {
  const said = text.trim().toLowerCase().replaceAll('’', "'");
  const worded = movesIn(text).find(({ move }) => ['hold', 'pause', 'bar', 'done'].includes(move));
  const forbids = worded ? worded.move === 'bar' : FORBIDS.test(said);
  const head = worded?.subject ?? said.replace(LABEL, '').split(REASON)[0] ?? '';
  return { terms: NAMES_NOTHING.test(head) ? [] : taskTerms(head), stated: Boolean(worded) || forbids, forbids };
}
