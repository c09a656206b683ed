import { FORMS, ROLES } from '../../contract/labels.ts';
import { actIn, outcomeIn } from '../../text/actions.ts';
import type { TextOf } from '../shortlist.ts';
import { ASSISTANT, type Survey } from '../survey.ts';

export const PERSON: number = ROLES.indexOf('person');
export const ACTION: number = FORMS.indexOf('action');

/** A prompt, and all that the assistant said and did until the next one. */
export interface Exchange {
  atoms: number[];
  /** What the person typed and pasted. */
  prompt: number[];
  /** The passages of its last reply. */
  closing: number[];
}

export const PARTS = [
  'prompt',
  'paste',
  'narration',
  'finding',
  'closing',
  'command',
  'failure',
  'edit',
  'commit',
  'name',
] as const;

/** The part that an atom plays in its exchange. */
export type Part = (typeof PARTS)[number];

/** An exchange that runs for longer is read in stretches, so that one search stays quick. */
const MOST_ATOMS = 200;
/** A short reply that leads on to a tool says what the assistant is about to do, and seldom what it found. */
const NARRATION_TERMS = 14;

/** The exchanges in a reach, each worked out when it is first asked for. */
export class Exchanges {
  readonly #survey: Survey;
  readonly #textOf: TextOf;
  readonly #messages = new Map<number | undefined, number[]>();
  readonly #byAtom = new Map<number, Exchange>();

  constructor(survey: Survey, textOf: TextOf) {
    this.#survey = survey;
    this.#textOf = textOf;
  }

  of(n: number): Exchange {
    const known = this.#byAtom.get(n);
    if (known) return known;
    const survey = this.#survey;
    const { role, form, message } = survey.columns;
    const goesOn = (from: number, to: number): boolean =>
      from !== 0 && to !== 0 && (role[from] !== ASSISTANT || role[to] === ASSISTANT);
    const atoms = [n];
    for (let m = n; atoms.length < MOST_ATOMS && goesOn(survey.before(m), m); m = survey.before(m))
      atoms.push(survey.before(m));
    atoms.reverse();
    for (let m = n; atoms.length < 2 * MOST_ATOMS && goesOn(m, survey.after(m)); m = survey.after(m))
      atoms.push(survey.after(m));
    const replies = atoms.filter((m) => role[m] === ASSISTANT && form[m] !== ACTION);
    const exchange = {
      atoms,
      prompt: atoms.filter((m) => role[m] !== ASSISTANT),
      closing: replies.filter((m) => message[m] === message[replies.at(-1) as number]),
    };
    for (const m of atoms) if (!this.#byAtom.has(m)) this.#byAtom.set(m, exchange);
    return exchange;
  }

  following({ atoms }: Exchange): Exchange | undefined {
    const next = this.#survey.after(atoms.at(-1) as number);
    return next === 0 ? undefined : this.of(next);
  }

  preceding({ atoms }: Exchange): Exchange | undefined {
    const last = this.#survey.before(atoms[0] as number);
    return last === 0 ? undefined : this.of(last);
  }

  /** The passages of an atom's message. */
  messageOf(n: number): number[] {
    const { message } = this.#survey.columns;
    const passages = this.#messages.get(message[n]) ?? this.of(n).atoms.filter((m) => message[m] === message[n]);
    this.#messages.set(message[n], passages);
    return passages;
  }

  partOf(n: number): Part {
    const { role, form, length } = this.#survey.columns;
    if (role[n] !== ASSISTANT) return role[n] === PERSON ? 'prompt' : 'paste';
    const passages = this.messageOf(n);
    if (form[n] !== ACTION) {
      const { closing, atoms } = this.of(n);
      const isShort = passages.length === 1 && (length[n] as number) <= NARRATION_TERMS;
      if (closing.includes(n) && (!isShort || atoms.at(-1) === n)) return 'closing';
      return isShort ? 'narration' : 'finding';
    }
    const text = passages.map((m) => this.#textOf(m)).join('\n');
    const act = actIn(text)?.act ?? 'command';
    if (act === 'command') return ['failed', 'refused'].includes(outcomeIn(text)) ? 'failure' : 'command';
    return act === 'edit' ? act : act === 'commit' || act === 'pull request' ? 'commit' : 'name';
  }
}
