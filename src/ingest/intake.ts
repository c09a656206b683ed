import type { Domain } from '../contract/labels.ts';
import type { Core } from '../daemon/services.ts';
import type { QuotedFact } from '../lanes/prompts.ts';
import { DEPARTED, type NewAtom } from '../memory/atoms.ts';
import { Departures } from '../memory/departures.ts';
import { takeOver } from '../memory/imports.ts';
import { isSkipped } from '../memory/places.ts';
import { Reverts } from '../memory/reverts.ts';
import { type Run, Runs } from '../memory/runs.ts';
import type { Source } from '../memory/sources.ts';
import { digest } from '../text/statement.ts';
import { type Draft, indexedText, passageOf } from './drafts.ts';
import type { Labelling } from './labelling.ts';
import { followMove } from './moved-passages.ts';

export interface Kept {
  added: number[];
  known: number;
  forgotten: number;
}

export interface Provenance {
  source: Source;
  file?: number;
  /** For a document: its atoms with this statement that this reading has not given again. */
  unclaimed?(statement: string): number[];
  /** The person's word on these atoms' domain. */
  domain?: Domain;
  /** The person is saying this now, so it is kept even if they once erased it. */
  deliberate?: boolean;
}

/** Whom a distilled fact is attributed to. Its role is an assistant's, since a model wrote it. */
const DISTILLED = 'distilled';

/** The one way into memory and out of it again: an atom, its postings and its rule matches change together. */
export class Intake {
  readonly runs: Runs;
  readonly reverts: Reverts;
  readonly departures: Departures;
  readonly #core: Core;
  readonly #labelling: Labelling;

  constructor(core: Core, labelling: Labelling) {
    this.#core = core;
    this.#labelling = labelling;
    this.runs = new Runs(core.store, core.clock);
    this.reverts = new Reverts(core.store, core.memory.atoms, this.runs);
    this.departures = new Departures(core.store, core.memory.atoms);
  }

