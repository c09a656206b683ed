import { FORMS } from '../contract/labels.ts';
import type { AtomColumns } from '../memory/atom-columns.ts';
import type { AtomSet } from '../memory/atom-set.ts';
import { DAY } from '../platform/clock.ts';
import type { Query } from './query.ts';
import type { Question } from './question.ts';
import { ASSISTANT, type Survey } from './survey.ts';

const SPEAKER = 0.6;
const PERIOD = 0.8;
const PROJECT = 0.4;
const ASSISTANTS_REPLY = 0.4;
/** A log or an article holds many words by chance. */
const PASTED = 0.4;
const PASTE = FORMS.indexOf('paste');

/** People tell of a thing for some days after it, and of a plan for fewer before. */
const TOLD_AFTER = 7 * DAY;
const TOLD_BEFORE = 2 * DAY;
/** Longer turns say more, up to about this many terms. */
const FULL_LENGTH = 30;
const FULLNESS = Array.from({ length: FULL_LENGTH + 1 }, (_, length) => 0.1 * Math.log(1 + length));

/** What counts for an atom apart from its words: who said it, when and where. None of it ever excludes one. */
export class Circumstances {
  /** The atoms of the periods that the question names or, if it names none, of the first speaker that it names. */
  readonly singledOut: readonly number[];
  /** No atom is lifted by more. */
  readonly highestLift: number;
  readonly highestSetting: number;
  readonly #question: Question;
  readonly #columns: AtomColumns;
  readonly #query: Pick<Query, 'inProject' | 'inTranscripts'>;
  readonly #inProject: (boolean | undefined)[] = [];
  readonly #inTranscripts: (boolean | undefined)[] = [];

  constructor(question: Question, { columns, reach }: Survey, query: Pick<Query, 'inProject' | 'inTranscripts'>) {
    this.#question = question;
    this.#columns = columns;
    this.#query = query;
    this.highestSetting = PERIOD * Math.sign(question.periods.length) + PROJECT;
    this.highestLift = SPEAKER * Math.sign(question.speakers.length) + this.highestSetting + Math.max(...FULLNESS);
    this.singledOut = this.#singleOut(reach);
  }

  lift(n: number): number {
    const { role, form, length } = this.#columns;
    return (
      SPEAKER * this.byNamedSpeaker(n) +
      this.setting(n) +
      (FULLNESS[Math.min(length[n] as number, FULL_LENGTH)] as number) -
      (role[n] === ASSISTANT ? ASSISTANTS_REPLY : 0) -
      (form[n] === PASTE ? PASTED : 0)
    );
  }

  /** The part of the lift that comes from when and where it was said. */
  setting(n: number): number {
    return PERIOD * this.inPeriod(n) + (this.inProject(n) ? PROJECT : 0);
  }

  inProject(n: number): boolean {
    const place = this.#columns.place[n] as number;
    this.#inProject[place] ??= this.#query.inProject(place);
    return this.#inProject[place];
  }

  /** Whether it comes from a conversation with a coding assistant. */
  isWork(n: number): boolean {
    const place = this.#columns.place[n] as number;
    this.#inTranscripts[place] ??= this.#query.inTranscripts?.(place) ?? false;
    return this.#inTranscripts[place];
  }

  isWithinPeriod(n: number): boolean {
    const at = this.#columns.saidAt[n] as number;
    return this.#question.periods.some(({ from, to, strictly: [first, end] = [from, to] }) => at >= first && at < end);
  }

  #singleOut(reach: AtomSet): number[] {
    const { end, saidAt, speaker } = this.#columns;
    const { periods, speakers } = this.#question;
    const atoms: number[] = [];
    if (periods.length > 0) {
      const from = Math.min(...periods.map((period) => period.from));
      const to = Math.max(...periods.map((period) => period.to)) + TOLD_AFTER;
      for (let n = 1; n < end; n++)
        if ((saidAt[n] as number) >= from && (saidAt[n] as number) < to && reach.has(n)) atoms.push(n);
    } else {
      for (const bearer of speakers[0] ?? []) {
        for (let n = speaker.indexOf(bearer); n >= 0; n = speaker.indexOf(bearer, n + 1))
          if (reach.has(n)) atoms.push(n);
      }
    }
    return atoms;
  }

  /** 1 for the first speaker that the question names, who is most often its subject, and half for the others. */
  byNamedSpeaker(n: number): number {
    const { speakers } = this.#question;
    const speaker = this.#columns.speaker[n] as number;
    if (speakers.length === 0) return 0;
    if (speakers[0]?.includes(speaker)) return 1;
    return speakers.some((bearers) => bearers.includes(speaker)) ? 0.5 : 0;
  }

  /** 1 inside a period that the question names, and fading outside it. */
  inPeriod(n: number): number {
    if (this.#question.periods.length === 0) return 0;
    const at = this.#columns.saidAt[n] as number;
    let nearest = 0;
    for (const { from, to } of this.#question.periods) {
      const distance = 1 + Math.max(0, (from - at) / TOLD_BEFORE, (at - to) / TOLD_AFTER);
      nearest = Math.max(nearest, 1 / (distance * distance) || 0);
    }
    return nearest;
  }
}
