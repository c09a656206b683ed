import { existsSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import type { Projects } from '../gate/projects.ts';
import { DEPARTED, type HeldAtom, REVERTED } from '../memory/atoms.ts';
import type { Follower } from '../memory/changes.ts';
import type { Arrival, Twin } from '../memory/departures.ts';
import type { Memory } from '../memory/memory.ts';
import type { Place, Tie } from '../memory/places.ts';
import { MINUTE } from '../platform/clock.ts';
import { isWithin } from '../platform/paths.ts';
import { repositoryOf } from '../platform/repository.ts';
import { lastingPartOf } from '../sources/listing.ts';
import type { Transaction } from '../store/store.ts';
import { CONFIDENTIAL } from '../text/labels/bits.ts';
import { tellingPartsOf } from '../text/marks.ts';
import { isLaterWording, type Likeness, likeness, type Profile, profileOf, sketchOf } from '../text/word-sequences.ts';
import { CopiedFolders } from './copied-folders.ts';

/** An earlier wording of a passage that has just been read. */
export interface Predecessor {
  n: number;
  likeness: Likeness;
  /** It lay in the same file. */
  isNear: boolean;
}

/** What a passage of a document owes to the atoms that had its words, or nearly those, before it. */
export interface Ancestry {
  /** The atom that it is, where that only has to move. */
  self?: Twin;
  /** The date of the same words, where only their wrapping or punctuation has changed. */
  saidAt?: number | null;
  /** The atoms that it was in another connected folder, which it has left. */
  left?: Twin[];
  predecessors: Predecessor[];
  ties: Tie[];
  contained: boolean;
}

type Document = Pick<Place, 'source' | 'path'>;

/** The other documents that a file's passages have come from, by their paths, while it is being read. */
interface Descent {
  last: Arrival;
  from: Map<string, { place: Place; passages: number }>;
}

/** How long words that left a document are remembered, in memory only, so that they are known again with changes. */
const RECENT_MS = 10 * MINUTE;
const MOST_RECENT = 20_000;

/**
 * Makes protection follow a passage when it is moved, copied or edited. A passage has no identity in its file, so it
 * is known by its words: the same ones anywhere, or similar ones that have just gone.
 */
export class Succession implements Follower {
  readonly copies: CopiedFolders;
  readonly #memory: Memory;
  readonly #projects: Projects;
  readonly #recent = new LRUCache<number, Profile>({ max: MOST_RECENT, ttl: RECENT_MS });
  readonly #profiles = new WeakMap<object, Profile | null>();
  readonly #descents = new Map<number, Descent>();
  /** The documents that have just gone, by the lasting part of their stamps. */
  readonly #gone = new LRUCache<string, Document>({ max: MOST_RECENT, ttl: RECENT_MS });
  #hasLoaded = false;
  #decided: { tx?: Transaction; sketches: Map<number, string[]> } = { sketches: new Map() };

  constructor(memory: Memory, projects: Projects) {
    this.copies = new CopiedFolders(memory, projects);
    this.#memory = memory;
    this.#projects = projects;
  }

  /** Retires atoms that their document no longer holds. */
  depart(tx: Transaction, atoms: readonly number[]): void {
    for (const n of atoms) {
      this.#memory.transitions.retire(tx, n, DEPARTED);
      this.#remember(tx, n);
    }
  }

  /** `unclaimed` are the atoms of the passage's own file that this reading has not come upon again. */
  ancestryOf(tx: Transaction, arrival: Arrival, unclaimed: readonly HeldAtom[]): Ancestry {
    const { places, departures } = this.#memory;
    const placeOf = (twin: Twin): Place | undefined => places.get(twin.place);
    const twins = arrival.source.kind === 'folder' ? departures.twinsOf(arrival) : [];
    const isFree = ({ n, retired, file, origin }: Twin): boolean =>
      (retired & DEPARTED) !== 0 ||
      (file === arrival.file && unclaimed.some((atom) => atom.n === n && atom.origin === origin));
    const own = twins.filter((twin) => placeOf(twin)?.source === arrival.source.id && isFree(twin));
    // Of several with the same words, the one that was read from this very passage goes first.
    own.sort((first, second) => Number(second.origin === arrival.origin) - Number(first.origin === arrival.origin));
    const self = own.find((twin) => departures.isEarlierSelf(twin, arrival));
    if (self && self.text !== '') return { self, predecessors: [], ...this.#descend(arrival, [self.place]) };

    const isTelling = twins.length > 0 && tellingPartsOf(arrival.text).length > 0;
    const moved = twins.filter(
      (twin) => twin !== self && !self && (own.includes(twin) || (isTelling && this.#hasLeft(twin, arrival))),
    );
    const copied = isTelling && !self ? twins.filter((twin) => this.#isGuarded(twin, arrival)) : [];
    const predecessors = [
      ...moved.map(({ n }): Predecessor => ({ n, likeness: 'same', isNear: true })),
      ...this.#similarTo(tx, arrival.text, unclaimed).filter(
        ({ n }) => n !== self?.n && !moved.some((twin) => twin.n === n),
      ),
    ];
    const earlier = [...(self ? [self] : []), ...copied].map(({ place }) => place);
    const { place } = this.#memory.atoms.columns;
    const ties = this.#descend(arrival, [...earlier, ...predecessors.map(({ n }) => place[n] ?? 0)]);
    return { self, left: moved.filter((twin) => !own.includes(twin)), saidAt: own[0]?.saidAt, predecessors, ...ties };
  }

  /** Gives a new atom what was decided about its predecessors. */
  inherit(tx: Transaction, n: number, predecessors: readonly Predecessor[]): void {
    const { atoms, transitions, corrections, reverts } = this.#memory;
    for (const { n: from, likeness, isNear } of predecessors) {
      // A passage that the person corrected, and has now rewritten in its file too, is no longer the one that was wrong.
      const outdated =
        likeness === 'same' ? [] : corrections.of(atoms.read(from)).filter(({ replacementId }) => replacementId);
      transitions.inherit(tx, from, n, {
        released: predecessors.length === 1 && (likeness === 'same' || (likeness === 'small' && isNear)),
        isReworded: likeness !== 'same',
        corrections: outdated.length === 0,
        sparedRules: outdated.flatMap(({ ruleId }) => ruleId ?? []),
      });
      if (atoms.isRetiredFor(from, REVERTED)) reverts.pass(tx, from, n);
      corrections.extend(tx, atoms.read(n));
    }
  }

  /** A correction goes along with its passage, and keeps the labels that its old folder gave it. */
  bringCorrections(tx: Transaction, left: readonly Twin[], arrival: Arrival, place: number): void {
    const { atoms, departures, transitions } = this.#memory;
    for (const twin of left)
      for (const n of departures.bringCorrections(tx, twin, arrival, place))
        transitions.relabel(tx, n, { enforced: atoms.columns.labels[n] ?? 0 });
  }

  noteGone(document: Document, stamp: string): void {
    this.#gone.set(lastingPartOf(stamp), document);
  }

  /** An erased passage has no atom by which to follow its file, so the file is known by its stamp instead. */
  passOver(arrival: Arrival): void {
    if (!this.#descents.has(arrival.file)) this.#descents.set(arrival.file, { last: arrival, from: new Map() });
  }

  /** Once a file is read whole, it takes over what is left of the documents that it has replaced or copied. */
  finish(tx: Transaction, file: number, stamp: string): void {
    const descent = this.#descents.get(file);
    this.#descents.delete(file);
    if (!descent) return;
    const { last, from } = descent;
    const all = this.#memory.atoms.inFile(file).length;
    const lasting = lastingPartOf(stamp);
    const earlier = from.size > 0 ? [] : [this.#gone.get(lasting) ?? this.#memory.files.stampedWith(lasting)].flat();
    for (const document of earlier) if (!existsSync(document.path)) this.#bringStrays(tx, document, last);
    for (const { place, passages } of from.values()) {
      if (passages * 2 > all) this.copies.recognise(tx, place, last.path ?? '');
      if (place.path === last.path || !existsSync(place.path)) this.#bringStrays(tx, place, last);
    }
  }

  /** A correction whose passage was rewritten or deleted has no twin to go along with, so it follows its file. */
  #bringStrays(tx: Transaction, from: Document, arrival: Arrival): void {
    const { atoms, departures, places, transitions } = this.#memory;
    for (const stray of departures.correctionsIn(from)) {
      const { ties, contained } = this.#tiesTo(arrival, [stray.place]);
      const place = places.at(tx, arrival.source, arrival.path, ties, contained);
      const enforced = atoms.columns.labels[stray.n] ?? 0;
      departures.bring(tx, stray.n, { ...arrival, origin: stray.origin, title: stray.title }, place);
      if (from.source !== arrival.source.id) transitions.relabel(tx, stray.n, { enforced });
    }
  }

  /** As `#tiesTo`, and counts the passage towards each other document that it comes from. */
  #descend(arrival: Arrival, earlier: readonly number[]): Pick<Ancestry, 'ties' | 'contained'> {
    const others = earlier
      .flatMap((n) => this.#memory.places.get(n) ?? [])
      .filter(({ source, path }) => path !== arrival.path || source !== arrival.source.id);
    for (const [path, place] of new Map(others.map((each) => [each.path, each]))) {
      const from: Descent['from'] = this.#descents.get(arrival.file)?.from ?? new Map();
      from.set(path, { place, passages: (from.get(path)?.passages ?? 0) + 1 });
      this.#descents.set(arrival.file, { last: arrival, from });
    }
    return this.#tiesTo(arrival, earlier);
  }

  moved(_tx: Transaction, n: number): void {
    this.#recent.delete(n);
  }

  added(_tx: Transaction, n: number): void {
    this.#recent.delete(n);
  }

  /** The person has erased this atom, so its words must not stay in memory either. */
  forget(n: number): void {
    this.#recent.delete(n);
  }

  #similarTo(tx: Transaction, text: string, unclaimed: readonly HeldAtom[]): Predecessor[] {
    const { atoms, departures } = this.#memory;
    if (!this.#hasLoaded) for (const n of departures.waiting(null)) this.#remember(tx, n);
    this.#hasLoaded = true;
    const decided = this.#decidedIn(tx);
    if (unclaimed.length + this.#recent.size + decided.size === 0) return [];
    const profile = profileOf(text);
    const found: Predecessor[] = [];
    for (const atom of unclaimed) {
      if (!this.#profiles.has(atom)) this.#profiles.set(atom, this.#profileIfProtected(tx, atom.n));
      const before = this.#profiles.get(atom);
      const like = before && likeness(before, profile);
      if (like) found.push({ n: atom.n, likeness: like, isNear: true });
    }
    for (const [n, before] of this.#recent.entries()) {
      const like = likeness(before, profile);
      if (like && like !== 'large') found.push({ n, likeness: like, isNear: false });
    }
    const sketch = new Set(decided.size > 0 ? sketchOf(profile) : []);
    for (const [n, before] of decided)
      if (isLaterWording(before, sketch) && !found.some((each) => each.n === n))
        found.push({ n, likeness: 'large', isNear: false });
    return found.filter(({ n }) => atoms.idOf(n) !== undefined);
  }

  /** What the person decided also holds for another branch's wording, and for a sync's conflicted copy. */
  #decidedIn(tx: Transaction): Map<number, string[]> {
    const { departures } = this.#memory;
    if (this.#decided.tx !== tx) {
      const { sketches } = this.#decided;
      this.#decided = {
        tx,
        sketches: new Map(departures.decided().map((n) => [n, sketches.get(n) ?? departures.sketchOf(n)])),
      };
    }
    return this.#decided.sketches;
  }

  #remember(tx: Transaction, n: number): void {
    const profile = this.#profileIfProtected(tx, n);
    if (profile) this.#recent.set(n, profile);
  }

  #profileIfProtected(tx: Transaction, n: number): Profile | null {
    const { atoms, places, transitions } = this.#memory;
    if (atoms.idOf(n) === undefined) return null;
    const place = places.get(atoms.columns.place[n] ?? 0);
    const isGuarded = place && (place.contained || place.ties.length > 0 || this.#projects.isSealed(place));
    return isGuarded || transitions.isProtected(tx, n) ? profileOf(atoms.read(n).text) : null;
  }

  /** Whether a twin in another connected folder has lost its file, which that folder's reader may not have seen yet. */
  #hasLeft({ place, retired }: Twin, { source }: Arrival): boolean {
    const { source: other = source.id, path = '' } = this.#memory.places.get(place) ?? {};
    return other !== source.id && this.#isDocument(other) && ((retired & DEPARTED) !== 0 || !existsSync(path));
  }

  #isDocument(source: string): boolean {
    return this.#memory.sources.get(source).kind === 'folder';
  }

  /** Whether a copy of this document's words must be kept as close as the document is. */
  #isGuarded(twin: Twin, { path }: Arrival): boolean {
    const { atoms, places } = this.#memory;
    const place = places.get(twin.place);
    if (!place || place.path === path) return false;
    const isSealed = [place, ...place.ties].some((location) => this.#projects.isSealed(location));
    const isConfidential = ((atoms.columns.labels[twin.n] ?? 0) & CONFIDENTIAL) !== 0;
    return (place.contained || isSealed || isConfidential) && this.#isDocument(place.source);
  }

  #tiesTo({ path, source }: Arrival, earlier: readonly number[]): Pick<Ancestry, 'ties' | 'contained'> {
    const { places, folders } = this.#memory;
    const ties: Tie[] = [];
    let contained = false;
    for (const place of [...new Set(earlier)].flatMap((n) => places.get(n) ?? [])) {
      const isSameFile = place.path === path;
      // A folder that the person has connected as open owes nothing to what it was called before.
      if (source.options?.opened && place.source !== source.id && folders.pathsOf(place).includes(path ?? '')) continue;
      ties.push(...place.ties);
      contained ||= place.contained && !(isSameFile && place.source !== source.id);
      const staysInProject =
        place.project !== null &&
        isWithin(path ?? '', place.project) &&
        repositoryOf(path ?? '') === (place.repository ? place.project : null);
      if (!isSameFile && (place.contained || !staysInProject || this.#projects.isSealed(place))) ties.push(place);
    }
    return { ties: ties.filter((tie) => tie.path !== '' && tie.path !== path), contained };
  }
}
