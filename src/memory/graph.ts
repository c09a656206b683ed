import { ENTITY_TYPES, type EntityType, type LinkType } from '../contract/labels.ts';
import { nameKey, shortName } from '../text/names.ts';
import type { AtomSet } from './atom-set.ts';
import type { Mention, Mentions, StoredLink } from './mentions.ts';

/** A name, and an atom of the reach that holds it. */
export interface Spelling {
  key: string;
  text: string;
  atom: number;
}

export interface Entity {
  type: EntityType;
  name: Spelling;
  aliases: Spelling[];
  /** Those in which it was recognised. Others may name it too. */
  atoms: number[];
}

export interface Edge {
  from: Entity;
  type: LinkType;
  to: Entity;
  atoms: number[];
}

function grouped<Item>(items: readonly Item[], keyOfItem: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOfItem(item);
    if (groups.has(key)) groups.get(key)?.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

function spellingOf(mentions: readonly Mention[]): Spelling {
  const weight = ({ name, atoms }: Mention): number => atoms.length + name.length / 100;
  const { key, name, atoms } = mentions.reduce((best, each) => (weight(each) > weight(best) ? each : best));
  return { key, text: name, atom: atoms[0] as number };
}

/** The type that most atoms give it. */
function typeOf(mentions: readonly Mention[]): EntityType | undefined {
  const votes = (type: EntityType): number =>
    mentions.reduce((sum, each) => sum + (each.type === type ? each.atoms.length : 0), 0);
  return ENTITY_TYPES.filter((each) => votes(each) > 0).sort(
    (a, b) => Number(a === 'other') - Number(b === 'other') || votes(b) - votes(a),
  )[0];
}

/** For each alias, the main name. One that two things answer to belongs to neither. */
function mainNames(mentions: readonly Mention[], links: readonly StoredLink[]): (key: string) => string {
  const stated = links.filter(({ type }) => type === 'alias').map(({ first, second }) => [second, first] as const);
  const short = mentions.map((mention) => [nameKey(shortName(mention) ?? ''), mention.key] as const);
  const mains = new Map<string, string>();
  const mainOf = (key: string): string => {
    let main = key;
    while (mains.has(main)) main = mains.get(main) as string;
    return main;
  };
  for (const [alias, pairs] of [short, stated].flatMap((each) => [...grouped(each, ([key]) => key)])) {
    const [main, ...rivals] = new Set(pairs.map(([, key]) => mainOf(key)));
    if (main && alias && rivals.length === 0 && main !== mainOf(alias)) mains.set(mainOf(alias), main);
  }
  return mainOf;
}

/** The entities and links that one reach gives evidence of. What lies outside it has no part in them. */
export class Graph {
  /** The most mentioned first. */
  readonly entities: Entity[] = [];
  readonly edges: Edge[] = [];
  readonly #byKey = new Map<string, Entity>();
  readonly #mainOf: (key: string) => string;

  constructor(stored: Pick<Mentions, 'all' | 'links'>, reach: Pick<AtomSet, 'has'>) {
    const inReach = <Row extends { atoms: number[] }>(rows: Row[]): Row[] =>
      rows
        .map((row) => ({ ...row, atoms: row.atoms.filter((n) => reach.has(n)) }))
        .filter(({ atoms }) => atoms.length > 0);
    const mentions = inReach(stored.all());
    const links = inReach(stored.links());
    this.#mainOf = mainNames(mentions, links);
    for (const [main, own] of grouped(mentions, ({ key }) => this.#mainOf(key))) this.#add(main, own);
    this.entities.sort((a, b) => b.atoms.length - a.atoms.length);

    const edges = links.flatMap(({ first, type, second, atoms }): Edge[] => {
      const ends = [first, second].flatMap((key) => this.#byKey.get(key) ?? []);
      const [from, to] = type === 'mentioned_with' ? ends.sort((a, b) => (a.name.key < b.name.key ? -1 : 1)) : ends;
      return type !== 'alias' && from && to && from !== to ? [{ from, type, to, atoms }] : [];
    });
    for (const twins of grouped(edges, ({ from, type, to }) => `${from.name.key} ${type} ${to.name.key}`).values())
      this.edges.push({ ...(twins[0] as Edge), atoms: [...new Set(twins.flatMap(({ atoms }) => atoms))] });
  }

  named(name: string): Entity | undefined {
    return this.#byKey.get(this.#mainOf(nameKey(name)));
  }

  #add(main: string, mentions: Mention[]): void {
    const type = typeOf(mentions);
    if (!type) return;
    const spellings = [...grouped(mentions, ({ key }) => key).values()].map(spellingOf);
    const name = spellings.find(({ key }) => key === main) as Spelling;
    const atoms = [...new Set(mentions.flatMap((each) => each.atoms))];
    const entity = { type, name, aliases: spellings.filter((each) => each !== name), atoms };
    this.entities.push(entity);
    for (const { key } of spellings) this.#byKey.set(key, entity);
  }
}
