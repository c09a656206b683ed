import { isRecord } from '../../contract/records.ts';
import { digest } from '../../text/statement.ts';
import { recordsIn } from './session.ts';

/** A question that an assistant put to the person. It is kept in the bookmark, so it holds digests and no words. */
export interface Question {
  id: string;
  text: string;
  length: number;
  options: string[];
  several: boolean;
  secret: boolean;
}

/** The latest questions, by the id of the tool call that asked them. */
export type Asked = [call: unknown, questions: Question[]][];

const MOST_CALLS = 8;
const MOST_QUESTIONS = 12;
/** What a client answers for a person who chose nothing. */
const NO_CHOICE = /^(?:\(notes only\)|\(no option selected\)|None of the above|)$/;

export function questionsIn(input: unknown): Question[] {
  return recordsIn(isRecord(input) && input.questions)
    .slice(0, MOST_QUESTIONS)
    .map(({ id, question, title, options, multiSelect, isSecret, is_secret }) => {
      const text = [question, title].find((each) => typeof each === 'string') ?? '';
      return {
        id: digest(id),
        text: digest(text),
        length: text.length,
        options: [options ?? []].flat().map((option) => digest(isRecord(option) ? option.label : option)),
        several: multiSelect === true,
        secret: isSecret === true || is_secret === true,
      };
    });
}

export function withAsked(asked: Asked | undefined, call: unknown, input: unknown): Asked {
  const latest: Asked = [...(asked ?? []), [call, questionsIn(input)]];
  return latest.slice(-MOST_CALLS);
}

/** What the person typed of an answer. An option is the assistant's wording, even once it is chosen. */
export function typedOf(answer: string, questions: readonly Question[]): string {
  const offered = (text: string): boolean => questions.some(({ options }) => options.includes(digest(text)));
  if (questions.some(({ secret }) => secret) || NO_CHOICE.test(answer) || offered(answer)) return '';
  if (!questions.some(({ several }) => several)) return answer;
  // The chosen options come first, joined by commas, and an option may hold commas itself.
  const pieces = answer.split(', ');
  for (let count = 1; count <= Math.min(pieces.length, 8); count++) {
    const head = pieces.slice(0, count).join(', ');
    if (!offered(head) && !offered(head.replace(/^"|"$/g, '').replaceAll('\\"', '"'))) continue;
    pieces.splice(0, count);
    count = 0;
  }
  return pieces.join(', ');
}
