import { basename } from 'node:path';
import { FORMS, ROLES } from '../contract/labels.ts';
import type { Store, Transaction } from '../store/store.ts';
import { namesATopic } from '../text/labels/titles.ts';
import { type Link, namesAndLinks } from '../text/links.ts';
import { type Named, nameKey, shortName } from '../text/names.ts';
import { proseOf } from '../text/sentences.ts';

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
  text: string;
  role: number;
  form: number;
  part: number;
  speaker: string | null;
  /** The root of the repository in which it was said. */
  repository: string | null;
}

const MENTIONS = "SELECT key, name, nullif(type, '') AS type, json_group_array(atom) AS atoms FROM mentions";
const BY_SPELLING = 'GROUP BY key, name, mentions.type ORDER BY key, name, mentions.type';

/** An assistant's note is about the person. Its longer replies are about everything, and are most of all text. */
const LONGEST_NOTE = 300;

/** What stands where a speaker's name is not known, or is an address or a number. */
const NO_NAME = /^(?:user|me|you|human|person|unknown)$|^[^\p{L}]|@|^.{60}/iu;

/** A repository's name as an entity. A folder called Chemotherapy has none. */
function projectNamed(root: string): Named | undefined {
  return namesATopic(basename(root)) ? undefined : { name: basename(root), type: 'project' };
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

  /** Makes room for another reading. */
  drop(tx: Transaction, n: number): void {
    for (const table of ['mentions', 'links']) tx.sql(`DELETE FROM ${table} WHERE atom = ?`).run(n);
  }

  /**
   * A person's atom is read as it is added, since rules must learn its aliases before anything more is said. An
   * assistant's atom waits until it is labelled, which keeps reading quick.
   */
  read(tx: Transaction, n: number): void {
    const { text, part, speaker, repository, ...row } = tx
      .sql<Saying>(`SELECT text, role, form, part, speaker, iif(repository, project, NULL) AS repository
        FROM atoms a CROSS JOIN passages ON atom = a.n CROSS JOIN places p ON p.n = a.place WHERE a.n = ?`)
      .get(n) as Saying;
    const [role, form] = [ROLES[row.role], FORMS[row.form]];
    // The names in a log, an article or a command are not the person's.
    if (form === 'paste' || form === 'action' || (role === 'assistant' && (part > 0 || text.length > LONGEST_NOTE)))
      return;
    const { names, links: stated, own } = namesAndLinks(proseOf(text));
    // An alias widens a never-say rule for good, which an assistant may do only out of its allowance.
    const links = stated.filter(({ type }) => role !== 'assistant' || type !== 'alias');
    const project = role === 'person' && repository ? projectNamed(repository) : undefined;
    const voice: Named | undefined =
      role !== 'assistant' && speaker && !NO_NAME.test(speaker) ? { name: speaker, type: 'person' } : undefined;
    for (const { type, to } of own) {
      const from = type === 'uses' ? project : voice;
      if (from) links.push({ from, type, to });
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
    return this.#withAtoms(`${MENTIONS} ${BY_SPELLING}`);
  }

  links(): StoredLink[] {
    return this.#withAtoms(`SELECT first, type, second, json_group_array(atom) AS atoms
      FROM links GROUP BY type, first, second ORDER BY type, first, second`);
  }

  /**
   * All that decides which entities one atom names: the mentions of its names, and of every name that may be short for
   * one of them or that one may be short for or an alias of.
   */
  around(n: number): Pick<Mentions, 'all' | 'links'> {
    const links = this.#withAtoms<StoredLink>(`SELECT first, type, second, json_group_array(atom) AS atoms
      FROM links WHERE type = 'alias' GROUP BY first, second ORDER BY first, second`);
    const keys = new Set(this.#store.sql<string>('SELECT key FROM mentions WHERE atom = ?').pluck().all(n));
    const beginning = this.#store.sql<Named & { key: string }>(
      "SELECT DISTINCT key, name, type FROM mentions WHERE key >= :key AND key < :key || char(1114111) AND type = 'person'",
    );
    for (const key of keys) {
      for (const { first, second } of links) if (first === key || second === key) keys.add(first).add(second);
      for (const mention of beginning.all({ key })) {
        const short = nameKey(shortName(mention) ?? '');
        if (short && (short === key || mention.key === key)) keys.add(short).add(mention.key);
      }
    }
    const mentions = this.#withAtoms<Mention>(
      `${MENTIONS} WHERE key IN (SELECT value FROM json_each(?)) ${BY_SPELLING}`,
      JSON.stringify([...keys]),
    );
    return { all: () => mentions, links: () => links.filter(({ first }) => keys.has(first)) };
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

  /** Whether some atom speaks of this name as of a person, or as of something that might be one. */
  mayBePerson(name: string): boolean {
    const found = this.#store.sql("SELECT 1 FROM mentions WHERE key = ? AND type IN ('person', 'actor') LIMIT 1");
    return found.get(nameKey(name)) !== undefined;
  }

  /** The atoms that name any of these tools, withheld or not. */
  naming(tools: readonly string[]): number[] {
    return this.#store
      .sql<number>("SELECT DISTINCT atom FROM mentions WHERE key IN (SELECT value FROM json_each(?)) AND type = 'tool'")
      .pluck()
      .all(JSON.stringify(tools.map(nameKey)));
  }

  /** The atoms that name an organisation, withheld or not. */
  namingOrganisations(): number[] {
    return this.#store.sql<number>("SELECT DISTINCT atom FROM mentions WHERE type = 'organisation'").pluck().all();
  }

  #withAtoms<Row>(query: string, ...values: unknown[]): Row[] {
    const rows = this.#store.sql<{ atoms: string }>(query).all(...values);
    return rows.map((row) => ({ ...row, atoms: JSON.parse(row.atoms) }) as Row);
  }
}
