// Brings another machine's atoms into the store.

import { FORMS, type Form, KINDS, type Kind, REVIEWS, ROLES, type Role } from '../contract/labels.ts';
import { isConnectable, mirrorsDeletions } from '../contract/source-kinds.ts';
import { type CorrectingParts, followCorrection, spareEarlierVersions } from '../ingest/correcting.ts';
import { clean } from '../ingest/drafts.ts';
import type { Intake } from '../ingest/intake.ts';
import { UNLABELLED } from '../memory/atom-columns.ts';
import { EMPTIED, REVERTED, SEVERED } from '../memory/atoms.ts';
import type { StoredPlace } from '../memory/places.ts';
import type { Run } from '../memory/runs.ts';
import type { Source } from '../memory/sources.ts';
import { toVector } from '../memory/vector-rows.ts';
import { EMBEDDING_MODEL } from '../models/catalogue.ts';
import type { Transaction } from '../store/store.ts';
import { PERSONAL } from '../text/labels/bits.ts';
import { passageOf } from '../text/passages.ts';
import { SCRUBBER_VERSION } from '../text/secrets/scrub.ts';
import { type AtomNoticeParts, applyToAtom, tighten, tightenRewordings } from './atom-notices.ts';
import { idOfErasure } from './notice-book.ts';
import { PortablePaths } from './portable-paths.ts';
import type { AtomRecord, Setting, SourceRecord } from './records.ts';
import { type Entry, placeOfTwins } from './register.ts';

export interface ArrivalParts extends AtomNoticeParts, CorrectingParts {
  intake: Intake;
}

export interface Sender {
  /** Its id with its epoch. */
  id: string;
  name: string;
}

/** A record with what it refers to, and its words as they may be kept here. */
interface Arrival {
  record: AtomRecord;
  source: Source;
  /** The sender reads that source itself. */
  isSenders: boolean;
  place: StoredPlace;
  words: Pick<AtomRecord, 'text' | 'title'>;
  setting: Setting;
}

/** Takes in the atoms of one batch, in the sender's order. */
export class Arrivals {
  /** What some atoms wait for: the key of their evidence, or the id of a source that was erased here and may be resumed. */
  readonly lacks = new Set<string>();
  readonly #parts: ArrivalParts;
  readonly #sender: Sender;
  readonly #paths = new PortablePaths('received');
  readonly #sources = new Map<string, Source>();
  readonly #runs = new Map<number | null, Run>();
  /** By the sender's numbers. A place goes with its last atom, so these hold for one transaction. */
  #places = new Map<number, number>();
  readonly #messages = new Map<number, number>();
  #unjudged: [n: number, record: AtomRecord][] = [];

  constructor(parts: ArrivalParts, sender: Sender) {
    this.#parts = parts;
    this.#sender = sender;
  }

