// Answers questions that name no subject and ask what was done when: "where did we stop?", "sum up last week".
import { actIn } from '../../text/actions.ts';
import { isNarration, saysSomething } from '../../text/substance.ts';
import { indexTerms } from '../../text/terms.ts';
import type { Signals } from '../fusion.ts';
import type { Question } from '../question.ts';
import type { TextOf } from '../shortlist.ts';
import { ASSISTANT } from '../survey.ts';
import { ACTION, type Exchange, Exchanges, PERSON } from './exchanges.ts';

/** The words for work as such, and for asking about it. */
const OF_WORK = `work worked working do did done doing get got make made up go went going through over spend spent busy
  happen happened fix fixed commit committed change changed accomplish achieve finish complete ship progress tackle touch sum summary summarize summarise recap
  overview rundown standup report review remind tell show give list catch thing stuff task activity project repo repository
  session conversation chat day week month morning afternoon evening night far roughly mainly briefly quick short please
  exactly again here user today`;
const OF_STOPPING = `stop stopped leave left off end ended last latest recent recently previous time pick continue resume
  middle stand state status still next now current currently lately just`;
const [WORK, STOPPING] = [OF_WORK, OF_STOPPING].map((words) => new Set(indexTerms(words))) as [
  Set<string>,
  Set<string>,
];
const ASKS_END =
  /\bwhere (?:\w+ ){0,4}(?:stop|end|stand|g[eo]t (?:up )?to|pick|resume|continue|finish)|\b(?:left|leave|leaving) (?:off|things|it)\b/i;
const ASKS_WHERE =
  /\bwhere (?:(?:were|was|are|am) (?:we|i|things)\b(?! work)|(?:we|i|things) (?:were|was|are|am)\b)|\b(?:last|previous|latest|recent) (?:time|session|conversation|chat|thing|work)\b|\b(?:do|did|doing|done|on|up to) (?:last|recently|lately|most recently)\b|\bwhat (?:\w+ ){0,3}(?:i|we|you|user) (?:\w+ ){0,2}(?:doing|working on|in the middle)|\bcatch me up\b|\brecap\b/i;