  keep(drafts: readonly Draft[], provenance: Provenance): Kept {
    const kept: Kept = { added: [], known: 0, forgotten: 0 };
    this.#core.store.write(() => {
      let messages = 0;
      for (const draft of drafts) {
        const known = kept.known;
        if (isSkipped(provenance.source, draft.place)) continue;
        this.#keepMessage(draft, provenance, kept);
        if (kept.known - known < draft.passages.length) messages++;
      }
      if (messages > 0) this.#enterInRun(provenance, messages, kept);
      this.#core.store.afterCommit(() => this.#labelling.wake());
    });
    return kept;
  }

  /** The reader has caught up with this source, so what it reads next is another run. */
  endPass(source: string): void {
    this.runs.endPass(source);
  }

  /** Takes out atoms that their document or page no longer holds. Call inside a transaction. */
  release(source: Source, atoms: readonly { n: number; statement: string }[]): void {
    if (source.kind === 'folder') this.departures.add(atoms);
    else this.erase(atoms.map(({ n }) => n));
  }

  /** Adds an atom like this one, with other words. Call inside a transaction. */
  reword(n: number, text: string, run: number | undefined = this.runs.of(n)): number {
    const { store, memory, index, gate } = this.#core;
    const { terms, ...passage } = passageOf(text, memory.atoms.read(n).title);
    const copy = memory.atoms.copy(n, { ...passage, length: terms.length });
    index.addTerms(copy, terms);
    gate.rules.meet(copy);
    if (run !== undefined) this.runs.take(run, copy);
    store.afterCommit(() => this.#labelling.wake());
    return copy;
  }

  /** Adds a model's fact with the place, date and labels of its evidence. Call inside a transaction. */
  derive(evidence: number, { fact, quote }: QuotedFact, run: Run): number {
    const { atoms, corrections, derivations } = this.#core.memory;
    const { place, saidAt, labels } = atoms.columns;
    const { id, source } = atoms.read(evidence);
    const n = this.restore(
      {
        ...{ kind: 'fact', role: 'assistant', speaker: DISTILLED, title: null, ref: null, part: 0, message: null },
        text: fact,
        conversation: atoms.conversation(source, null),
        origin: digest(id, fact),
        place: place[evidence] ?? 0,
        file: null,
        saidAt: saidAt[evidence] || null,
        inherited: (labels[evidence] ?? 0) | corrections.labelsFor(fact),
        domain: null,
      },
      run.n,
    );
    derivations.distil(n, evidence, quote);
    return n;
  }

  /** Adds an atom exactly as it is described, as by an export. Call inside a transaction. */
  restore(atom: Omit<NewAtom, 'length' | 'statement'>, run: number | undefined): number {
    const { store, memory, index, gate } = this.#core;
    const { terms, ...passage } = passageOf(atom.text, atom.title);
    const n = memory.atoms.add({ ...passage, ...atom, length: terms.length });
    index.addTerms(n, terms);
    gate.rules.meet(n);
    if (run !== undefined) this.runs.take(run, n);
    store.afterCommit(() => this.#labelling.wake());
    return n;
  }

  /**
   * Facts distilled from these atoms go with them, since they quote them. Notes derived from them are retired, since
   * nothing would be left to say who may hear them.
   */
  erase(chosen: readonly number[]): void {
    if (chosen.length === 0) return;
    const { store, memory, index } = this.#core;
    store.write(() => {
      const atoms = [...chosen];
      for (const n of [...memory.derivations.closure(chosen)].slice(chosen.length)) {
        if (memory.derivations.distilledFrom(n)) atoms.push(n);
        else memory.corrections.override(n, { retired: 1 });
      }
      const places = new Set<number>();
      for (const n of atoms) {
        const { title, text } = memory.atoms.read(n);
        places.add(memory.atoms.columns.place[n] ?? 0);
        index.remove(n, indexedText(title, text));
        memory.derivations.drop(n);
        memory.atoms.remove(n);
      }
      for (const place of places) memory.places.dropIfEmpty(place);
    });
  }

  /** What a reverted run had read goes back to that run, and counts as known. */
  #enterInRun({ source }: Provenance, messages: number, kept: Kept): void {
    const run =
      source.path === '' && !source.watched ? this.runs.begin('telling', source.id) : this.runs.reading(source);
    const [first] = kept.added;
    if (this.reverts.any) {
      const added = kept.added.filter((n) => !this.reverts.reclaim(n, source));
      for (const n of added) this.runs.take(run.n, n);
      kept.known += kept.added.length - added.length;
      kept.added = added;
    } else if (first) this.runs.take(run.n, first, kept.added.at(-1));
    this.runs.count(run, messages, kept.added.length);
  }

  #keepMessage(draft: Draft, { source, file, unclaimed, domain, deliberate }: Provenance, kept: Kept): void {
    const { memory, index, gate } = this.#core;
    const { role, speaker, title, ref } = draft;
    let message: number | null = null;
    let conversation: number | undefined;
    for (const [part, drafted] of draft.passages.entries()) {
      const known =
        source.kind === 'import'
          ? takeOver(this.#core, source, file ?? null, draft, drafted.origin)
          : this.#isKnown(source, drafted.origin);
      if (known) {
        kept.known++;
        continue;
      }
      const left = deliberate ? drafted.text : memory.forgotten.leftOf(draft.conversation, drafted.text, source.id);
      if (left === '') {
        kept.forgotten++;
        continue;
      }
      const { terms, ...passage } = left === drafted.text ? drafted : passageOf(left, title);
      if (unclaimed && file !== undefined) {
        const candidates = [...unclaimed(passage.statement), ...this.departures.saying(passage.statement)];
        const arrival = { source, file, draft, passage: { terms, ...passage }, origin: drafted.origin };
        if (candidates.length > 0 && followMove(this.#core, arrival, candidates)) {
          kept.known++;
          continue;
        }
      }
      conversation ??= memory.atoms.conversation(source.id, draft.conversation);
      const n = memory.atoms.add({
        ...passage,
        ...{ role, speaker, title, ref, part, message, conversation },
        origin: drafted.origin,
        place: memory.places.at(source, draft.place),
        file: file ?? null,
        saidAt: draft.at,
        length: terms.length,
        inherited: draft.inherited | memory.corrections.labelsFor(left),
        domain: domain ?? null,
      });
      index.addTerms(n, terms);
      gate.rules.meet(n);
      message ??= n;
      kept.added.push(n);
    }
  }

  /** One that has departed and is back has yet to be taken in again. */
  #isKnown(source: Source, origin: string): boolean {
    const held = this.#core.store.sql<number | null>(`SELECT a.file FROM passages t CROSS JOIN atoms a ON a.n = t.atom
      CROSS JOIN places p ON p.n = a.place WHERE t.origin = ? AND p.source = ?`);
    const files = held.pluck().all(origin, source.id);
    return files.length > 0 && !files.includes(DEPARTED);
  }
}
