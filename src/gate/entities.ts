import { createHmac } from 'node:crypto';
import type { EntityName, EntityRow } from '../contract/answers/entities.ts';
import { DoryError } from '../contract/errors.ts';
import { KINDS, ROLES } from '../contract/labels.ts';
import type { Answer } from '../contract/verb-table.ts';
import type { AtomSet } from '../memory/atom-set.ts';
import { type Edge, type Entity, Graph, type Spelling } from '../memory/graph.ts';
import type { RecallIndex } from '../recall/recall-index.ts';
import { spell } from '../store/ids.ts';
import { nameMatcher } from '../text/name-matching.ts';
import { toolsIn } from '../text/tools.ts';
import type { Audience } from './audience.ts';
import { DEFAULT_TOKENS, withCorrections, withinBudget } from './capsule.ts';
import type { Gate } from './gate.ts';
import { type Saying, say } from './say.ts';

const MOST_LINKS = 20;
/** How many of the latest atoms that may name an entity are read. */
const MOST_READ = 200;
const ENTITY_ID = /^(?:dory:\/\/entity\/)?(ent_\w+)$/;
const ENTITY_LINK = 'dory://entity/';

const graphs = new WeakMap<AtomSet, Graph>();

export function spellingsOf({ name, aliases }: Entity): Spelling[] {
  return [name, ...aliases];
}

function decoded(name: string): string {
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

/** The entities as one audience knows them, at this moment. */
export class Entities {
  readonly #gate: Gate;
  readonly #index: RecallIndex;
  readonly #audience: Audience;
  readonly #reach: AtomSet;
  readonly #idKey: Buffer;

  constructor({ gate, index }: { gate: Gate; index: RecallIndex }, audience: Audience) {
    this.#gate = gate;
    this.#index = index;
    this.#audience = audience;
    this.#reach = gate.atomsFor(audience);
    this.#idKey = gate.store.subkey('entities');
  }

  get graph(): Graph {
    const graph = graphs.get(this.#reach) ?? new Graph(this.#gate.memory.mentions, this.#reach);
    graphs.set(this.#reach, graph);
    return graph;
  }

  /** Those that an atom names. It spares the whole graph, which takes half a second in a large memory. */
  namedIn(n: number): Entity[] {
    return new Graph(this.#gate.memory.mentions.around(n), this.#reach).entities.filter(({ atoms }) =>
      atoms.includes(n),
    );
  }

  /** By id, link, name or alias. An id goes on working when its name turns out to be an alias. */
  find(reference: string): Entity | undefined {
    const id = ENTITY_ID.exec(reference)?.[1];
    if (id) return this.graph.entities.find((entity) => spellingsOf(entity).some((each) => this.#idOf(each) === id));
    if (reference.startsWith(ENTITY_LINK)) return this.graph.named(decoded(reference.slice(ENTITY_LINK.length)));
    return /^(?:#|dory:|atm_)/.test(reference) ? undefined : this.graph.named(reference);
  }

  named(entity: Entity, { names }: Saying<unknown>): EntityName {
    const name = names.get(entity.name);
    if (name === undefined) throw new DoryError('INTERNAL', 'A name was used that had not been said.');
    return { entity_id: this.#idOf(entity.name), type: entity.type, name };
  }

  withAliases(entity: Entity, saying: Saying<unknown>): Omit<EntityRow, 'links'> {
    return { ...this.named(entity, saying), aliases: entity.aliases.flatMap((alias) => saying.names.get(alias) ?? []) };
  }

  /** An entity with its links, and a capsule of what was said of it. */
  open(entity: Entity, verb: string): Answer<'line open'> {
    const gate = this.#gate;
    const isPlain = ({ type }: Edge): number => Number(type === 'mentioned_with');
    const edges = this.graph.edges
      .filter(({ from, to }) => from === entity || to === entity)
      .sort((a, b) => isPlain(a) - isPlain(b) || b.atoms.length - a.atoms.length)
      .slice(0, MOST_LINKS);
    const other = ({ from, to }: Edge): Entity => (from === entity ? to : from);
    const saying = say(gate, this.#audience, {
      verb,
      atoms: this.#lines(entity),
      names: [...spellingsOf(entity), ...edges.map((edge) => other(edge).name)],
      grounds: edges.map(({ atoms }) => atoms[0] as number),
      handles: true,
    });
    const links = edges.map((edge): EntityRow['links'][number] => ({
      type: edge.type,
      direction: edge.from === entity ? 'out' : 'in',
      status: this.#isSuperseded(edge) ? 'superseded' : 'current',
      entity: this.named(other(edge), saying),
    }));
    return {
      disclosure_ref: saying.ref,
      entity: { ...this.withAliases(entity, saying), links },
      lines: [...saying.rows.values()],
      reach: gate.summary(this.#audience),
    };
  }

  /** The same for every caller, and of no use for guessing the name. */
  #idOf({ key }: Spelling): string {
    return `ent_${spell(createHmac('sha256', this.#idKey).update(key).digest().subarray(0, 14))}`;
  }

  /** A statement may name several things, of which its successor replaces one: that for which it has another. */
  #isSuperseded({ type, to, atoms }: Edge): boolean {
    const { memory } = this.#gate;
    const [own] = toolsIn(to.name.text);
    const isReplaced = (n: number): boolean => {
      const successor = memory.supersession.successor(n, this.#reach);
      if (successor === undefined || !own) return successor !== undefined;
      const [before = [], after = []] = [n, successor].map((each) => toolsIn(memory.atoms.read(each).text));
      return before.length === 1 || after.some(({ job, name }) => job === own.job && name !== own.name);
    };
    return type !== 'mentioned_with' && atoms.every(isReplaced);
  }

  /**
   * Orders an entity's atoms. Those whose text names it come first, then people's words before assistants', statements
   * before remarks, current ones before superseded ones, and the latest first.
   */
  #lines(entity: Entity): number[] {
    const { memory } = this.#gate;
    const { columns } = memory.atoms;
    const { end, kind, role } = columns;
    const latestFirst = (a: number, b: number): number =>
      (columns.recency(b) || 0) - (columns.recency(a) || 0) || b - a;
    const latest = (atoms: number[]): number[] => atoms.sort(latestFirst).slice(0, MOST_READ);
    const names = spellingsOf(entity).map(({ text }) => text.replace(/^project /i, ''));
    const holders = names.map((name) => this.#index.containing(name, this.#reach));
    const matchers = names.map(nameMatcher);
    const holding: number[] = [];
    for (let n = 1; n < end; n++) if (holders.some((atoms) => atoms.has(n))) holding.push(n);
    const naming = new Set(
      latest(holding).filter((n) => matchers.some((matches) => matches(memory.atoms.read(n).text))),
    );
    const rank = (n: number): number =>
      8 * Number(!naming.has(n)) +
      4 * Number(ROLES[role[n] ?? 0] === 'assistant') +
      2 * Number(KINDS[kind[n] ?? 0] === 'remark') +
      Number(memory.supersession.successor(n, this.#reach) !== undefined);
    const ranked = [...new Set([...naming, ...latest([...entity.atoms])])]
      .map((n) => ({ n, rank: rank(n) }))
      .sort((a, b) => a.rank - b.rank || latestFirst(a.n, b.n))
      .map(({ n }) => n);
    return withinBudget(memory, withCorrections(memory, ranked, this.#reach), DEFAULT_TOKENS);
  }
}