const ASKS_WHAT_REMAINS = /\bwhat(?:['’]s| is| was) (?:still )?(?:left|next|the (?:current )?(?:status|state))\b/i;
/** These ask for one fact, even in words that are all about work: "what time is the standup on Tuesday?" */
const ASKS_A_FACT = /^\W*(?:who|when|what time|where (?:is|do)|is|does|will)\b/i;

/** A prompt of fewer terms is an assent or a nudge. */
const REQUEST_TERMS = 4;
const LONGEST_NAME_TERMS = 20;
const LONGEST_TOLD = 8;
const STOPPED_CONVERSATIONS = 3;
const NOTE_EVERY = 5;

function namesNoSubject(terms: readonly string[]): boolean {
  return terms.every((term) => WORK.has(term) || STOPPING.has(term));
}

function asksWhereItStopped(text: string): boolean {
  return [ASKS_END, ASKS_WHERE, ASKS_WHAT_REMAINS].some((asks) => asks.test(text)) && namesNoSubject(indexTerms(text));
}

export function asksForRecap({ text, terms, periods, speakers }: Question): boolean {
  if (speakers.length > 0) return false;
  return periods.length > 0 ? namesNoSubject(terms) && !ASKS_A_FACT.test(text) : asksWhereItStopped(text);
}

/** The first of each list, then the second of each, so that a budget is shared among them. */
function inTurns(lists: readonly (readonly number[])[]): number[] {
  const rounds = Math.max(0, ...lists.map(({ length }) => length));
  return [...new Set(Array.from({ length: rounds }, (_, at) => lists.flatMap((list) => list[at] ?? [])).flat())];
}

class Recap {
  readonly #signals: Signals;
  readonly #textOf: TextOf;
  readonly #exchanges: Exchanges;

  constructor(signals: Signals, textOf: TextOf) {
    this.#signals = signals;
    this.#textOf = textOf;
    this.#exchanges = new Exchanges(signals.survey, textOf);
  }

  /** How the latest conversations ended: the last request, the last reply, and what had been committed. */
  stopped(now: number): number[] {
    const { survey, circumstances } = this.#signals;
    const timeOf = (n: number): number => survey.columns.saidAt[n] || 0;
    const ends = survey.lastAtoms().filter((n) => circumstances.isWork(n));
    const here = ends.filter((n) => circumstances.inProject(n));
    const lastBefore = (end: number): number => {
      let n = end;
      while (n !== 0 && timeOf(n) > now) n = survey.before(n);
      return n;
    };
    const lines: number[][] = [];
    const latestFirst = (here.length > 0 ? here : ends).map(lastBefore).sort((a, b) => timeOf(b) - timeOf(a) || b - a);
    for (const n of latestFirst) {
      if (n === 0 || lines.length === STOPPED_CONVERSATIONS) break;
      const ending = this.#endingOf(n);
      if (ending.length > 0) lines.push(lines.length === 0 ? ending : ending.slice(0, 2));
    }
    return [...new Set(lines.flat())];
  }

  /** What was asked for and what came of it in the question's periods, the caller's project first. */
  during(): number[] {
    const { survey, circumstances } = this.#signals;
    const { conversation, saidAt, role, length } = survey.columns;
    const held = new Map<number, number[]>();
    for (const n of circumstances.singledOut) {
      const its = conversation[n] as number;
      if (circumstances.isWithinPeriod(n) && circumstances.isWork(n) && !held.get(its)?.push(n)) held.set(its, [n]);
    }
    const longestFirst = [...held.values()]
      .map((atoms) => atoms.sort((a, b) => (saidAt[a] as number) - (saidAt[b] as number) || a - b))
      .sort((a, b) => b.length - a.length || (a[0] as number) - (b[0] as number));
    const [here = [], elsewhere = []] = [true, false].map((isHere) =>
      inTurns(
        longestFirst
          .filter((atoms) => atoms.some((n) => circumstances.inProject(n)) === isHere)
          .slice(0, 30)
          .map((atoms) => this.#accountOf(atoms)),
      ),
    );
    if (held.size === 0) return [];
    // What the person wrote down outside their coding sessions is part of those days too, after every few lines of work.
    const noted = circumstances.singledOut
      .filter(
        (n) =>
          circumstances.isWithinPeriod(n) &&
          !circumstances.isWork(n) &&
          role[n] === PERSON &&
          (length[n] as number) >= REQUEST_TERMS,
      )
      .sort((a, b) => (saidAt[a] as number) - (saidAt[b] as number) || a - b);
    const work = [...here, ...elsewhere].flatMap((n, at) =>
      at % NOTE_EVERY === NOTE_EVERY - 1 ? [n, ...noted.splice(0, 1)] : n,
    );
    return [...work, ...noted];
  }

  #isRequest = (n: number): boolean => {
    const { role, length } = this.#signals.survey.columns;
    return role[n] === PERSON && (length[n] as number) >= REQUEST_TERMS && !asksWhereItStopped(this.#textOf(n) ?? '');
  };

  #isCommit = (n: number): boolean => {
    const { form, message } = this.#signals.survey.columns;
    return form[n] === ACTION && message[n] === n && this.#exchanges.partOf(n) === 'commit';
  };

  /** Whether it opens the last reply of an exchange, and that says more than "Done." or "Let me look." */
  #isOutcome(n: number): boolean {
    const { role, length } = this.#signals.survey.columns;
    if (role[n] !== ASSISTANT || (length[n] as number) < REQUEST_TERMS) return false;
    return this.#exchanges.of(n).closing[0] === n && !isNarration(this.#textOf(n) ?? '');
  }

  #lastNamed(atoms: readonly number[], act: 'title' | 'branch'): number | undefined {
    const { form, length } = this.#signals.survey.columns;
    const isName = (n: number): boolean => form[n] === ACTION && (length[n] as number) <= LONGEST_NAME_TERMS;
    return atoms.findLast((n) => isName(n) && actIn(this.#textOf(n) ?? '')?.act === act);
  }

  #endingOf(last: number): number[] {
    const { survey } = this.#signals;
    const { conversation, role } = survey.columns;
    const isAsking = ({ prompt }: Exchange): boolean => prompt.some((n) => asksWhereItStopped(this.#textOf(n) ?? ''));
    let exchange: Exchange | undefined = this.#exchanges.of(last);
    // The conversation that asks is in memory too, and its question is not where the work stopped.
    while (exchange && isAsking(exchange) && !exchange.atoms.some((n) => this.#exchanges.partOf(n) === 'edit'))
      exchange = this.#exchanges.preceding(exchange);
    if (!exchange) return [];
    const all = survey.turnsOf(conversation[last] as number);
    const atoms = all.slice(0, all.indexOf(exchange.atoms.at(-1) as number) + 1);
    const told = atoms.findLast((n) => this.#isOutcome(n));
    const closing = told ? this.#exchanges.of(told).closing : [];
    const [first] = closing;
    const recent = atoms.slice(-200);
    const isAsked = (n: number): boolean => {
      const text = role[n] === PERSON ? (this.#textOf(n) ?? '') : '';
      return saysSomething(text) && !asksWhereItStopped(text);
    };
    const edits = recent.filter((n) => role[n] === ASSISTANT && this.#exchanges.partOf(n) === 'edit');
    return [
      atoms.findLast(isAsked) ?? exchange.prompt.find((n) => role[n] === PERSON),
      first,
      closing.at(-1),
      recent.findLast(this.#isCommit),
      this.#lastNamed(atoms, 'branch'),
      this.#lastNamed(atoms, 'title') ?? atoms.find(this.#isRequest),
      atoms.findLast(this.#isRequest),
      ...closing.slice(1, 3),
      ...[...new Map(edits.map((n) => [this.#textOf(n), n])).values()].slice(-3),
    ].filter((n) => n !== undefined);
  }

  /** The lines that tell most about a stretch of one conversation, in that order. */
  #accountOf(atoms: readonly number[]): number[] {
    const { length, form } = this.#signals.survey.columns;
    const requests = atoms.filter(this.#isRequest);
    const spread = (lines: number[]): number[] => {
      const step = Math.max(1, lines.length / LONGEST_TOLD);
      return lines.filter((_, at) => Math.floor(at / step) !== Math.floor((at - 1) / step));
    };
    const closings = atoms.filter((n) => this.#isOutcome(n));
    // A conversation may open with a plan, a paste or a slash command, and nothing typed.
    const opening = atoms.find(
      (n) => form[n] !== ACTION && (length[n] as number) >= REQUEST_TERMS && this.#exchanges.partOf(n) !== 'narration',
    );
    const commits = spread(atoms.filter(this.#isCommit));
    return [
      ...new Set([
        ...[atoms.slice(0, 3).find(this.#isRequest) ?? opening ?? []].flat(),
        ...inTurns([
          commits.length > 0 ? commits : closings.slice(-1),
          [this.#lastNamed(atoms, 'title') ?? []].flat(),
          spread(requests),
        ]),
        ...spread(closings),
      ]),
    ];
  }
}

/** The lines that answer a question for which `asksForRecap` holds, most telling first. */
export function recapOf(signals: Signals, now: number, textOf: TextOf): number[] {
  const recap = new Recap(signals, textOf);
  const { periods, text } = signals.question;
  if (periods.length === 0) return recap.stopped(now);
  const end = Math.max(...periods.map(({ to, strictly }) => strictly?.[1] ?? to));
  return ASKS_END.test(text) ? recap.stopped(Math.min(now, end)) : recap.during();
}
