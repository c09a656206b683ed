// What came of earlier conversations that have to do with a prompt. All work in one project sounds alike, so likeness
// alone does not show that they do: a branch, a ticket, a file or some distinctive words must tie them to it.
import { basename } from 'node:path';
import type { Audience } from '../gate/audience.ts';
import { isTrunk } from '../platform/repository.ts';
import { Best } from '../recall/best.ts';
import { likelyCosine, type Signals } from '../recall/fusion.ts';
import { Exchanges } from '../recall/work/exchanges.ts';
import { FINISHED, UNFINISHED } from '../text/kinds/bearing.ts';
import { FEWEST_TERMS, TELLING_TERMS } from '../text/substance.ts';
import { workingBranch } from './stopping-points.ts';
import type { Timeline } from './timeline.ts';

const FILE = /\b[\w-]{2,100}(?:\.[\w-]{1,30}){0,3}\.[a-z]\w{0,5}\b/g;
const TICKET = /\b[a-z]{2,10}-\d{2,6}\b/gi;
const BRANCH = /\b[\w.]{1,50}(?:[/-][\w.]{1,50}){1,20}/g;
const MOST_NAMES = 30;
/** A file or a word ties conversations together if no more than this share of them have it, or two. */
const RARE = 0.06;
/** How well an outcome must match the prompt, by what ties its conversation to it. */
const LEAST_MATCH = { branch: 0.45, name: 0.6, words: 0.75 };
const DISTINCTIVE_TERMS = 2;
/** A word that more than this share of the conversations have is routine, as "commit" is. A match needs some other. */
const ROUTINE = 0.2;
/** What covering all of the prompt's words counts for, beside a cosine. */
const COVERAGE = 0.4;
const SEEDS = 40;
/** Of a tied conversation, so many of the best matches are followed to their outcomes. */
const FOLLOWED = 5;
const MOST_TIED = 20;
const LAST_ON_BRANCH = 3;

type Tie = 'branch' | 'name';

/** Finds outcomes for one prompt. It holds a timeline, so use it before the next `await`. */
export class RelatedWork {
  readonly #timeline: Timeline;
  readonly #signals: Signals;
  readonly #exchanges: Exchanges;
  /** The project's earlier conversations, the latest first. */
  readonly #earlier: ReadonlySet<number>;
  readonly #rare: number;

  constructor(timeline: Timeline, signals: Signals, earlier: ReadonlySet<number>) {
    this.#timeline = timeline;
    this.#signals = signals;
    this.#exchanges = new Exchanges(timeline.survey, (n) => timeline.text(n));
    this.#earlier = earlier;
    this.#rare = Math.max(2, RARE * earlier.size);
  }

