import { basename, dirname } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { ReachSummary, Sharing } from '../contract/answers/fields.ts';
import { DOMAINS, TOPICS } from '../contract/labels.ts';
import { plainJson } from '../contract/plain-text.ts';
import { ABSENT } from '../memory/atom-columns.ts';
import { AtomSet } from '../memory/atom-set.ts';
import type { Memory } from '../memory/memory.ts';
import type { Source } from '../memory/sources.ts';
import type { Clock } from '../platform/clock.ts';
import type { Store } from '../store/store.ts';
import { namesATopic } from '../text/labels/titles.ts';
import type { Audience } from './audience.ts';
import { confidenceOf, confidentialPlaces, NO_CONFIDENCE } from './confidences.ts';
import { Handles } from './handles.ts';
import { Ledger } from './ledger.ts';
import { NO_SECLUSION, type Project, Projects } from './projects.ts';
import { Reach } from './reach.ts';
import { heldSince } from './restore-hold.ts';
import { Rules } from './rules.ts';
import { Permissions } from './sharing.ts';

const MOST_CACHED_REACHES = 16;

/** The SAY gate: what each audience may hear, and the record of what it did. */
export class Gate {
  readonly permissions: Permissions;
  readonly rules: Rules;
  readonly projects: Projects;
  readonly ledger: Ledger;
  readonly handles: Handles;
  readonly #cached = new LRUCache<string, AtomSet>({ max: MOST_CACHED_REACHES });
  #cachedAt = '';
  #confidentialPlaces: number[] = [];

  constructor(
    readonly store: Store,
    readonly memory: Memory,
    ledgerHead: string,
    clock: Clock,
  ) {
    this.permissions = new Permissions(store);
    this.rules = new Rules(store, memory, clock);
    this.projects = new Projects(store, memory);
    this.ledger = new Ledger(store, ledgerHead, clock);
    this.handles = new Handles(store);
  }

  /** A restored backup waits for the person's approval, and nothing is said meanwhile. */
  get isHeld(): boolean {
    return heldSince(this.store) !== undefined;
  }

  /** The sharing of every assistant that Dory knows, or that has asked under a name of its own. */
  assistants(): Sharing[] {
    const known = this.permissions.all();
    const others = [...this.ledger.askers().keys()].filter(
      (name) => !known.some(({ assistant }) => assistant === name),
    );
    return [...known, ...others.sort().map((name) => this.permissions.of(name))];
  }

  /** For the person, this is the reach of the caller through which they ask. */
  reach(audience: Audience): Reach {
    return new Reach(this.memory, {
      sharing: audience.names.map((name) =>
        this.isHeld ? { assistant: name, sharing: [], topics: [] } : this.permissions.of(name),
      ),
      rules: this.rules.all().filter(({ assistant }) => assistant === null || audience.names.includes(assistant)),
      seclusion: this.projects.seclusionOf(audience),
      confidence: confidenceOf(this.memory, audience),
    });
  }

  /** The test for single atoms, as things stand now. */
  hears(audience: Audience): (n: number) => boolean {
    if (audience.hearsAll) return (n) => (this.memory.atoms.columns.state[n] ?? ABSENT) !== ABSENT;
    const reach = this.reach(audience);
    return (n) => reach.allows(n);
  }

  /** The atoms that the audience may hear. It is the same object for as long as nothing changes. */
  atomsFor(audience: Audience): AtomSet {
    const { atoms, places } = this.memory;
    if (audience.hearsAll) {
      const all = new AtomSet(atoms.columns.end);
      for (let n = 1; n < atoms.columns.end; n++) if (atoms.columns.state[n] !== ABSENT) all.add(n);
      return all;
    }
    const versions = `${atoms.columns.version} ${places.version}`;
    if (versions !== this.#cachedAt) {
      this.#cached.clear();
      this.#confidentialPlaces = confidentialPlaces(this.memory);
    }
    this.#cachedAt = versions;

    const reach = this.reach(audience);
    const { rules, seclusion, confidence } = reach.terms;
    const terms = JSON.stringify([
      reach.domains,
      reach.topics,
      rules.map(({ id, atoms }) => [id, atoms.size]),
      seclusion.key,
      this.#confidentialPlaces.filter((place) => confidence.isShared(place)),
    ]);
    const set = this.#cached.get(terms) ?? reach.atoms();
    this.#cached.set(terms, set);
    return set;
  }

  /** Whether any caller may see a path: it is not inside something contained, and gives away no rule's name or topic. */
  mayName(path: string): boolean {
    if (this.isHeld) return false;
    if (this.memory.boundaries.isContainedPath(dirname(path)) || namesATopic(basename(path))) return false;
    return new Reach(this.memory, {
      sharing: [],
      rules: this.rules.all(),
      seclusion: NO_SECLUSION,
      confidence: NO_CONFIDENCE,
    }).allowsWords(path);
  }

  /** By id, name or folder, as the audience gave it. */
  findProject(audience: Audience, given: string): Project {
    return this.projects.find(given, audience.path || null);
  }

  /** For an intent's summary, which any caller can list: it names the folder only if no one is kept from that name. */
  describeProject(project: Project): string {
    const open = !project.contained && this.mayName(project.root);
    return open ? `the project in ${plainJson(project.root)}` : `project ${project.id}`;
  }

  /** The same for a source. */
  describeSource({ id, kind, path }: Source): string {
    return path !== '' && this.mayName(path) ? `source ${id} (${plainJson(path)})` : `source ${id} (${kind})`;
  }

  summary(audience: Audience): ReachSummary {
    const { name: assistant, hearsAll: revealed } = audience;
    const { domains, topics } = revealed ? { domains: [...DOMAINS], topics: [...TOPICS] } : this.reach(audience);
    return { assistant, sharing: domains, topics, revealed };
  }
}
