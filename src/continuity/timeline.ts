// The conversations in one reach. Each is read as if its withheld lines had never been said.
import { FORMS, ROLES } from '../contract/labels.ts';
import type { AtomColumns } from '../memory/atom-columns.ts';
import type { AtomSet } from '../memory/atom-set.ts';
import type { Memory } from '../memory/memory.ts';
import type { Place } from '../memory/places.ts';
import type { RecallIndex } from '../recall/recall-index.ts';
import type { Survey } from '../recall/survey.ts';
import { type Act, actIn, actionText, outcomeIn } from '../text/actions.ts';
import { isNarration, leadsOn, onlyLooks, saysSomething } from '../text/substance.ts';

const [WORDS, DOCUMENT, ACTION] = (['words', 'document', 'action'] as const).map((form) => FORMS.indexOf(form));
const [PERSON, ASSISTANT] = (['person', 'assistant'] as const).map((role) => ROLES.indexOf(role));

/** An action's atom, and its text after the opening that names its sort. */
export interface Done {
  atom: number;
  rest: string;
}

/** The word by which the postings find each sort of action, so that the others need not be read. */
const OPENING_WORDS = {
  title: actionText({ act: 'title', name: '' }),
  branch: actionText({ act: 'branch', name: '' }),
  edit: actionText({ act: 'edit', path: '' }),
  commit: actionText({ act: 'commit', id: '', message: '' }),
  'pull request': actionText({ act: 'pull request', url: '' }),
} satisfies Partial<Record<Act, string>>;
type Findable = keyof typeof OPENING_WORDS;

/** It holds columns and a reach, so use it before the next `await`. */
export class Timeline {
  readonly memory: Memory;
  readonly survey: Survey;
  readonly columns: AtomColumns;
  readonly #index: RecallIndex;
  readonly #texts = new Map<number, string>();
  readonly #holding = new Map<string, AtomSet>();

  constructor(memory: Memory, index: RecallIndex, reach: AtomSet) {
    this.memory = memory;
    this.survey = index.survey(reach);
    this.columns = memory.atoms.columns;
    this.#index = index;
  }

  text(n: number): string {
    if (!this.#texts.has(n)) this.#texts.set(n, this.memory.atoms.read(n).text);
    return this.#texts.get(n) as string;
  }

  /** The passages of an atom's message, as far as they are in reach. */
  wholeText(n: number): string {
    const { survey, columns } = this;
    let first = n;
    while (columns.message[survey.before(first)] === columns.message[n]) first = survey.before(first);
    const texts: string[] = [];
    for (let m = first; columns.message[m] === columns.message[n]; m = survey.after(m)) texts.push(this.text(m));
    return texts.join('\n');
  }

  placeOf(n: number): Place {
    return this.memory.places.get(this.columns.place[n] as number) as Place;
  }

  /** The atoms of the conversation that this one is in. */
  turnsAround(n: number): number[] {
    return this.survey.turnsOf(this.columns.conversation[n] as number);
  }

  /** Documents, notes and messages that stand alone are in none. */
  isInConversation(n: number): boolean {
    if (this.columns.form[n] === DOCUMENT || this.memory.places.mediumOf(this.columns.place[n] as number) === 'told')
      return false;
    return this.memory.atoms.nameOfConversation(this.columns.conversation[n] as number) !== null;
  }

  /** Orders atoms with the latest first and the undated last. */
  readonly latestFirst = (first: number, second: number): number =>
    (this.columns.recency(second) || 0) - (this.columns.recency(first) || 0) || second - first;

  /** Only the first passage of a message counts, since a later one may begin with any words. */
  isAction(n: number): boolean {
    return this.columns.form[n] === ACTION && this.columns.message[n] === n;
  }

  /** The actions of one sort among these atoms. With `words`, only those that hold them. */
  done(turns: readonly number[], act: Findable, words = ''): Done[] {
    const holding = this.#holdersOf(`${OPENING_WORDS[act]} ${words}`);
    return turns.flatMap((atom) => {
      const found = holding.has(atom) && this.isAction(atom) ? actIn(this.text(atom)) : null;
      return found?.act === act ? [{ atom, rest: found.rest }] : [];
    });
  }

  /** The actions of one sort in these conversations that hold these words. */
  everyDone(act: Findable, words: string, conversations: ReadonlySet<number>): Done[] {
    return this.done(this.holding(`${OPENING_WORDS[act]} ${words}`, conversations), act, words);
  }

  /** The atoms of these conversations that hold all these words. */
  holding(words: string, conversations: ReadonlySet<number>): number[] {
    return [...this.#holdersOf(words)].filter((n) => conversations.has(this.columns.conversation[n] as number));
  }

  #holdersOf(words: string): AtomSet {
    const holding = this.#holding.get(words) ?? this.#index.containing(words, this.survey.reach);
    this.#holding.set(words, holding);
    return holding;
  }

  isTyped(n: number): boolean {
    return this.columns.role[n] === PERSON && this.columns.form[n] === WORDS;
  }

  isReply(n: number): boolean {
    return this.columns.role[n] === ASSISTANT && this.columns.form[n] === WORDS;
  }

  /** What was asked: the first typed line that says something. */
  requestIn(turns: readonly number[]): number | undefined {
    return turns.find((n) => this.isTyped(n) && saysSomething(this.text(n)));
  }

  /** How it ended: the opening of the last reply that is more than an announcement. */
  outcomeIn(turns: readonly number[]): number | undefined {
    const tells = (n: number): boolean => this.isReply(n) && !isNarration(this.text(n));
    const last = turns.findLast((n) => tells(n) && !leadsOn(this.text(n))) ?? turns.findLast(tells);
    return last && turns.find((n) => this.columns.message[n] === this.columns.message[last] && tells(n));
  }

  /** Each prompt with all that followed it, up to the next. */
  exchangesIn(turns: readonly number[]): number[][] {
    const exchanges: number[][] = [];
    let prompt = 0;
    for (const n of turns) {
      const isNew = this.isTyped(n) && this.columns.message[n] !== prompt;
      if (isNew) prompt = this.columns.message[n] as number;
      if (isNew || exchanges.length === 0) exchanges.push([]);
      exchanges.at(-1)?.push(n);
    }
    return exchanges;
  }

  /** Whether a reader loses nothing by passing over it. A command that follows a failed one may be the remedy. */
  isRoutine(n: number): boolean {
    if (this.isReply(n)) return isNarration(this.text(n));
    const action = this.isAction(n) ? actIn(this.text(n)) : null;
    if (action?.act === 'title' || action?.act === 'branch') return true;
    if (action?.act !== 'command' || outcomeIn(action.rest) === 'failed' || !onlyLooks(action.rest)) return false;
    const before = this.survey.before(n);
    const program = (atom: number): string | undefined => this.text(atom).split(/\s/, 2)[1];
    return !(this.isAction(before) && outcomeIn(this.text(before)) === 'failed' && program(before) === program(n));
  }
}
