import { sentencesOf } from './sentences.ts';
import { indexTerms } from './terms.ts';

/**
 * `start`: a task, declared as one. `request`: work asked for, which may be a step of the task under way.
 * `hold`: its subject waits, be it a known task or not. `pause`: the same in words that also describe code, so only of
 * a known task. `bar`: one act is forbidden for now. `drop`: a task is given up.
 */
export type MoveName = 'start' | 'request' | 'hold' | 'pause' | 'bar' | 'resume' | 'done' | 'drop';

export interface Wording {
  move: MoveName;
  /** The words that name the task. */
  subject: string;
  /** The move counts only if the subject has this many telling words: "fix the typo" would tell another assistant nothing. */
  leastWords: number;
}

const anyOf = (list: string): string =>
  `(?:${list
    .trim()
    .split(/\s*,\s*/)
    .join('|')})`;

const INTERJECTION = anyOf(`ok, okay, k, alright, all right, right, great, good, nice, perfect, cool, thanks, thank you,
  hey, hi, hello, morning, good morning, so, well, actually, hmm+, yes, yeah, yep, and, but, now, next(?! up| task), first, then,
  please, pls, just, meanwhile, in the meantime, for now, today, claude, codex, gemini`);
const ASKING = anyOf(`(?:can|could|would|will) (?:you|we), i(?: want| need| would like|'d like)(?: you| us)? to,
  we(?: need| have| want|'re going|'ll have) to, i'm going to, let's, lets, let us, help me(?: to)?, time to`);
