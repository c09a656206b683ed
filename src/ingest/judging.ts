import { FORMS, type Form, ROLES, type Role } from '../contract/labels.ts';
import { confidentialDocuments } from '../gate/confidences.ts';
import { ABSENT, UNLABELLED } from '../memory/atom-columns.ts';
import type { DueAtom } from '../memory/label-queue.ts';
import type { Memory } from '../memory/memory.ts';
import type { VectorIndex } from '../memory/vector-index.ts';
import { dot } from '../memory/vector-rows.ts';
import type { Embedding } from '../models/embedder.ts';
import type { Transaction } from '../store/store.ts';
import { actIn } from '../text/actions.ts';
import { type Finding, findingOf } from '../text/kinds/bearing.ts';
import { kindOddsOf } from '../text/kinds/by-words.ts';
import { kindOddsIn } from '../text/kinds/odds.ts';
import { type Assessment, assess, THRESHOLDS, type Thresholds } from '../text/labels/assessment.ts';
import { ALL_TOPICS, CONFIDENTIAL, CONTAINED } from '../text/labels/bits.ts';
import { isConfidentialTitle, oddsByWords, secondedByWords } from '../text/labels/by-words.ts';
import { inherited, type Neighbour } from '../text/labels/context.ts';
import { oddsIn } from '../text/labels/odds.ts';

const ASSISTANT = ROLES.indexOf('assistant');
const ACTION = FORMS.indexOf('action');
/** How far back a disclosure is remembered, in passages that are not the assistant's. */
const MOST_REMEMBERED = 100;
const DOCUMENT = FORMS.indexOf('document');
/** How far a closing word of secrecy reaches back in its message, in passages. */
const LOOKAHEAD = 8;

/** The later passages of an atom's message on which its labels depend. */
export function passagesAfter({ atoms }: Memory, n: number): number[] {
  const { next, message, state } = atoms.columns;
  const after: number[] = [];
  for (let m = next[n] ?? 0; message[m] === message[n] && after.length < LOOKAHEAD; m = next[m] ?? 0)
    if (state[m] !== ABSENT) after.push(m);
  return after;
}

/** Gives atoms their labels and kinds, in order. Make one for each round, since it keeps what it has read of their conversations. */
export class Judge {
  /** What the model has made of the round's atoms. */
  readonly fresh = new Map<number, Embedding>();
  readonly #memory: Memory;
  readonly #vectors: VectorIndex;
  readonly #floor: keyof typeof THRESHOLDS;
  readonly #limits: Thresholds;
  readonly #assessed = new Map<number, Assessment | undefined>();
  readonly #given = new Map<number, number>();
  /** The results of the open transaction, which the columns do not show yet. */
  #judged = new Map<number, number>();

  constructor(memory: Memory, vectors: VectorIndex, floor: keyof typeof THRESHOLDS) {
    this.#memory = memory;
    this.#vectors = vectors;
    this.#floor = floor;
    this.#limits = THRESHOLDS[floor];
  }

