// Tells the lines of a conversation that are worth a reader's budget from those that only keep it going.
// The cues are English: a line in another language always counts.
import { sentencesOf } from './sentences.ts';
import { indexTerms } from './terms.ts';

const FILLER =
  /\b(?:hi|hey|hello|good (?:morning|evening|afternoon)|thanks?|thank you|ok(?:ay)?|yes|yeah|yep|sure|please|great|perfect|good|nice|cool|continue|proceed|go (?:on|ahead)|carry on|keep going|try again|looks|sounds|lgtm)\b/gi;
const HOUSEKEEPING =
  /\b(?:commit|push|pull|fetch|merge|rebase|conflict|branch|origin|main|master|parent|draft|open|PR|MR)(?:e?s|ed)?\b/gi;
const ANNOUNCES =
  /^(?:(?:ok(?:ay)?|now|next|first|then|so|great|good|perfect)\b[,.!:]? )*(?:let me(?! know)|let['’]s|I['’]ll|I will|I(?:['’]m| am) going to|I need to) (?:(?:now|also|first|just|quickly|start by) )*(?:check|look|see|read|take|search|find|explor|examin|inspect|investigat|verif|confirm|run|re-?run|try|test|open|dig|fix|updat|add|edit|mak|do|start)/i;
const LOOKS =
  /^(?:cd|ls|pwd|cat|head|tail|wc|grep|rg|find|tree|which|echo|sleep|sort|nl|sed -n|git (?:status|diff|log|show|branch$))(?:\s|$)/;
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

/** False for "commit this, push and open a draft PR", which could open a conversation about anything. */
export function namesWork(prompt: string): boolean {
  return termsBeyondFiller(prompt.replace(HOUSEKEEPING, ' ')) >= FEWEST_TERMS;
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
