// The few lines of a conversation that tell someone who was not there what it was about and where it stopped.
import { isAbsolute } from 'node:path';
import { KINDS, REVIEWS } from '../contract/labels.ts';
import { FINISHED, UNFINISHED } from '../text/kinds/bearing.ts';
import { leadsOn, namesWork, onlyAsks, opensAsAnswer, TELLING_TERMS, termsOfWork, undoes } from '../text/substance.ts';
import { movesIn } from '../text/task-wording.ts';
import { standingOf } from './candidates.ts';
import type { SheetEntry } from './sheet.ts';
import type { Done, Timeline } from './timeline.ts';

/** A reply's opening that is shorter than this, in characters, only introduces what follows. */
const PREAMBLE = 150;
/** What lies more exchanges than this from a conversation's end is not where it stopped. */
const STEPS_BACK = 6;
/** An outcome that has so many of a request's terms is plainly about it. */
const SHARED_TERMS = 2;
/** A reply that is told without its request needs so many terms. */
const TERMS_ALONE = 7;

/** One prompt and what came of it. */
interface Step {
  atoms: readonly number[];
  request: number | undefined;
  /** The opening of the reply with which the work was handed back. One that was cut short has none. */
  report: number[];
  /** The bearings of that reply's passages, joined. */
  marks: number;
  edits: Done[];
}

function messageOf({ rest }: Done): string {
  return rest.slice(rest.indexOf(': ') + 2);
}

/** A merge, or "wip", says nothing of the work. */
function describesWork(commit: Done): boolean {
  return !messageOf(commit).startsWith('Merge ') && termsOfWork(messageOf(commit)).length >= SHARED_TERMS;
}

/** It holds a timeline, so use it before the next `await`. */
export class Recap {
  readonly #timeline: Timeline;
  readonly #turns: readonly number[];
  readonly #exchanges: number[][];
  /** Its last few exchanges. Work that came before a command which undid some may be gone, so they begin no earlier. */
  readonly #recent: number[][];
  readonly #branch: number | undefined;
  /** The turns on the branch where it ended. */
  readonly #onBranch: readonly number[];
  /** Its title, or else its opening request, unless that was committed before a move to another branch. */
  readonly #subject: number | undefined;