  judge(tx: Transaction, atoms: readonly DueAtom[], labeller: string): void {
    const { state, role, form, message } = this.#memory.atoms.columns;
    this.#judged = new Map();
    const confidential = new Set(confidentialDocuments(this.#memory).map(({ path }) => path));
    for (const { n, text, title } of atoms) {
      const own = state[n] === ABSENT ? undefined : this.#assessmentOf(n, text);
      if (!own) continue;
      const fresh = this.fresh.get(n);
      if (fresh) this.#vectors.add(tx, n, fresh.vector, fresh.odds);
      const talk = this.#talkBefore(n);
      // A title may sum up any part of its conversation.
      const isTitle = form[n] === ACTION && actIn(text)?.act === 'title';
      const summed = isTitle ? this.#talkBefore(n, true).reduce((bits, m) => bits | this.#labelsOf(m), 0) : 0;
      const context = {
        role: ROLES[role[n] ?? 0] as Role,
        message: message[n] ?? 0,
        before: talk.flatMap((m) => this.#neighbour(m, n) ?? []),
        after: passagesAfter(this.#memory, n).flatMap((m) => this.#assessmentOf(m) ?? []),
        isDocument: form[n] === DOCUMENT,
        opens: this.#opens(n),
      };
      const followsALook =
        role[n] === ASSISTANT &&
        confidential.size > 0 &&
        this.#memory.sightings.documentsBefore(n).some((path) => confidential.has(path));
      const confided = followsALook || isConfidentialTitle(title ?? '') ? CONFIDENTIAL : 0;
      const judged = summed | confided | own.labels | inherited(own, context, this.#limits);
      this.#judged.set(n, this.#memory.transitions.relabel(tx, n, { judged, labeller, ...this.#findingOf(n, text) }));
    }
  }

  #findingOf(n: number, text: string): Finding {
    const { atoms, places } = this.#memory;
    const { role, form, place } = atoms.columns;
    const voice = { role: ROLES[role[n] ?? 0] as Role, form: FORMS[form[n] ?? 0] as Form };
    return findingOf({ ...voice, text, isTold: places.mediumOf(place[n] ?? 0) === 'told' }, () => {
      const bytes = this.#oddsOf(n);
      return kindOddsOf(text, bytes ? kindOddsIn(bytes) : undefined);
    });
  }

  /** False without the model, and null for an atom that it has yet to read. */
  #oddsOf(n: number): Uint8Array | null | false {
    return this.#floor === 'classifier' && (this.fresh.get(n)?.odds ?? this.#vectors.oddsOf(n));
  }

  #opens(n: number): boolean {
    const { role, form, previous, message } = this.#memory.atoms.columns;
    if (form[n] === ACTION) return false;
    let m = n;
    while (m !== 0 && (message[m] === message[n] || form[m] === ACTION)) m = previous[m] ?? 0;
    return role[m] !== ASSISTANT;
  }

  #labelsOf(n: number): number {
    return (this.#judged.get(n) ?? this.#memory.atoms.columns.labels[n] ?? 0) & ~CONTAINED;
  }

  #vectorOf(n: number): Float32Array | null {
    return this.fresh.get(n)?.vector ?? this.#vectors.vectorOf(n);
  }

  /** Undefined for an atom that the model has yet to read. */
  #assessmentOf(n: number, text?: string): Assessment | undefined {
    if (this.#assessed.get(n)) return this.#assessed.get(n);
    const { atoms, places } = this.#memory;
    const { role, form, place } = atoms.columns;
    const bytes = this.#oddsOf(n);
    if (bytes === null) return undefined;
    const inRepository = places.get(place[n] ?? 0)?.repository ?? false;
    const voice = role[n] !== ASSISTANT ? 'spoken' : form[n] === ACTION ? 'action' : 'reply';
    const words = (): string => text ?? atoms.read(n).text;
    const found = bytes ? oddsIn(bytes) : oddsByWords(words());
    const odds = bytes && voice === 'spoken' ? secondedByWords(found, words()) : found;
    const assessment = assess(odds, this.#limits, { voice, inRepository });
    this.#assessed.set(n, assessment);
    return assessment;
  }

  #neighbour(m: number, n: number): Neighbour | undefined {
    const { atoms } = this.#memory;
    const { state, role, message } = atoms.columns;
    if (state[m] === ABSENT || (state[m] === UNLABELLED && !this.#judged.has(m))) return undefined;
    const labels = this.#labelsOf(m);
    const neighbour = { role: ROLES[role[m] ?? 0] as Role, message: message[m] ?? 0, labels };
    if (labels === 0) return neighbour;
    // Labels that the person or a title gave are beyond doubt, and so are an earlier model's until this one has looked.
    const own = this.#assessmentOf(m);
    if (!this.#given.has(m)) this.#given.set(m, atoms.givenLabels(m) & (ALL_TOPICS | CONFIDENTIAL));
    const sure = own ? own.sure | (this.#given.get(m) as number) : labels;
    const [vector, other] = sure === 0 ? [] : [this.#vectorOf(n), this.#vectorOf(m)];
    const odds = own?.odds ?? oddsIn(new Uint8Array());
    return {
      ...neighbour,
      own: { odds, labels: own?.labels ?? 0, sure },
      likeness: vector && other ? dot(vector, other) : 0,
    };
  }

  /**
   * The prompts before an atom and the earlier passages of its own message, nearest first. With `all`, the replies too,
   * however far back. An action takes labels from the talk around it and gives none.
   */
  #talkBefore(n: number, all = false): number[] {
    const { atoms, mends } = this.#memory;
    const { role, form, previous, saidAt, message } = atoms.columns;
    const timeOf = (m: number): number => saidAt[m] as number;
    const isAssistants = role[n] === ASSISTANT;
    // What an earlier reader left out is stored after all that the reader kept, whenever it was said.
    const mayBeLate = isAssistants && timeOf(n) < (mends.upgrade?.at ?? 0);
    const counts = (m: number): boolean =>
      all || ((role[m] !== ASSISTANT || message[m] === message[n]) && !(isAssistants && timeOf(m) > timeOf(n)));
    const talk: number[] = [];
    for (let m = previous[n] ?? 0; m !== 0 && (all || mayBeLate || talk.length < MOST_REMEMBERED); m = previous[m] ?? 0)
      if (form[m] !== ACTION && counts(m)) talk.push(m);
    if (mayBeLate) talk.sort((first, second) => timeOf(second) - timeOf(first) || 0);
    return all ? talk : talk.slice(0, MOST_REMEMBERED);
  }
}