  /** At most one for each conversation, the best first. */
  outcomes(audience: Audience, prompt: string, byWords: readonly number[]): number[] {
    const { survey, columns } = this.#timeline;
    const { keywords } = this.#signals;
    const ties = this.#ties(audience, prompt);
    const tied = [...this.#earlier].filter((each) => ties.has(each)).slice(0, MOST_TIED);
    const found = new Map<number, { outcome: number; lead: number }>();
    for (const n of this.#seeds(tied, byWords)) {
      const conversation = columns.conversation[n] as number;
      if (keywords.rareTermsIn(n, Math.max(this.#rare + 1, ROUTINE * this.#earlier.size)) === 0) continue;
      const isDistinctive = keywords.rareTermsIn(n, this.#rare) >= DISTINCTIVE_TERMS;
      const tie = ties.get(conversation) ?? (isDistinctive && 'words');
      const lead = tie ? this.#matchOf(n) - LEAST_MATCH[tie] : 0;
      const outcome = lead > (found.get(conversation)?.lead ?? 0) && this.#outcomeOf(n);
      if (outcome) found.set(conversation, { outcome, lead });
    }
    // Whatever the prompt is about, it is typed on top of the last work on its branch.
    const onBranch = tied.filter((each) => ties.get(each) === 'branch');
    const last = onBranch.some((each) => found.has(each)) ? [] : onBranch.slice(0, LAST_ON_BRANCH);
    const ending = last.map((each) => this.#achievementIn(survey.turnsOf(each), FINISHED)).find(Boolean);
    return [
      ...[...found.values()].sort((a, b) => b.lead - a.lead).map(({ outcome }) => outcome),
      ...(ending ? [ending] : []),
    ];
  }

  /** An assent or a nudge would match every other, and has none. */
  #seeds(tied: readonly number[], byWords: readonly number[]): Set<number> {
    const { question, cosines = [], survey } = this.#signals;
    if (question.terms.length < FEWEST_TERMS) return new Set();
    const closest = new Best(SEEDS);
    for (let n = 1; n < cosines.length; n++)
      if ((cosines[n] as number) > Math.max(0, closest.floor) && this.#isEarlier(n))
        closest.offer(n, cosines[n] as number);
    return new Set([
      ...tied.flatMap((each) => this.#bestIn(survey.turnsOf(each))),
      ...closest.atoms(),
      ...byWords.filter((n) => this.#isEarlier(n)),
    ]);
  }

  #isEarlier(n: number): boolean {
    return this.#earlier.has(this.#timeline.columns.conversation[n] as number);
  }

  #matchOf(n: number): number {
    const { cosines, keywords } = this.#signals;
    const coverage = keywords.coverage([n]);
    return (cosines?.[n] || likelyCosine(coverage)) + COVERAGE * coverage;
  }

  #bestIn(atoms: readonly number[]): number[] {
    const best = new Best(FOLLOWED);
    for (const n of atoms) best.offer(n, this.#matchOf(n));
    return best.atoms();
  }

  /** A commit or a closing reply that matches is an outcome itself. A prompt or an edit stands for what came of it. */
  #outcomeOf(n: number): number | undefined {
    const { bearing, message } = this.#timeline.columns;
    const part = this.#exchanges.partOf(n);
    if (part === 'commit') return message[n] === n ? n : undefined;
    if (!['closing', 'prompt', 'paste', 'edit'].includes(part)) return undefined;
    const { closing, atoms } = this.#exchanges.of(n);
    if (closing.some((m) => (bearing[m] as number) & UNFINISHED) || part !== 'closing')
      return part === 'closing' ? undefined : this.#achievementIn(atoms, 0);
    return this.#tells(n) ? n : undefined;
  }

  #tells(n: number): boolean {
    return (this.#timeline.columns.length[n] as number) >= TELLING_TERMS && !this.#timeline.isRoutine(n);
  }

  /** The last commit among these atoms, or else the opening of the last reply that closed an exchange and left nothing open, and has `marks`. */
  #achievementIn(atoms: readonly number[], marks: number): number | undefined {
    const { bearing } = this.#timeline.columns;
    const closes = (n: number): boolean => {
      const { closing } = this.#exchanges.of(n);
      const all = closing.reduce((bits, m) => bits | (bearing[m] as number), 0);
      return closing[0] === n && (all & (marks | UNFINISHED)) === marks && this.#tells(n);
    };
    return (
      atoms.findLast((n) => this.#timeline.isAction(n) && (bearing[n] as number) & FINISHED) ??
      atoms.findLast((n) => this.#timeline.isReply(n) && closes(n))
    );
  }

  /** The conversations on the same branch, and those of a branch, a ticket or a rare file that this one names or has edited. */
  #ties(audience: Audience, prompt: string): Map<number, Tie> {
    const timeline = this.#timeline;
    const { memory, survey, columns } = timeline;
    const own = memory.atoms.conversationsNamed(audience.conversation ?? '').flatMap((each) => survey.turnsOf(each));
    const named = (pattern: RegExp, text = prompt): string[] => [...new Set(text.match(pattern))].slice(0, MOST_NAMES);
    const having = (act: 'branch' | 'edit', name: string, fits: (rest: string) => boolean): number[] => {
      const done = timeline
        .everyDone(act, name.replace(/[-_./]/g, ' '), this.#earlier)
        .filter(({ rest }) => fits(rest));
      return [...new Set(done.map(({ atom }) => columns.conversation[atom] as number))];
    };
    const onBranch = (name: string): number[] => (isTrunk(name) ? [] : having('branch', name, (rest) => rest === name));
    const branch = workingBranch(audience) ?? timeline.done(own, 'branch').at(-1)?.rest;
    const edited = timeline.done(own, 'edit').map(({ rest }) => basename(rest));
    const byName = [
      ...named(BRANCH).map(onBranch),
      ...named(TICKET, `${prompt} ${branch}`.toLowerCase()).map((ticket) =>
        having('branch', ticket, (rest) => named(TICKET, rest.toLowerCase()).includes(ticket)),
      ),
      ...[...new Set([...named(FILE), ...edited.slice(-MOST_NAMES)])]
        .map((name) => having('edit', name, (rest) => basename(rest) === name))
        .filter(({ length }) => length <= this.#rare),
    ];
    return new Map([
      ...byName.flat().map((each): [number, Tie] => [each, 'name']),
      ...(branch ? onBranch(branch) : []).map((each): [number, Tie] => [each, 'branch']),
    ]);
  }
}