  /** The atoms that this adds are not said until the next call, so that the rules can first learn the aliases in them. */
  take(tx: Transaction, records: readonly [AtomRecord, Setting][]): void {
    const { transitions, atoms } = this.#parts.memory;
    for (const [n, { judged, labeller, kind, bearing }] of this.#unjudged.splice(0))
      if (atoms.columns.state[n] && labeller)
        transitions.relabel(tx, n, { judged, labeller, kind: KINDS[kind] as Kind, bearing });
    this.#places = new Map();
    this.#sources.clear();
    this.#runs.clear();
    for (const [record, setting] of records) this.#takeOne(tx, record, setting);
  }

  #takeOne(tx: Transaction, record: AtomRecord, setting: Setting): void {
    const { register, book, memory } = this.#parts;
    const twins = register.withKey(record.key);
    const twin = twins.find(({ atom }) => !memory.atoms.isRetiredFor(atom, EMPTIED)) ?? twins[0];
    const isHere = twin !== undefined && !this.#mayReturn(tx, twin);
    if (!isHere && book.has(idOfErasure({ type: 'erased', key: record.key }))) return;
    const lacking = record.evidence.filter(({ key }) => register.withKey(key).length === 0);
    for (const { key } of lacking) this.lacks.add(key);
    if (!isHere && lacking.length > 0) return;

    const arrival = this.#arrivalOf(record, setting);
    if (!isHere && this.#staysOut(arrival)) return;
    const n = isHere ? this.#meet(tx, twin, arrival) : this.#enter(tx, arrival, twin);
    for (const { key, relation, quote } of record.evidence) {
      const evidence = register.withKey(key)[0]?.atom;
      if (!evidence || evidence === n || memory.derivations.evidence.get(n)?.includes(evidence)) continue;
      if (quote === null || twin) memory.derivations.add(tx, n, evidence, relation);
      else memory.derivations.distil(tx, n, evidence, clean(quote));
    }
    register.noteOffer(tx, this.#sender.id, record.n, n);
  }

  /** An emptied document that the person had decided about is kept as it is, since its later wordings inherit from it. */
  #mayReturn(tx: Transaction, { atom, received }: Entry): boolean {
    const { atoms, transitions } = this.#parts.memory;
    return atoms.isRetiredFor(atom, EMPTIED) && (received === 1 || !transitions.isProtected(tx, atom));
  }

  #arrivalOf(record: AtomRecord, setting: Setting): Arrival {
    const { forgotten } = this.#parts.memory;
    const place = setting.places.find(({ n }) => n === record.place) as StoredPlace;
    const sent = setting.sources.find(({ id }) => id === place.source) as SourceRecord;
    const scrubbed = (text: string): string => (setting.scrubber === SCRUBBER_VERSION ? text : clean(text));
    const scope = { conversation: record.conversation, source: sent.id, origin: record.origin };
    const words = {
      text: forgotten.leftOf(scrubbed(record.text), scope),
      title: forgotten.leftOfName(record.title && scrubbed(record.title)),
    };
    return { record, source: this.#sourceFor(sent), isSenders: !sent.machine, place, words, setting };
  }

  /** A machine that has taken over this one's documents does not bring back those that were deleted here. */
  #staysOut({ record, source, isSenders, words }: Arrival): boolean {
    const { forgotten } = this.#parts.memory;
    const quotesErased = record.evidence.some(({ quote }) => quote !== null && forgotten.leftOf(quote) !== quote);
    const isErased = source.state === 'removed' && forgotten.isWholly({ source: source.id });
    if (isErased) this.lacks.add(source.id);
    const isReadHere =
      mirrorsDeletions(source.kind) && !source.options?.machine && !isSenders && record.corrects === null;
    return words.text === '' || quotesErased || isErased || isReadHere;
  }

  /** Another machine's source keeps its id. Its path names that machine, so that nothing takes it for a path here. */
  #sourceFor({ id, kind, path, domain, addedAt, machine }: SourceRecord): Source {
    const { sources } = this.#parts.memory;
    const source =
      this.#sources.get(id) ??
      sources.all().find((each) => each.id === id) ??
      sources.save({
        ...{ id, kind, domain, addedAt, contained: false, watched: false, state: 'active' },
        path: machine ? path : `${this.#sender.name}:${path}`,
        options: { machine: machine ?? this.#sender.name },
      });
    this.#sources.set(id, source);
    return source;
  }

