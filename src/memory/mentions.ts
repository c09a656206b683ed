import { basename } from 'node:path';
import type { EntityType, LinkType, Role } from '../contract/labels.ts';
import type { Store, Transaction } from '../store/store.ts';
import type { Claim } from '../text/claims/claim.ts';
import { namesATopic } from '../text/labels/titles.ts';
import { type Link, namesAndLinks } from '../text/links.ts';
import { type Named, nameKey } from '../text/names.ts';
import type { Sentence } from '../text/sentences.ts';

/** The atoms that spell a name one way and give it one type. */
export interface Mention extends Named {
  key: string;
  atoms: number[];
}

export interface StoredLink {
  first: string;
  type: Link['type'];
  second: string;
  atoms: number[];
}

interface Saying {
  prose: readonly Sentence[];
  claims: readonly Claim[];
  role: Role;
  speaker: string | null;
  /** The root of the repository in which it was said. */
  repository: string | null;
}

/** What stands where a speaker's name is not known, or is an address or a number. */
const NO_NAME = /^(?:user|me|you|human|person|unknown)$|^[^\p{L}]|@|^.{60}/iu;

/** A repository's name as an entity. A folder called Chemotherapy has none. */
function projectNamed(root: string): Named | undefined {
  return namesATopic(basename(root)) ? undefined : { name: basename(root), type: 'project' };
}

function linkTypeOf({ matter, scope }: Claim): LinkType | undefined {
  if (matter.startsWith('tool ')) return 'uses';
  if (scope !== 'speaker') return undefined;
  return /^home \w+$/.test(matter) ? 'lives_in' : matter === 'employer' ? 'works_at' : undefined;
}

/**
 * The names and links in each atom. No entity is stored: one is put together from the atoms of a reach,
 * so it cannot outlive them or show through the gate.
 */
export class Mentions {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  note(tx: Transaction, n: number, { prose, claims, role, speaker, repository }: Saying): void {
    const { names, links: stated } = namesAndLinks(prose);
    // An alias widens a never-say rule for good, which an assistant may do only out of its allowance.
    const links = stated.filter(({ type }) => role !== 'assistant' || type !== 'alias');
    const project = role === 'person' && repository ? projectNamed(repository) : undefined;
    const voice: Named | undefined =
      role !== 'assistant' && speaker && !NO_NAME.test(speaker) ? { name: speaker, type: 'person' } : undefined;
    for (const claim of claims) {
      const from = claim.scope === 'project' ? project : voice;
      const type = linkTypeOf(claim);
      const named = names.filter(({ name }) => claim.values.includes(name.toLowerCase()));
      if (from && type && !claim.ends) links.push(...named.map((to) => ({ from, type, to })));
    }

    const mention = tx.sql('INSERT OR IGNORE INTO mentions VALUES (?, ?, ?, ?)');
    const typed = [...names, project, voice].filter((each): each is Named => !!each?.type);
    for (const { name, type } of [...typed, ...links.flatMap(({ from, to }) => [from, to])])
      if (nameKey(name) !== '') mention.run(nameKey(name), name, type ?? '', n);
    const link = tx.sql('INSERT OR IGNORE INTO links VALUES (?, ?, ?, ?)');
    for (const { from, type, to } of links) link.run(type, nameKey(from.name), nameKey(to.name), n);
  }

  /** From every atom, withheld or not. */
  all(): Mention[] {
    return this.#withAtoms(`SELECT key, name, nullif(type, '') AS type, json_group_array(atom) AS atoms
      FROM mentions GROUP BY key, name, mentions.type ORDER BY key, name, mentions.type`);
  }

  links(): StoredLink[] {
    return this.#withAtoms(`SELECT first, type, second, json_group_array(atom) AS atoms
      FROM links GROUP BY type, first, second ORDER BY type, first, second`);
  }

  /** The pairs of names that some atom gives to one thing. */
  aliases(): [string, string][] {
    return this.#store
      .sql<
        [string, string]
      >(`SELECT DISTINCT a.name, b.name FROM links l CROSS JOIN mentions a ON a.atom = l.atom AND a.key = first
        CROSS JOIN mentions b ON b.atom = l.atom AND b.key = second WHERE l.type = 'alias'`)
      .raw()
      .all();
  }

  givesAlias(n: number): boolean {
    return !!this.#store.sql("SELECT 1 FROM links INDEXED BY links_by_atom WHERE atom = ? AND type = 'alias'").get(n);
  }

  /** Whether some atom gives this type to this name. */
  knows(name: string, type: EntityType): boolean {
    return !!this.#store.sql('SELECT 1 FROM mentions WHERE key = ? AND type = ? LIMIT 1').get(nameKey(name), type);
  }

  #withAtoms<Row>(query: string): Row[] {
    const rows = this.#store.sql<{ atoms: string }>(query).all();
    return rows.map((row) => ({ ...row, atoms: JSON.parse(row.atoms) }) as Row);
  }
}
