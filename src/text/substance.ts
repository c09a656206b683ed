// Tells the lines of a conversation that are worth a reader's budget from those that only keep it going.
// The cues are English: a line in another language always counts.
import { GAP_OF_LINES, outcomeIn } from './actions.ts';
import { proseOf, sentencesOf } from './sentences.ts';
import { indexTerms } from './terms.ts';

const FILLER =
  /\b(?:hi|hey|hello|[hu]m+|[aeo]h+|sorry|good (?:morning|evening|afternoon)|thanks?|thank you|ok(?:ay)?|yes|yeah|yep|sure|please|great|perfect|good|nice|cool|continue|proceed|go (?:on|ahead)|carry on|keep going|try again|looks|sounds|lgtm)\b/gi;
/** What shows that a text is about git or a pull request, and not about a program's own addresses or comments. */
const VERSION_CONTROL = new RegExp(
  `\\b(?:${[
    'git|commit|committed|push|rebase?|[PM]R|pull request|merge conflict|review (?:comment|thread|feedback)',
    '(?:merge?|pull|fetch|branch)(?:e?s|ed)?(?: \\w+){0,3} (?:main|master|origin|parent|branch)',
    '(?:main|master|parent) branch',
    '(?:address|respond to|reply to) (?:the|all|each|any)(?: \\w+){0,2} (?:comment|feedback|thread)',
  ].join('|')})(?:e?s|ed)?\\b`,
  'i',
);
const HOUSEKEEPING =
  /\b(?:commit|committed|push|pull|fetch|merge?|rebase?|conflict|branch|origin|main|master|parent|draft|open|PR|MR|review|comment|thread|feedback|respond|reply|replied|address|ready|remaining|done|complete|successfully|summary)(?:e?s|ed)?\b/gi;
/** Links, ids and branch names have many terms, and say little to someone who does not know them. */
const OPAQUE =
  /\bhttps?:\/\/\S+|\b(?=[a-f]*\d)[\da-f]{7,40}\b|\b\d+\b|(?<![\w/.-])[\w-]*(?:\/[\w-]+)*\/\w+-[\w-]+(?![\w/.-]*[/.]\w)/g;
const POINTS_BACK = /\b(?:this|that|these|those|it|them|they|both|the (?:other|same)|instead|also|again|option \w)\b/i;
const ANSWERS =
  /^\W*(?:yes|no|yeah|yep|nope|right|correct|exactly|agreed?|absolutely|sure|you(?:['’]re| are) \w* ?right|(?:good|fair|great) (?:point|catch|question|call|idea)|that|those|there it is|it)\b/i;
const REQUESTS = /^(?:can|could|would|will|shall) (?:you|we|u)\b/i;
const ANNOUNCES =
  /^(?:(?:ok(?:ay)?|now|next|first|then|so|great|good|perfect)\b[,.!:]? )*(?:let me(?! know)|let['’]s|I['’]ll|I will|I(?:['’]m| am) going to|I need to) (?:(?:now|also|first|just|quickly|start by) )*(?:check|look|see|read|take|search|find|explor|examin|inspect|investigat|verif|confirm|run|re-?run|try|test|open|dig|fix|updat|add|edit|mak|do|start)/i;
const LOOKS =
  /^(?:cd|ls|pwd|cat|head|tail|wc|grep|rg|find|tree|which|echo|sleep|sort|nl|sed -n|git (?:status|diff|log|show|branch$))(?:\s|$)/;
const UNDOES =
  /(?:^\$|&&|;) (?:(?:git )?rm (?!(?:-\w+ )*\/tmp\/)|git (?:restore (?!--staged)|reset --hard|revert |checkout (?:\S+ )?(?:-- |\.)))/;
const WRITES = /(?<![2&])>|\s-(?:delete|exec)\b/;
const LEADS_ON =
  /^(?:(?:now|next),? )?(?:let me(?! know)|I['’]ll now)\b|^(?:now|next),? (?!.*\b(?:is|are|has|have|can|it|you|all|pass(?:es)?|works?)\b)|(?::|…|\.{3})$/i;
/** An announcement that is longer than this gives its reasons too. */
const LONGEST_ANNOUNCEMENT = 160;

/** A prompt of fewer terms is an assent or a nudge, which says nothing of what the work is. */
export const FEWEST_TERMS = 3;
/** From so many terms a line tells something to a reader who was not there. "Done, and pushed." does not. */
export const TELLING_TERMS = 5;

function termsBeyondFiller(text: string): number {
  return indexTerms(text.replace(FILLER, ' ')).length;
}

/** False for a greeting, a thank-you and a go-ahead. */
export function saysSomething(prompt: string): boolean {
  return termsBeyondFiller(prompt) >= 2;
}

/** Each of these words also names things in programs, so one alone, as in "push notifications", is no chore. */
function choresIn(text: string): number {
  const plain = text.replace(OPAQUE, ' ');
  const count = VERSION_CONTROL.test(plain) ? (plain.match(HOUSEKEEPING)?.length ?? 0) : 0;
  return count > 1 ? count : 0;
}

/** The terms of a text that tell one piece of work from another. */
export function termsOfWork(text: string): string[] {
  const leftOut = [GAP_OF_LINES, OPAQUE, ...(choresIn(text) > 0 ? [HOUSEKEEPING] : []), FILLER];
  return indexTerms(leftOut.reduce((rest, each) => rest.replace(each, ' '), text));
}

/**
 * False for "commit this, push and open a draft PR", which could be said of any work. A prompt that points back at
 * something needs more words of its own, and so does one that lists many chores.
 */
export function namesWork(prompt: string): boolean {
  const fewest = Math.max(FEWEST_TERMS * (POINTS_BACK.test(prompt) ? 2 : 1), 3 * choresIn(prompt) - 2);
  return termsOfWork(prompt).length >= fewest;
}

/** Whether a reply opens as an answer does, and so means little without its question. */
export function opensAsAnswer(reply: string): boolean {
  return ANSWERS.test(reply);
}

/** Whether a prompt wants to know something and orders nothing. "Can you rename it?" is an order. */
export function onlyAsks(prompt: string): boolean {
  const sentences = proseOf(prompt);
  return sentences.some(({ asks }) => asks) && !sentences.some(({ text }) => REQUESTS.test(text));
}

/** As in "Let me check the logs.", with no finding beside it. */
export function isNarration(reply: string): boolean {
  const sentences = [...sentencesOf(reply)].map((sentence) => sentence.trim());
  const rest = sentences.filter((sentence) => sentence.length > LONGEST_ANNOUNCEMENT || !ANNOUNCES.test(sentence));
  return rest.length < sentences.length && termsBeyondFiller(rest.join(' ')) < 2;
}

/** Whether a reply ends by turning to its next step, so that the work went on after it. */
export function leadsOn(reply: string): boolean {
  return LEADS_ON.test([...sentencesOf(reply)].at(-1)?.trim() ?? '');
}

/** Whether a command, as its action words it, only shows files or the state of the repository. */
export function onlyLooks(action: string): boolean {
  const [command = ''] = action.split(/\n[#→] /, 1);
  const bare = command.replace(/"[^"]*"|'[^']*'/g, '""');
  return !WRITES.test(bare) && bare.split(/&&|\|\|?|[;\n]/).every((step) => LOOKS.test(step.trim()));
}

/** Whether an action is a command that deleted files or took changes back. */
export function undoes(action: string): boolean {
  return outcomeIn(action) === 'ok' && UNDOES.test(action.split('\n', 1)[0] as string);
}
