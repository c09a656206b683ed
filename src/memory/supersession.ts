import { ROLES } from '../contract/labels.ts';
import type { Store, Transaction } from '../store/store.ts';
import { type Claim, replaces } from '../text/claims/claim.ts';
import { type AtomColumns, READY } from './atom-columns.ts';
import type { AtomSet } from './atom-set.ts';

const PERSON = ROLES.indexOf('person');
const ASSISTANT = ROLES.indexOf('assistant');

type Reach = Pick<AtomSet, 'has'>;

/** Where and when a claim was made. */
export interface Setting {
  saidAt: number | null;
  project: string | null;
  /** Its document's heading, which says what its words are about. */
  title: string | null;
}

interface Row extends Setting {
  atom: number;
  claim: string;
}

/** Whether two places lie in one project, which they may do under different paths. */
export type ShareProject = (earlier: number, later: number) => boolean;

export interface Replacement {
  claim: Claim;
  by: number;
}

const ROWS = 'SELECT atom, claim, said_at AS saidAt, project, title FROM claims';

/**
 * Which statements a later one has replaced, as far as one reach can tell. Only each atom's own claims are stored.
 * An edge is worked out from two atoms alone when it is asked for, so neither the order in which they were read
 * nor any third atom can make or hide it.
 */
export class Supersession {
  readonly #store: Store;
  readonly #columns: AtomColumns;
  readonly #shareProject: ShareProject;

  constructor(store: Store, columns: AtomColumns, shareProject: ShareProject = () => false) {
    this.#shareProject = shareProject;
    this.#store = store;
    this.#columns = columns;
  }

  /** Its claims go when it does. */
  note(tx: Transaction, n: number, claims: readonly Claim[], { saidAt, project, title }: Setting): void {
    const insert = tx.sql('INSERT INTO claims VALUES (?, ?, ?, ?, ?, ?)');
    for (const claim of claims) insert.run(n, claim.matter, saidAt, project, title, JSON.stringify(claim));
  }

  /** The latest atom of this reach that replaces something that atom `n` says. */
  successor(n: number, reach: Reach): number | undefined {
    const { saidAt } = this.#columns;
    return this.replacements(n, reach)
      .map(({ by }) => by)
      .sort((a, b) => (saidAt[b] || 0) - (saidAt[a] || 0) || b - a)[0];
  }

  /** Each claim of atom `n` that no longer holds, with the latest atom that says so. */
  replacements(n: number, reach: Reach): Replacement[] {
    const since = this.#store.sql<Row>(
      `${ROWS} WHERE matter = :matter AND claim <> :claim AND said_at >= :saidAt ORDER BY said_at DESC, atom DESC`,
    );
    const undated = this.#store.sql<Row>(
      `${ROWS} WHERE matter = :matter AND claim <> :claim AND said_at IS NULL ORDER BY atom DESC`,
    );
    return this.#store
      .sql<Row>(`${ROWS} WHERE atom = ?`)
      .all(this.#evidenceOf(n) ?? n)
      .flatMap((own) => {
        const claim = JSON.parse(own.claim) as Claim;
        for (const later of (own.saidAt === null ? undated : since).iterate({
          matter: claim.matter,
          claim: own.claim,
          saidAt: own.saidAt,
        })) {
          if (reach.has(later.atom) && this.#mayFollow(later, own) && this.#replaces(later, own, claim))
            return { claim, by: later.atom };
        }
        return [];
      });
  }

  /** The atoms that claim something on these matters, withheld or not. */
  claimants(matters: readonly string[]): number[] {
    const atoms = this.#store.sql<number>(
      'SELECT DISTINCT atom FROM claims WHERE matter IN (SELECT value FROM json_each(?))',
    );
    return atoms.pluck().all(JSON.stringify(matters));
  }

  /** The atoms of this reach that atom `n` replaces, the last read first. */
  predecessors(n: number, reach: Reach): number[] {
    const before = this.#store.sql<Row>(
      `${ROWS} WHERE matter = :matter AND (said_at <= :saidAt OR said_at IS :saidAt)`,
    );
    const atoms = this.#store
      .sql<Row>(`${ROWS} WHERE atom = ?`)
      .all(n)
      .flatMap((own) =>
        before
          .all({ matter: (JSON.parse(own.claim) as Claim).matter, saidAt: own.saidAt })
          .filter(
            (row) =>
              reach.has(row.atom) &&
              this.#mayFollow(own, row) &&
              this.#replaces(own, row, JSON.parse(row.claim) as Claim),
          ),
      );
    return [...new Set(atoms.map(({ atom }) => atom))].sort((a, b) => b - a);
  }

  /** A distilled fact stands and falls with the atom that it was drawn from, and replaces nothing itself. */
  #evidenceOf(n: number): number | undefined {
    if (this.#columns.role[n] !== ASSISTANT) return undefined;
    return this.#store
      .sql<number>("SELECT evidence FROM derivations WHERE atom = ? AND relation = 'distils'")
      .pluck()
      .get(n);
  }

  /** A speaker replaces their own words, and the person an assistant's too. A date in the future replaces nothing. */
  #mayFollow(later: Row, earlier: Row): boolean {
    const { role, speaker, message, state } = this.#columns;
    const [a, b] = [earlier.atom, later.atom];
    if (later.saidAt !== null && this.#columns.isFuture(later.saidAt)) return false;
    if (state[b] !== READY || message[a] === message[b] || (later.saidAt === earlier.saidAt && b < a)) return false;
    if (role[a] === ASSISTANT) return role[b] === PERSON || (role[b] === ASSISTANT && !this.#evidenceOf(b));
    if (role[a] !== role[b]) return false;
    if (role[a] === PERSON) return speaker[a] === speaker[b] || !speaker[a] || !speaker[b];
    return speaker[a] !== 0 && speaker[a] === speaker[b];
  }

  #replaces(later: Row, earlier: Row, old: Claim): boolean {
    const claim = JSON.parse(later.claim) as Claim;
    const { conversation, place } = this.#columns;
    const scopes = [old.scope, claim.scope];
    if (scopes.includes('conversation') && conversation[later.atom] !== conversation[earlier.atom]) return false;
    const apart =
      later.project !== earlier.project && !this.#shareProject(place[earlier.atom] ?? 0, place[later.atom] ?? 0);
    const elsewhere = scopes.includes('project') && (apart || later.title !== earlier.title);
    if (elsewhere && later.project && earlier.project && apart) return false;
    // With no time between them, or in another setting, only the wording can show that one replaces the other.
    if ((elsewhere || later.saidAt === earlier.saidAt) && !claim.changes) return false;
    return replaces(claim, old);
  }
}
