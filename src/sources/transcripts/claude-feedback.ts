import { isRecord } from '../../contract/records.ts';
import { digest } from '../../text/statement.ts';
import { type Asked, type Question, questionsIn, typedOf } from './answers.ts';
import { textsIn } from './session.ts';

const REFUSAL =
  /^(?:The user doesn['’]t want to (?:proceed with this tool use|take this action)|Permission for this tool use was denied)[^\n]{0,300}?[Tt]he user said:\s*/;
/** What the client itself gives as the reason when the person turns a question down. */
const CANNED = /^The user (?:wants to clarify these questions|has indicated they have provided enough answers)/;
const AFTER_REFUSAL = /\nNote: The user's next message may contain a correction/;
const ANSWERED =
  /^(?:User has answered your questions|Your questions have been answered|The user (?:answered|asked for more questions))/;
const RESPONDED = /^The user responded:/;
const AFTER_QUESTION = /"="|"\s{1,9}(?:Answer: |\(No answer provided\))/g;
const AFTER_ANSWERS =
  /\.\s(?:You can now continue with|Read the answers carefully|Call AskUserQuestion again)[^\n]{0,400}\s{0,9}$/;
const AFTER_ANSWER = /" (?:selected preview:\n|(?:user )?notes: )/;
const NOTES = /[ \n](?:[Uu]ser )?notes: /;

/** The typed answers in the sentence that tells the model of them. Only the questions can show where each begins. */
function answersInText(given: string, questions: readonly Question[]): string[] {
  const text = given.replace(AFTER_ANSWERS, '');
  const marks = [...text.matchAll(AFTER_QUESTION)].flatMap(({ 0: mark, index }) => {
    const question = questions.find(({ text: asked, length }) => digest(text.slice(index - length, index)) === asked);
    return question ? { question, start: index - question.length, end: index + mark.length, mark } : [];
  });
  return marks.flatMap(({ question, end, mark }, at) => {
    const rest = text.slice(end, marks[at + 1]?.start).replace(/(?:, |\n\s{0,9}- )"$/, '');
    const quoted = mark === '"="';
    const cut = rest.search(quoted ? AFTER_ANSWER : NOTES);
    const answer = cut >= 0 ? rest.slice(0, cut) : quoted ? rest.replace(/"$/, '') : rest;
    const [, ...notes] = cut < 0 ? [] : rest.slice(cut).split(NOTES);
    return [typedOf(answer.trim(), [question]), notes.join(' ')];
  });
}

function answersInResult(result: Record<string, unknown>, questions: readonly Question[]): string[] {
  const { answers, annotations, response } = result;
  const typed = Object.entries(isRecord(answers) ? answers : {}).flatMap(([question, answer]) => {
    const asked = questions.filter(({ text }) => text === digest(question));
    const annotation = isRecord(annotations) && annotations[question];
    const chosen = [answer].flat().map((each) => (typeof each === 'string' ? typedOf(each, asked) : ''));
    return [...chosen, isRecord(annotation) && annotation.notes];
  });
  return [...typed, response].filter((text) => typeof text === 'string');
}

/**
 * What the person typed into a tool's result, on refusing the tool or in answer to its questions. Any tool can print
 * the same sentences, so a refusal must be an error that begins with them, and an answer must follow a question.
 */
export function feedbackIn(block: Record<string, unknown>, result: unknown, asked: Asked = []): string[] {
  const text = textsIn(block.content).join('\n');
  const called = asked.find(([call]) => call === block.tool_use_id)?.[1];
  if (block.is_error === true) {
    if (!REFUSAL.test(text)) return [];
    const [reason = ''] = text.replace(REFUSAL, '').split(AFTER_REFUSAL);
    return CANNED.test(reason) ? answersInText(reason, called ?? []) : [reason];
  }
  const questions = called ?? (ANSWERED.test(text) ? questionsIn(result) : []);
  if (questions.length === 0) return [];
  if (isRecord(result) && isRecord(result.answers)) return answersInResult(result, questions);
  return RESPONDED.test(text) ? [text.replace(RESPONDED, '')] : answersInText(text, questions);
}