  /** The place as it stands in this store, whose folders are added. */
  #translate(tx: Transaction, { place, setting }: Arrival): StoredPlace {
    const restore = (id: string | null): void => {
      const folder = setting.folders.find((each) => each.id === id);
      if (folder) restore(folder.parent);
      if (folder) this.#parts.memory.folders.restore(tx, this.#paths.ofFolder(folder));
    };
    for (const { folder } of [place, ...place.ties]) restore(folder);
    return this.#paths.ofPlace(place);
  }

  #placeFor(tx: Transaction, arrival: Arrival): number {
    const { place } = arrival.record;
    const n = this.#places.get(place) ?? this.#parts.memory.places.receive(tx, this.#translate(tx, arrival));
    this.#places.set(place, n);
    return n;
  }

  #runFor(tx: Transaction, { record, setting }: Arrival): Run | undefined {
    const sent = this.#runs.has(record.run) ? undefined : setting.runs.find(({ n }) => n === record.run);
    // A revert comes as a notice, which the person may have taken back here.
    if (sent) this.#runs.set(record.run, this.#parts.memory.runs.restore(tx, { ...sent, reverted: 0 }));
    return this.#runs.get(record.run);
  }

  /** A conversation that this machine has in part goes on where it is. */
  #conversationFor(tx: Transaction, { record, source }: Arrival, message: number | null): number {
    const ofMessage = tx.sql<number>('SELECT conversation FROM atoms WHERE n = ?').pluck().get(message);
    const begun = tx
      .sql<number>(`SELECT n FROM sources s CROSS JOIN conversations c ON c.source = s.id
        WHERE kind = ? AND name = ? ORDER BY n`)
      .pluck();
    return (
      ofMessage ??
      (isConnectable(source.kind) ? begun.get(source.kind, record.conversation) : undefined) ??
      this.#parts.memory.transitions.conversation(tx, source.id, record.conversation)
    );
  }

  /**
   * Adds an atom with what has been decided about it, in the place of its emptied self if that is here. A correction of
   * what this machine reads becomes its own, so that it stays at home when its source does.
   */
  #enter(tx: Transaction, arrival: Arrival, emptied: Entry | undefined): number {
    const { memory, register, book } = this.#parts;
    const { record, source, isSenders, words } = arrival;
    const received = isSenders || source.options?.machine !== undefined;
    const corrected = (record.corrects ? register.withKey(record.corrects) : []).map(({ atom }) =>
      memory.atoms.read(atom),
    );
    for (const atom of corrected) spareEarlierVersions(tx, this.#parts, atom, words.text);
    const n = this.#add(tx, arrival);
    if (emptied) {
      this.#supplant(tx, emptied.atom, n);
      register.setReceived(tx, n, received);
    } else register.enterArrival(tx, n, record.key, received);

    const [made] = (record.corrects ? book.about(record.corrects) : []).flatMap(({ notice }) =>
      notice.type === 'correction' && notice.correction.replacementId === record.id ? notice : [],
    );
    const labels = memory.atoms.refresh(tx, n);
    for (const atom of corrected) followCorrection(tx, this.#parts, atom, n, made?.seen);
    // What a correction inherits here is news to its author, unless they had released it.
    const released = record.labels | record.inherited | (record.domain === 'work' ? PERSONAL : 0);
    const told = labels | (corrected.length > 0 ? memory.atoms.refresh(tx, n) & released : 0);
    register.setTold(tx, n, { labels: told, review: record.review, kind: record.givenKind });
    const notices = book.about(record.key);
    for (const each of notices)
      if (each.notice.type === 'move') book.setPending(tx, each.id);
      else applyToAtom(tx, this.#parts, n, each);
    // A third machine's correction of it may have come first.
    for (const { notice } of emptied ? [] : notices) {
      const later = notice.type === 'correction' && memory.atoms.numberOf(notice.correction.replacementId ?? '');
      if (later) followCorrection(tx, this.#parts, memory.atoms.read(n), later, notice.seen);
    }
    return n;
  }

  #supplant(tx: Transaction, from: number, to: number): void {
    this.#parts.intake.succession.forget(from);
    this.#parts.memory.transitions.supplant(tx, from, to);
    this.#places.clear();
  }

  #add(tx: Transaction, arrival: Arrival): number {
    const { memory, register } = this.#parts;
    const { atoms, transitions, corrections } = memory;
    const { record, words } = arrival;
    const first = this.#messages.get(record.message) ?? register.offeredAs(this.#sender.id, record.message);
    const [message, run] = [(record.message !== record.n && first) || null, this.#runFor(tx, arrival)];
    const n = transitions.add(
      tx,
      {
        ...{ ...record, ...words, ...passageOf(words.text, words.title), message, file: null },
        id: atoms.hasId(record.id) ? undefined : record.id,
        uncut: words.text === record.text ? undefined : record.text,
        role: ROLES[record.role] as Role,
        form: FORMS[record.form] as Form,
        kind: record.givenKind ?? undefined,
        place: this.#placeFor(tx, arrival),
        conversation: this.#conversationFor(tx, arrival, message),
      },
      run?.n,
    );
    this.#messages.set(record.message, message ?? n);
    transitions.relabel(tx, n, {
      enforced: record.inForce | corrections.labelsFor(words.text) | corrections.labelsFor(words.title ?? ''),
    });
    if (record.review !== 0) transitions.relabel(tx, n, { review: REVIEWS[record.review] ?? 'dismissed' });
    if (record.severed) transitions.retire(tx, n, SEVERED);
    if (run?.reverted) transitions.retire(tx, n, REVERTED);
    this.#judgeLikeSender(tx, n, arrival);
    return n;
  }

  /** The sender's judgement stands in for this machine's only if it is of the same words, and by no weaker labeller. */
  #judgeLikeSender(tx: Transaction, n: number, { record, words, setting }: Arrival): void {
    const { memory, labelling } = this.#parts;
    if (words.text !== record.text) return;
    if (record.vector && setting.model === EMBEDDING_MODEL.version) {
      const vector = toVector(new Int8Array(Buffer.from(record.vector, 'base64')));
      memory.vectors.add(tx, n, vector, record.odds === null ? null : Buffer.from(record.odds, 'base64'));
    }
    if (!labelling.trusts(record.labeller)) return;
    memory.labelQueue.hold(tx, [n]);
    this.#unjudged.push([n, record]);
  }

  /** Brings up to date an atom that is here already, and gives its number. */
  #meet(tx: Transaction, twin: Entry, arrival: Arrival): number {
    const { memory, register } = this.#parts;
    const { record, source, isSenders } = arrival;
    const n = twin.atom;
    const held = memory.atoms.read(n);
    // A correction that was made here comes back with the labels of a machine on which its original was not released.
    const isEcho = record.corrects !== null && !twin.received;
    if (!isEcho && !register.isOffered(n, this.#sender.id)) {
      tightenRewordings(tx, memory, n, record.inForce & ~(memory.atoms.columns.labels[n] ?? 0));
      tighten(tx, this.#parts, n, { labels: record.inForce, review: record.review });
      // Whatever is stricter here is news to the sender.
      register.setTold(tx, n, { ...(register.entryOf(n) as Entry), labels: record.inForce });
      register.onChange(n);
    }
    if (twin.received && memory.atoms.columns.state[n] === UNLABELLED && !memory.labelQueue.has(n))
      memory.labelQueue.addAgain(tx, n);
    if (held.source !== source.id) this.#learnPlace(tx, n, arrival);
    if (held.source !== source.id || !isSenders || !(twin.received || source.options?.machine)) return n;
    if (!twin.received) register.setReceived(tx, n, true);
    return this.#follow(tx, n, arrival);
  }

  /** The machine that reads an atom's source may have moved it, cut it, or found that it draws on other projects. */
  #follow(tx: Transaction, n: number, arrival: Arrival): number {
    const { atoms, transitions } = this.#parts.memory;
    const { record, words } = arrival;
    const [held, { role, form, place }] = [atoms.read(n), atoms.columns];
    const here = [held.text, held.title, held.ref, role[n], form[n]];
    const isSame = [words.text, words.title, record.ref, record.role, record.form].every(
      (each, at) => each === here[at],
    );
    if (isSame || words.text === '') {
      const next = this.#placeFor(tx, arrival);
      if (next === place[n]) return n;
      transitions.tie(tx, n, next);
      this.#places.clear();
      return n;
    }
    const later = this.#add(tx, arrival);
    this.#supplant(tx, n, later);
    return later;
  }

  #learnPlace(tx: Transaction, n: number, arrival: Arrival): void {
    const { atoms, places, transitions } = this.#parts.memory;
    const [own] = places.stored(atoms.columns.place[n] ?? 0);
    const better = own && placeOfTwins(own, this.#paths.ofPlace(arrival.place));
    if (!better) return;
    this.#translate(tx, arrival);
    transitions.tie(tx, n, places.receive(tx, better));
    this.#places.clear();
  }
}
