import type { Reason, Sharing, Verdict } from '../contract/answers/fields.ts';
import { DOMAINS, type Domain, TOPICS, type Topic } from '../contract/labels.ts';
import { READY, UNLABELLED } from '../memory/atom-columns.ts';
import { AtomSet } from '../memory/atom-set.ts';
import type { Memory } from '../memory/memory.ts';
import type { Place } from '../memory/places.ts';
import { ALL_TOPICS, CONFIDENTIAL, CONTAINED, domainOf, hasLabel, PERSONAL, topicBits } from '../text/labels/bits.ts';
import type { Confidence } from './confidences.ts';
import type { Seclusion } from './projects.ts';
import type { Rule } from './rule-cover.ts';

/** All that decides what one audience hears, as it stands at one moment. */
export interface ReachTerms {
  sharing: Sharing[];
  rules: Rule[];
  seclusion: Seclusion;
  confidence: Confidence;
}

/** Judges atoms for one audience. Make a new one after any `await`: the terms may have narrowed meanwhile. */
export class Reach {
  readonly domains: Domain[];
  readonly topics: Topic[];
  readonly #memory: Memory;
  #derived: Set<number> | undefined;
  readonly #byLabels = new Map<number, Reason | null>();
  readonly #byPlace = new Map<Place, boolean>();

  constructor(
    memory: Memory,
    readonly terms: ReachTerms,
  ) {
    this.#memory = memory;
    this.domains = DOMAINS.filter((domain) => terms.sharing.every(({ sharing }) => sharing.includes(domain)));
    this.topics = TOPICS.filter((topic) => terms.sharing.every(({ topics }) => topics.includes(topic)));
  }

  /** Rules are asked about late, so that adding one seldom changes the reason given for a withheld atom. */
  reason(n: number): Reason | null {
    const own = this.#ownReason(n);
    return own ?? (this.#memory.derivations.evidence.has(n) && this.#withheldByEvidence().has(n) ? 'derived' : null);
  }

  #ownReason(n: number): Reason | null {
    const { atoms, places } = this.#memory;
    const state = atoms.columns.state[n];
    const labels = atoms.columns.labels[n] ?? CONTAINED;
    const place = this.#placeReason(places.get(atoms.columns.place[n] ?? 0));
    if (labels & CONTAINED) return 'contained';
    if (place && place !== 'sealed') return place;
    if (state === UNLABELLED) return 'unlabelled';
    if (state !== READY) return 'retired';
    const barred = place ?? this.labelReason(labels);
    if (barred) return barred;
    if (labels & CONFIDENTIAL && !this.#isConfided(atoms.columns.place[n] ?? 0)) return 'confidential';
    return this.terms.rules.some((rule) => rule.atoms.has(n)) ? 'never_say' : null;
  }

  #withheldByEvidence(): Set<number> {
    if (this.#derived) return this.#derived;
    const { derivations } = this.#memory;
    const unheard = (n: number): boolean => this.#ownReason(n) !== null;
    this.#derived = derivations.closure(
      [...derivations.evidence].flatMap(([n, evidence]) => (evidence.some(unheard) ? [n] : [])),
    );
    return this.#derived;
  }

  allows(n: number): boolean {
    return this.#memory.atoms.columns.state[n] === READY && this.reason(n) === null;
  }

  verdict(n: number): Verdict {
    const reason = this.reason(n);
    return { verdict: reason ? 'withheld' : 'allowed', reason };
  }

  labelReason(labels: number): Reason | null {
    if (!this.#byLabels.has(labels)) this.#byLabels.set(labels, this.#judgeLabels(labels));
    return this.#byLabels.get(labels) ?? null;
  }

  #judgeLabels(labels: number): Reason | null {
    if (labels & CONTAINED) return 'contained';
    if (!this.domains.includes(domainOf(labels))) return 'sharing';
    if (labels & ALL_TOPICS & ~topicBits(this.topics)) return 'sensitive';
    const ruled = ({ kind, value }: Rule): boolean => kind === 'domain' && hasLabel(labels, value as Domain | Topic);
    return this.terms.rules.some(ruled) ? 'never_say' : null;
  }

  /** Whether a name or a question passes the never-say rules. */
  allowsWords(text: string): boolean {
    const words = { text, speaker: null, title: null, ref: null, conversation: null, project: null };
    return !this.terms.rules.some((rule) => rule.covers(words));
  }

  /** Every atom that `allows` accepts, judged a place and a set of labels at a time. */
  atoms(): AtomSet {
    const { end, state, labels, place } = this.#memory.atoms.columns;
    const isOpen = (bits: number): boolean => this.labelReason(bits) === null;
    // Each topic is open or barred by itself, so an atom's labels come down to its domain and one mask.
    const openDomains = [isOpen(0), isOpen(PERSONAL)];
    const anyOpenDomain = openDomains[0] ? 0 : PERSONAL;
    const barredBits = ~(
      PERSONAL |
      CONFIDENTIAL |
      topicBits(TOPICS.filter((topic) => isOpen(anyOpenDomain | topicBits([topic]))))
    );
    const openPlaces: boolean[] = [];
    for (const each of this.#memory.places.all()) openPlaces[each.n] = this.#placeReason(each) === null;
    const barred = new Uint8Array(end);
    for (const rule of this.terms.rules) for (const n of rule.atoms) barred[n] = 1;
    for (const n of this.#withheldByEvidence()) barred[n] = 1;

    const reach = new AtomSet(end);
    for (let n = 1; n < end; n++) {
      const bits = labels[n] as number;
      const open = (bits & barredBits) === 0 && openDomains[bits & PERSONAL] && openPlaces[place[n] as number];
      if (!open || state[n] !== READY || barred[n]) continue;
      if (!(bits & CONFIDENTIAL) || this.#isConfided(place[n] as number)) reach.add(n);
    }
    return reach;
  }

  /** A confidence that belongs to no project is as private as a personal statement. */
  #isConfided(place: number): boolean {
    return this.terms.confidence.isShared(place) ?? this.labelReason(PERSONAL) === null;
  }

  #placeReason(place: Place | undefined): Reason | null {
    if (!place || place.contained) return 'contained';
    if (place.removed) return 'source_removed';
    if (!this.#byPlace.has(place)) this.#byPlace.set(place, this.terms.seclusion.keepsFrom(place));
    return this.#byPlace.get(place) ? 'sealed' : null;
  }
}
