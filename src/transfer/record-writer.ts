import type { Standing } from '../continuity/standing.ts';
import type { RunKind } from '../contract/answers/runs.ts';
import type { Kind } from '../contract/labels.ts';
import { mirrorsDeletions, traitsOf } from '../contract/source-kinds.ts';
import { clean } from '../ingest/drafts.ts';
import type { SourceParts } from '../ingest/source-changes.ts';
import { REVERTED, SEVERED } from '../memory/atoms.ts';
import type { Relation } from '../memory/derivations.ts';
import { MEND } from '../memory/mends.ts';
import type { Run } from '../memory/runs.ts';
import type { Source } from '../memory/sources.ts';
import type { Records } from '../sources/libraries/export-format.entry.ts';
import { WORKSPACE_AGENT } from '../sources/workspace.ts';
import type { Transaction } from '../store/store.ts';
import { bitsOf, CONTAINED } from '../text/labels/bits.ts';
import { passageOf } from '../text/passages.ts';
import { StoredScrubber } from '../text/secrets/stored.ts';
import { statementOf } from '../text/statement.ts';
import type { MoveName } from '../text/task-wording.ts';
import { packed } from './labels.ts';
import { mergeSource } from './merging.ts';

export interface WriterParts extends SourceParts {
  standing: Standing;
}

type Atom = Records['atom'];
type Edge = Atom['evidence'][number];

/** Version 1 does not say which kinds were given. Those of notes, distilled facts and a workspace's lists were. */
function givenKindOf({ kind, overrides, speaker, evidence, ref }: Atom, source: Source): Kind | undefined {
  if (overrides.kind !== undefined) return overrides.kind ?? undefined;
  const isListed = speaker === WORKSPACE_AGENT && /(?:^|\/)(?:lessons|state\/\w+)\.md$/i.test(ref ?? '');
  const isTold = traitsOf(source.kind).medium === 'told' || evidence.some(({ quote }) => quote !== null);
  return (isListed || isTold) && kind !== 'remark' ? kind : undefined;
}

/**
 * Writes an export's records into the store. What is here already is only ever
 * tightened, so doing it again finishes a restore that was cut short.
 */
export class RecordWriter {
  readonly added: number[] = [];
  known = 0;
  leftOut = 0;
  /** By the ids and numbers that they have in the file. */
  readonly sources = new Map<string, Source>();
  readonly places = new Map<number, { n: number; source: Source }>();
  readonly #runs = new Map<string, Run>();
  /** Atoms that were read here too, under another id. */
  readonly #twins = new Map<string, number>();
  readonly #parts: WriterParts;
  readonly #earlier: Source[];
  /** The notes whose evidence comes later in the file. They are severed until it has. */
  #waiting: { n: number; edge: Edge; severed: boolean }[] = [];
  readonly #scrubbers = new Map<string, StoredScrubber>();

  constructor(parts: WriterParts) {
    this.#parts = parts;
    this.#earlier = parts.memory.sources.all();
  }

  source(tx: Transaction, exported: Records['source']): void {
    this.sources.set(exported.id, mergeSource(tx, this.#parts, exported, this.#earlier));
  }

  run(tx: Transaction, { reverted, started_at, last_at, origin, ...run }: Records['run']): void {
    const restored = this.#parts.memory.runs.restore(tx, {
      ...{
        ...run,
        kind: run.kind as RunKind,
        origin: this.sources.get(origin)?.id ?? origin,
        reverted: Number(reverted),
      },
      ...{ startedAt: Date.parse(started_at), lastAt: Date.parse(last_at) },
    });
    this.#runs.set(run.id, restored);
  }

  place(tx: Transaction, { number, ...place }: Records['place']): void {
    const source = this.sources.get(place.source) as Source;
    const { places } = this.#parts.memory;
    const where = place.folder === undefined ? places.resolved(tx, source, place) : { folder: place.folder };
    const n = places.restore(tx, { ...place, ...where, source: source.id });
    this.places.set(number, { n, source });
  }

