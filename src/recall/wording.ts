import { sentencesOf } from '../text/sentences.ts';
import { type Question, TELLS_AMOUNT } from './question.ts';

const TELLS_WHEN = new RegExp(
  String.raw`\b(?:yesterday|today|tonight|tomorrow|ago|recently|(?:19|20)\d\d|years|months|weeks|days|` +
    '(?:last|next|this|past) (?:night|morning|week|weekend|month|year|spring|summer|autumn|fall|winter)|' +
    '(?:mon|tues|wednes|thurs|fri|satur|sun)day|' +
    String.raw`january|february|march|april|june|july|august|september|october|november|december)\b`,
  'i',
);
const FIRST_PERSON = /\b(?:i|my|me|we|our)\b/i;
const TELLS_CHANGE =
  /\b(?:now|no longer|any ?more|instead|actually|these days|switched|moved|changed|replaced|joined|left|new)\b/i;

const TELLING = 0.1;
const ANSWERING = 0.2;
const ASKING = 0.2;

/**
 * Memory is asked for what people told of themselves and of events, more than for what they asked, and a question
 * about a time or an amount wants a line that has one. The cues are English: other text is neither lifted nor lowered.
 */
export function liftOfWording(text: string, { asksWhen, asksAmount }: Question): number {
  const tellsWhen = TELLS_WHEN.test(text);
  const answers = (asksWhen && tellsWhen) || (asksAmount && tellsAmount(text));
  return (
    TELLING * (Number(tellsWhen) + Number(FIRST_PERSON.test(text))) +
    ANSWERING * Number(answers) -
    ASKING * shareAsked(text)
  );
}

export function tellsAmount(text: string): boolean {
  return TELLS_AMOUNT.test(text);
}

export function tellsChange(text: string): boolean {
  return TELLS_CHANGE.test(text);
}

/** How much of a text is questions. */
function shareAsked(text: string): number {
  if (!text.includes('?')) return 0;
  const asked = sentencesOf(text).filter((sentence) => sentence.trimEnd().endsWith('?'));
  return asked.join('').trimEnd().length / text.length;
}
