import type { Domain } from '../contract/labels.ts';
import { traitsOf } from '../contract/source-kinds.ts';
import type { Projects } from '../gate/projects.ts';
import type { HeldAtom } from '../memory/atoms.ts';
import type { Memory } from '../memory/memory.ts';
import type { Tie } from '../memory/places.ts';
import type { Source } from '../memory/sources.ts';
import type { Transaction } from '../store/store.ts';
import { type Draft, type DraftPassage, voiced } from './drafts.ts';
import { Succession } from './succession.ts';

export interface Kept {
  added: number[];
  known: number;
  forgotten: number;
}

export interface Provenance {
  source: Source;
  file?: number;
  /** The atoms of this file that the passages may be later wordings of, since this reading has not given them again. */
  unclaimed?(): readonly HeldAtom[];
  /** The other projects that the words draw on. */
  ties?: readonly Tie[];
  /** What a conversation's assistant was shown. It protects all in the message that the person did not type. */
  shown?: { ties: readonly Tie[]; labels: number };
  /** The person's word on these atoms' domain. */
  domain?: Domain;
  /** The person is saying this now, so it is kept even if they once erased it. */
  deliberate?: boolean;
}

/** Decides which passages of a message become atoms: those that memory does not hold yet, and the person has not erased. */
export class Intake {
  readonly succession: Succession;
  readonly #memory: Memory;

  constructor(memory: Memory, projects: Projects) {
    this.succession = new Succession(memory, projects);
    this.#memory = memory;
  }

  keep(tx: Transaction, drafts: readonly Draft[], provenance: Provenance): Kept {
    const kept: Kept = { added: [], known: 0, forgotten: 0 };
    let [messages, isNews] = [0, false];
    for (const draft of drafts) {
      const [known, continues] = [kept.known, Boolean(draft.whole?.message)];
      if (this.#memory.boundaries.isSkipped(provenance.source, draft.place)) continue;
      const before = kept.added.length;
      this.#keepMessage(tx, draft, provenance, kept);
      if (draft.whole) this.#holdUntilWhole(tx, draft.whole, kept.added.slice(before), provenance.file ?? 0);
      if (kept.known - known === draft.passages.length) continue;
      isNews = true;
      if (!continues) messages++;
    }
    if (isNews) this.#enterInRun(tx, provenance.source, messages, kept);
    return kept;
  }

  /** Takes out atoms that their document or page no longer holds. */
  release(tx: Transaction, source: Source, atoms: readonly HeldAtom[]): void {
    const numbers = atoms.map(({ n }) => n);
    if (source.kind === 'folder') this.succession.depart(tx, numbers);
    else this.#memory.transitions.erase(tx, numbers);
  }

  /** A passage's labels depend on the next ones of its message. */
  #holdUntilWhole(tx: Transaction, whole: NonNullable<Draft['whole']>, added: readonly number[], file: number): void {
    const { labelQueue } = this.#memory;
    if (--whole.piecesLeft > 0) labelQueue.hold(tx, added);
    else if (whole.message !== null) labelQueue.release(tx, file);
  }

  /** What a reverted run had read goes back to that run, and counts as known. */
  #enterInRun(tx: Transaction, source: Source, messages: number, kept: Kept): void {
    const { runs, reverts } = this.#memory;
    const run =
      traitsOf(source.kind).medium === 'told' ? runs.begin(tx, 'telling', source.id) : runs.reading(tx, source);
    const [first] = kept.added;
    if (reverts.any) {
      const added = kept.added.filter((n) => !reverts.reclaim(tx, n, source));
      for (const n of added) runs.take(tx, run.n, n);
      kept.known += kept.added.length - added.length;
      kept.added = added;
    } else if (first) runs.take(tx, run.n, first, kept.added.at(-1));
    runs.count(tx, run, messages, kept.added.length);
  }

  /** A document may be read again with the same words and another author, as once it has been committed. */
  #credit(tx: Transaction, source: Source, { origin, role }: DraftPassage): void {
    for (const n of this.#memory.atoms.withOtherRole(source.id, origin, role))
      this.#memory.transitions.recast(tx, n, { role });
  }

  #keepMessage(tx: Transaction, draft: Draft, provenance: Provenance, kept: Kept): void {
    const { atoms, transitions, places, imports, departures, forgotten, corrections, labelQueue } = this.#memory;
    const { source, file = null, unclaimed, ties = [], shown, domain = null, deliberate } = provenance;
    const { ref, place: path } = draft;
    const around = draft.inherited | (draft.title ? corrections.labelsFor(draft.title) : 0);
    const title = forgotten.leftOfName(draft.title);
    const whole = draft.whole ?? { message: null, part: -1 };
    let conversation: number | undefined;
    for (const drafted of draft.passages) {
      whole.part++;
      const { origin, role } = drafted;
      const seen = role === 'person' ? undefined : shown;
      const inherited = around | (seen?.labels ?? 0);
      const known =
        source.kind === 'import'
          ? imports.takeOver(tx, source, { file, origin, role, inherited, path })
          : atoms.isKnown(source.id, origin);
      if (known) {
        if (source.kind === 'folder') this.#credit(tx, source, drafted);
        kept.known++;
        continue;
      }
      const scope = { conversation: draft.conversation, source: source.id, origin };
      const left = deliberate ? drafted.text : forgotten.leftOf(drafted.text, scope);
      if (left !== drafted.text) forgotten.recognise(tx, drafted.text);
      const where = { title, ref, source, file: file ?? 0, inherited, path, conversation: draft.conversation };
      if (left === '') {
        if (source.kind === 'folder') this.succession.passOver({ ...drafted, ...where });
        kept.forgotten++;
        continue;
      }
      const isWhole = left === drafted.text && title === draft.title;
      const passage = { ...(isWhole ? drafted : voiced(left, title, drafted)), kind: drafted.kind, title, ref, origin };
      const arrival = { ...passage, ...where };
      const ancestry = unclaimed && this.succession.ancestryOf(tx, arrival, unclaimed());
      const awaited = departures.claim(tx, origin);
      const allTies = [...ties, ...(seen?.ties ?? []), ...(ancestry?.ties ?? []), ...(awaited?.ties ?? [])];
      const place = places.at(tx, source, path, allTies, ancestry?.contained || awaited?.contained);
      let n = ancestry?.self?.n;
      if (ancestry?.self) {
        departures.follow(tx, ancestry.self, arrival, place);
        this.#credit(tx, source, drafted);
        kept.known++;
      } else {
        conversation ??= transitions.conversation(tx, source.id, draft.conversation);
        const begun = draft.whole?.message === null && labelQueue.heldIn(file ?? 0, conversation);
        if (begun) Object.assign(whole, { message: begun.message, part: begun.part + 1 });
        n = transitions.add(tx, {
          ...{ ...passage, part: whole.part, message: whole.message, conversation, file, domain, place },
          saidAt: ancestry?.saidAt ?? draft.at,
          inherited: inherited | corrections.labelsFor(drafted.text),
          uncut: isWhole ? undefined : `${draft.title ?? ''}\n${drafted.text}`,
        });
        whole.message ??= n;
        kept.added.push(n);
      }
      if (n && ancestry) this.succession.inherit(tx, n, ancestry.predecessors);
      if (ancestry?.left) this.succession.bringCorrections(tx, ancestry.left, arrival, place);
      if (n && awaited) transitions.relabel(tx, n, { enforced: awaited.labels });
    }
  }
}