  atom(tx: Transaction, atom: Atom): void {
    const { memory } = this.#parts;
    const { n: place, source } = this.places.get(atom.place) as { n: number; source: Source };
    const twin = tx.sql<number>(
      `SELECT a.n FROM passages CROSS JOIN atoms a ON a.n = atom CROSS JOIN places p ON p.n = a.place
        WHERE origin = ? AND statement = ? AND text <> '' AND (source, path) = (SELECT source, path FROM places WHERE n = ?)`,
    );
    let n = memory.atoms.numberOf(atom.id);
    if (n === undefined && this.#earlier.some(({ id }) => id === source.id)) {
      n = twin.pluck().get(atom.origin, statementOf(atom.text), place);
      if (n !== undefined) this.#twins.set(atom.id, n);
    }
    if (n !== undefined) this.known++;
    // An atom that has left its document here stays out until its file returns.
    if (!memory.atoms.hasId(atom.id)) n ??= this.#add(tx, atom, place, source);
    if (n === undefined) this.leftOut++;
    else this.#tighten(tx, n, atom);
    if (n !== undefined) this.#settleWaiting(tx, atom.id, n);
  }

  correction(tx: Transaction, { atom, marks, labels, before, replacement, rule }: Records['correction']): void {
    const idHere = (id: string | null): string | null => {
      const twin = id === null ? undefined : this.#twins.get(id);
      return twin ? this.#parts.memory.atoms.read(twin).id : id;
    };
    this.#parts.memory.corrections.restore(tx, {
      atomId: idHere(atom) as string,
      marks,
      labels: bitsOf(labels),
      before: packed(before),
      replacementId: idHere(replacement),
      ruleId: rule,
    });
  }

  task_move(tx: Transaction, { terms, assistant, ...exported }: Records['task_move']): void {
    const { memory, standing } = this.#parts;
    const [move, atom, at] = [exported.move as MoveName, this.#numberOf(exported.atom), Date.parse(exported.at)];
    const task = exported.task === null ? null : this.#numberOf(exported.task);
    if (atom && task === undefined && this.added.includes(atom)) memory.transitions.retire(tx, atom, SEVERED);
    if (atom === undefined || task === undefined) return;
    if (standing.tasks.has({ atom, move, at })) return;
    // Version 1 left out an edge to a task that was corrected after its reason.
    if (task !== null && task > atom) memory.derivations.add(tx, atom, task, 'concerns');
    standing.tasks.record(tx, { move, atom, task, terms: terms.split(' '), assistant, at });
  }

  shown(tx: Transaction, { before, name, contained }: Records['shown']): void {
    this.#parts.memory.sightings.restore(tx, this.#numberOf(before) ?? 0, name, contained);
  }

  pin(tx: Transaction, { question, pinned_by: pinnedBy, pinned_at, ...pin }: Records['pin']): void {
    this.#parts.standing.pins.restore(tx, {
      ...pin,
      question: clean(question),
      pinnedBy,
      pinnedAt: Date.parse(pinned_at),
    });
  }

  reverted(tx: Transaction, { origin, run }: Records['reverted']): void {
    this.#parts.memory.reverts.restore(tx, origin, this.#runs.get(run)?.n);
  }

  forgotten(tx: Transaction, { digest }: Records['forgotten']): void {
    this.#parts.memory.forgotten.add(tx, digest);
  }

  #derive(tx: Transaction, n: number, evidence: number, { relation, quote }: Edge): void {
    const { derivations } = this.#parts.memory;
    if (quote === null) derivations.add(tx, n, evidence, relation as Relation);
    else derivations.distil(tx, n, evidence, quote);
  }

  #settleWaiting(tx: Transaction, id: string, evidence: number): void {
    const arrived = this.#waiting.filter(({ edge }) => edge.atom === id);
    if (arrived.length > 0) this.#waiting = this.#waiting.filter((each) => !arrived.includes(each));
    for (const { n, edge, severed } of arrived) {
      this.#derive(tx, n, evidence, edge);
      if (!severed && !this.#waiting.some((each) => each.n === n)) this.#parts.memory.transitions.reinstate(tx, n);
    }
  }

  #scrubberOf(conversation: string): StoredScrubber {
    const scrubber = this.#scrubbers.get(conversation) ?? new StoredScrubber();
    this.#scrubbers.set(conversation, scrubber);
    return scrubber;
  }

  #numberOf(id: string): number | undefined {
    return this.#twins.get(id) ?? this.#parts.memory.atoms.numberOf(id);
  }

  /** It is labelled again before it is said. What the person has erased here stays out, with all that rests on it. */
  #add(tx: Transaction, atom: Atom, place: number, source: Source): number | undefined {
    const { memory } = this.#parts;
    const [speaker = null, name = null, ref = null, heading = null] = [
      atom.speaker,
      atom.conversation,
      atom.ref,
      atom.title,
    ].map((field) => field && clean(field));
    const scope = { conversation: name, source: source.id, origin: atom.origin };
    const title = memory.forgotten.leftOfName(heading);
    const scrubber = this.#scrubberOf(`${source.id} ${name}`);
    const left = memory.forgotten.leftOf(atom.text.toWellFormed(), scope);
    const scrubbed = scrubber.next({ text: left, title, role: atom.role, message: atom.message ?? atom.id }).text;
    const text = memory.forgotten.leftOf(scrubbed, scope);
    const evidence = atom.evidence.map((edge) => ({ ...edge, n: this.#numberOf(edge.atom) ?? 0 }));
    if (text === '' || evidence.some(({ n, later }) => n === 0 && !later)) return undefined;

    const message = (atom.message && this.#numberOf(atom.message)) || null;
    const beside = tx.sql<number>('SELECT conversation FROM atoms WHERE n = ?').pluck();
    const overrides = packed(atom.overrides);
    const n = memory.transitions.add(
      tx,
      {
        ...passageOf(text, title),
        uncut: text === atom.text ? undefined : atom.text,
        ...{
          id: atom.id,
          lineage: atom.lineage,
          speaker,
          title,
          ref,
          place,
          message,
          role: atom.role,
          form: atom.form ?? (mirrorsDeletions(source.kind) ? 'document' : 'words'),
          kind: givenKindOf(atom, source),
          part: atom.part,
        },
        conversation: beside.get(message) ?? memory.transitions.conversation(tx, source.id, name),
        file: atom.file === null ? null : this.#fileOf(source, atom.file),
        saidAt: atom.said_at === null ? null : Date.parse(atom.said_at),
        inherited: bitsOf(atom.inherited) | memory.corrections.labelsFor(text),
        labels: bitsOf(atom.found),
        domain: atom.overrides.domain,
        topics: overrides.topics,
        confidential: overrides.confidential,
        origin: atom.origin,
      },
      this.#runs.get(atom.run ?? '')?.n,
    );
    if (atom.review !== 'open') memory.transitions.relabel(tx, n, { review: atom.review });
    // The other store's reader may have been an earlier one.
    if (atom.file !== null && !mirrorsDeletions(source.kind))
      memory.mends.set(tx, [n], !atom.form && atom.role === 'person' ? MEND.judge : MEND.compare);

    for (const { quote, ...rest } of evidence) {
      const edge = { ...rest, quote: quote && scrubber.quoted(quote.toWellFormed()) };
      if (edge.n !== 0) this.#derive(tx, n, edge.n, edge);
      else this.#waiting.push({ n, edge, severed: atom.overrides.retired });
    }
    if (evidence.some((edge) => edge.n === 0)) memory.transitions.retire(tx, n, SEVERED);
    for (const run of atom.distilled_in)
      memory.derivations.markDistilled(tx, n, this.#runs.get(run)?.n as number, true);
    this.added.push(n);
    return n;
  }

  /** Its stamp matches no file's, so the next scan reads it again and replaces what was edited since the export. */
  #fileOf({ id, kind }: Source, path: string): number {
    const { files } = this.#parts.memory;
    const known = mirrorsDeletions(kind) ? undefined : files.find(id, path);
    return known?.n ?? files.save(id, { path, stamp: 'restored', bookmark: null, problems: [] });
  }

  /** Whatever this store makes of the atom, it has at least the labels that were in force where it came from. */
  #tighten(tx: Transaction, n: number, atom: Atom): void {
    const { transitions } = this.#parts.memory;
    transitions.relabel(tx, n, { enforced: bitsOf(atom) | (atom.contained ? CONTAINED : 0) });
    if (atom.review === 'dismissed') transitions.relabel(tx, n, { review: atom.review });
    if (atom.overrides.retired) transitions.retire(tx, n, SEVERED);
    if (this.#runs.get(atom.run ?? '')?.reverted) transitions.retire(tx, n, REVERTED);
  }
}