  constructor(timeline: Timeline, turns: readonly number[]) {
    this.#timeline = timeline;
    this.#turns = turns;
    this.#exchanges = timeline.exchangesIn(turns);
    const last = this.#exchanges.slice(-STEPS_BACK);
    const undone = last.findLastIndex((atoms) => atoms.some((n) => timeline.isAction(n) && undoes(timeline.text(n))));
    this.#recent = last.slice(Math.max(0, undone));
    this.#branch = timeline.done(turns, 'branch').at(-1)?.atom;
    const moved = this.#branch ? turns.indexOf(this.#branch) : 0;
    this.#onBranch = turns.slice(moved);
    const opening = timeline.done(turns.slice(0, moved), 'commit').length > 0 ? [] : (this.#exchanges[0] ?? []);
    this.#subject = timeline.done(turns, 'title').at(-1)?.atom ?? opening.find((n) => this.#isRequest(n));
  }

  /** A request is only told with what came of that very request. */
  entry(): SheetEntry | undefined {
    const [timeline, turns, step] = [this.#timeline, this.#turns, this.#lastStep()];
    const since = step ? turns.slice(turns.indexOf(step.atoms[0] as number)) : this.#recent.flat();
    const commit = timeline.done(since, 'commit').findLast(describesWork);
    const report = step && (!commit || this.#addsTo(commit, step)) ? step.report : [];
    // An edit outside the project, such as to the client's own plan file, has an absolute path.
    const deed = commit ?? (report.length === 0 ? step?.edits.findLast(({ rest }) => !isAbsolute(rest)) : undefined);
    const detail = since.filter((n) => n === deed?.atom || report.includes(n));
    const request = step?.request && this.#isTelling(step.request, detail) ? step.request : undefined;
    if (!commit && !request && report.length === 0) return undefined;
    const pullRequest = timeline.done(this.#onBranch, 'pull request').at(-1)?.atom;
    const atoms = [...new Set([this.#branch, this.#subject, pullRequest, request])].filter((n) => n !== undefined);
    return { part: 'stopped', atoms, detail };
  }

  /** A commit's message is written for a stranger, so it stands in for a reply that only says the same. */
  #addsTo(commit: Done, { atoms, report, marks }: Step): boolean {
    const isLast = atoms === this.#exchanges.at(-1);
    if (isLast && marks & UNFINISHED) return true;
    const wasAnswered = !isLast && /[?？]\s*$/.test(this.#textOf(report));
    return (marks & FINISHED) !== 0 && !wasAnswered && !messageOf(commit).includes('\n');
  }

  /**
   * The last step that tells a reader something. Talk that came before the last edit is outdated, and an aside
   * counts only in a conversation that is about nothing else.
   */
  #lastStep(): Step | undefined {
    const timeline = this.#timeline;
    const steps = this.#recent.map((exchange) => this.#stepOf(exchange));
    const edited = steps.findLastIndex(({ edits }) => edits.length > 0);
    return steps.findLast((step, at) => {
      const { request, report, edits } = step;
      if (at < edited && edits.length === 0) return false;
      // A mere statement that nothing came of is no place where work stopped.
      if (report.length === 0 && (!request || KINDS[timeline.columns.kind[request] ?? 0] === 'fact')) return false;
      if (!this.#isAside(step)) return true;
      return edited < 0 && request !== undefined && (!this.#subject || this.#shared(request, [this.#subject]) > 0);
    });
  }

  /** An aside is a question that was answered, changed nothing and left nothing open. */
  #isAside({ atoms, edits, report, marks }: Step): boolean {
    const prompt = this.#textOf(atoms.filter((n) => this.#timeline.isTyped(n)));
    return edits.length === 0 && report.length > 0 && !(marks & UNFINISHED) && onlyAsks(prompt);
  }

  #stepOf(atoms: readonly number[]): Step {
    const timeline = this.#timeline;
    const { message, bearing } = timeline.columns;
    const reply = atoms.filter((n) => message[n] === message[atoms.at(-1) as number] && timeline.isReply(n));
    const first = this.#textOf(reply.slice(0, 1));
    const opening = reply.length === 1 && leadsOn(first) ? [] : reply.slice(0, first.length < PREAMBLE ? 2 : 1);
    const edits = timeline.done(atoms, 'edit');
    const deeds = [...edits.slice(-1), ...timeline.done(atoms, 'commit')].map(({ atom }) => atom);
    const request = atoms.find((n) => this.#isRequest(n) && this.#isTelling(n, [...opening, ...deeds]));
    const terms = termsOfWork(this.#textOf(opening)).length;
    const tells = request ? terms >= TELLING_TERMS : terms >= TERMS_ALONE && !opensAsAnswer(first);
    const marks = reply.reduce((all, n) => all | (bearing[n] as number), 0);
    return { atoms, request, report: tells ? opening : [], marks, edits };
  }

  /** A statement that stands has a heading of its own, and one that was dismissed or superseded is not said unasked. */
  #isRequest(n: number): boolean {
    const { memory, survey, columns } = this.#timeline;
    if (!this.#timeline.isTyped(n) || REVIEWS[columns.review[n] ?? 0] !== 'open' || standingOf(memory, n)) return false;
    return namesWork(this.#timeline.text(n)) && memory.supersession.successor(n, survey.reach) === undefined;
  }

  /**
   * Most prompts after the first only steer, and mean nothing to someone who was not there. One is told if it is worded
   * as a task, if what came of it takes up its words, or if it is long enough to explain itself and nothing came of it.
   */
  #isTelling(request: number, outcome: readonly number[]): boolean {
    const text = this.#timeline.text(request);
    if (this.#exchanges[0]?.includes(request) || movesIn(text).length > 0) return true;
    const isLast = this.#exchanges.at(-1)?.includes(request) === true;
    const isWaiting = isLast && !outcome.some((n) => this.#timeline.isReply(n));
    return this.#shared(request, outcome) >= SHARED_TERMS || (isWaiting && termsOfWork(text).length >= TERMS_ALONE);
  }

  #shared(request: number, others: readonly number[]): number {
    const theirs = new Set(termsOfWork(this.#textOf(others)));
    return new Set(termsOfWork(this.#timeline.text(request)).filter((term) => theirs.has(term))).size;
  }

  #textOf(atoms: readonly number[]): string {
    return atoms.map((n) => this.#timeline.text(n)).join('\n');
  }
}