const LEAD_IN = new RegExp(`^(?:(?:${INTERJECTION}|${ASKING})[,:!]? )+`);
const POLITE_QUESTION = new RegExp(`^(?:${INTERJECTION}[,:!]? )*(?:can|could|would|will) (?:you|we) `);
const CLAUSE_END =
  /; | [-–—]+ |—|,? (?:and now|and instead|and meanwhile) |, (?:and )?(?=(?:then|now|so|let's|meanwhile|please|resume|park|hold off|go ahead|continue with) )/;

const WORK =
  anyOf(`add, implement, build, create, write, rewrite, fix, refactor, migrate, port, convert, upgrade, replace,
  remove, set up, configure, integrate, investigate, debug, look into, figure out, track down, speed up, optimi[sz]e,
  redesign, design, draft, prepare, extract, split, clean up, wire up, hook up, rework, finish, get rid of, automate,
  document, translate, audit, benchmark, profile, update, move, make, work on, tackle, start on, sort out, harden,
  improve, restructure, rename, extend, introduce, scaffold, repair, resolve, plan, deploy, publish, swap out, rip out, find out why, diagnose,
  bump, change, generate, simplify, consolidate, parallelize, deprecate, enable, reduce`);
const ACT = anyOf(`touch, merge, deploy, ship, release, publish, push, send, start, run, change, delete, drop, upgrade,
  migrate, enable, launch, announce, email, post, tag, edit, roll out, remove, rotate, restart`);
const FINISHED = anyOf('done, finished, complete, completed, merged, shipped, fixed, wrapped up, sorted, resolved');
const WHY = anyOf(`until, till, til, while, because, since, for now, for later, for today, for the moment, for a bit,
  for a while, pending, as, so, we're, i'm, waiting`);
/** A subject, up to the reason or the end of the clause. */
const NAMED = `(.{1,120}?)(?:[,:] .*| ${WHY}\\b.*)?$`;
/** A subject in front of its verb. With a condition or a denial in it, the clause states nothing. */
const STATED = `((?:(?!\\b(?:when|once|if|until|after|before|unless|whether|sure|check|not|nothing|think|said|says)\\b)[^,]){1,80}?)`;
const IS = `(?:'s| is| are| has been| have been| got| was)(?: now| all| finally)?`;

/** English only, tried in this order on each clause. The group is the subject. */
const WORDINGS: readonly (readonly [MoveName, RegExp, number])[] = (
  [
    [
      'pause',
      `(?:we'll |i'll )?(?:come|get|go) back to (.{1,120}?) (?:later|tomorrow|next|after|when|once|another)\\b`,
    ],
    ['resume', '(?:take|get) (.{1,120}?) off (?:hold|ice)\\b'],
    ['resume', `(?:lift|release|remove) the hold(?: on ${NAMED}|$)`],
    ['resume', `${STATED}${IS} (?:unblocked|no longer (?:blocked|on hold)|off hold|back on)\\b`],
    ['resume', 'pick (.{1,120}?) (?:back up|up again)\\b'],
    ['resume', '(?:continue|carry on|pick up|resume) (?:from )?(where (?:we|you|i) (?:left off|were|stopped))'],
    ['resume', `(?:resume|unpause|unpark|(?:go |get |come )?back to|return to|pick up)(?: work(?:ing)? on)? ${NAMED}`],
    ['resume', `(?:continue|carry on|keep going|go ahead|proceed)(?: working)? (?:with |on |and |(?=the ))${NAMED}`, 1],
    ['resume', `you (?:can|may) (?:now )?(${ACT} .{1,120}?) now$`],
    ['hold', '(?:put|place|keep|leave) (.{1,120}?) on (?:hold|ice|pause|the back ?burner)\\b'],
    ['hold', `(?:put a pin in|put on hold|park|shelve|hold off(?: on| with)?):? (?!${WHY}\\b)${NAMED}`],
    ['hold', `(?:stop|pause|don't|do not) work(?:ing)? on ${NAMED}`],
    ['hold', `${STATED}${IS} (?:on hold|parked|shelved)(?:[,:] .*| ${WHY}\\b.*)?$`],
    ['pause', `(?:hold off|pause|stop here|stop there)(),? ${WHY}\\b`],
    ['pause', `(?:pause|postpone|defer|hold|table|set aside|leave) (.{1,120}?),? (?:aside|${WHY})\\b`],
    ['pause', '(?:pause|postpone) (.{1,60}?)(?:[,:] .*)?$'],
    ['pause', `(?:we're|we are|i'm|i am) blocked() (?:on|by|until)\\b`],
    ['pause', `${STATED}(?:${IS} blocked (?:on|until)| (?:will have|has|have) to wait| can wait)\\b`],
    ['bar', `(?:don't|do not|dont) (${ACT} .{1,120}?) (?:until|till|til)\\b`, 2],
    ['done', `(?:we're|we are|i'm|i am)(?: all)? (?:done|finished) with ${NAMED}`],
    ['done', `(?:we're|we are)(?: all)? (?:done|finished)()(?: here)?(?:, .*)?$`],
    ['done', `(?:mark|call|consider) (.{1,120}?) (?:as )?(?:done|finished|complete)(?:, .*)?$`],
    ['done', `(?:i|we)(?:'ve| have)?(?: just)? (?:finished|completed|merged|shipped) ${NAMED}`],
    ['done', `${STATED}${IS} ${FINISHED}(?: now| and \\w+)?(?:, (?!but|except|though).*)?$`],
    ['done', '(task) (?:done|complete|finished)$'],
    ['done', 'that (?:fixed|solved) (it)(?:, (?!but|except|though).*)?$'],
    ['drop', `(?:forget about|never ?mind|abandon|scrap|give up on) ${NAMED}`, 1],
    ['start', `(?:(?:new|next|your|the|today's|current) )?(?:task|job|goal)(?: (?:for )?today)?(?::| is to) (.+)`, 1],
    ['start', '(?:(?:move|moving) on to|start working on|get started on|next up(?::|,| is)) (.+)', 2],
    ['request', `(${WORK} .+)`, 3],
    ['request', `(?:i|we) (?:need|want) (an? (?!break|minute|moment|second|hand|bit|few|quick|way to think).+)`, 4],
  ] as const
).map(([move, pattern, leastWords = 0]) => [move, new RegExp(`^${pattern}`), leastWords]);

/** It leans on the turn before, or it is a rule, a reminder or a piece of chat and no piece of work. */
const NO_TASK = new RegExp(
  `^${WORK} (?:it|that|them|these|those|this(?! [a-z]{3})|me|us|sure|sense|of|is|was|fails?|failed|passe[sd]|looks|works|on|a note|an? (?:haiku|poem|joke|limerick))\\b` +
    // Many of the verbs are nouns too: "Design review is at three."
    `|^${WORK} (?!the |an? |why |how |what )(?:\\S+ ){1,2}(?:is|are|was|were|has|have|failed|fails|keeps|takes)\\b` +
    '|\\b(?:always|from now on|in (?:the )?future|as well|the same (?:for|to|in|thing)|instead$|too$|again$)',
);
const LONGEST_CLAUSE = 600;

function clausesOf(text: string): string[] {
  const prose = text
    .split('```')
    .filter((_, at) => at % 2 === 0)
    .join('\n')
    .replace(/^[ \t]*>.*$/gm, '');
  return sentencesOf(prose).flatMap((written) => {
    const sentence = written.trim().slice(0, LONGEST_CLAUSE).toLowerCase().replaceAll('’', "'").replace(/\s+/g, ' ');
    if (sentence.endsWith('?') && !POLITE_QUESTION.test(sentence)) return [];
    return sentence.replace(/[.!?]{1,5}$/, '').split(CLAUSE_END);
  });
}

function wordingOf(clause: string): Wording[] {
  const said = clause.replace(LEAD_IN, '');
  for (const [move, pattern, leastWords] of WORDINGS) {
    const found = pattern.exec(said) ?? (move === 'start' ? pattern.exec(clause) : null);
    if (!found) continue;
    if (move === 'request' && NO_TASK.test(said)) return [];
    const subject = found[1] ?? '';
    return [{ move, subject, leastWords }, ...(said.startsWith('go ahead and ') ? wordingOf(subject) : [])];
  }
  return [];
}

/** What one of the person's prompts does to their tasks. It would rather miss a move than invent one. */
export function movesIn(prompt: string): Wording[] {
  return clausesOf(prompt).flatMap(wordingOf);
}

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
