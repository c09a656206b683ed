import type { Store, Transaction } from '../store/store.ts';

export type Relation = 'corrects' | 'restates' | 'concerns' | 'distils';

/** Which atoms were derived from which. A derived atom is said only to those who may hear all of its evidence. */
export class Derivations {
  readonly #store: Store;
  /** The evidence of each derived atom. */
  readonly evidence = new Map<number, number[]>();

  constructor(store: Store) {
    this.#store = store;
    const rows = store.sql<[number, number]>('SELECT atom, evidence FROM derivations ORDER BY atom').raw().all();
    for (const [n, evidence] of rows) this.#note(n, evidence);
  }

  add(tx: Transaction, n: number, evidence: number, relation: Relation): void {
    tx.sql('INSERT OR IGNORE INTO derivations VALUES (?, ?, ?)').run(n, evidence, relation);
    tx.afterCommit(() => this.#note(n, evidence));
  }

  /** What rested on one atom now rests on the one that took its place. */
  redirect(tx: Transaction, n: number, from: number, to: number): void {
    tx.sql('UPDATE OR REPLACE derivations SET evidence = ? WHERE atom = ? AND evidence = ?').run(to, n, from);
    tx.afterCommit(() => {
      const evidence = this.evidence.get(n)?.map((each) => (each === from ? to : each));
      if (evidence) this.evidence.set(n, evidence);
    });
  }

  /** An atom takes another's place, as evidence and as what rests on evidence. */
  pass(tx: Transaction, from: number, to: number): void {
    const edges = tx.sql<{ atom: number; evidence: number; relation: Relation }>(
      'SELECT * FROM derivations WHERE atom = :from OR evidence = :from',
    );
    for (const { atom, evidence, relation } of edges.all({ from })) {
      if (atom === from) this.add(tx, to, evidence, relation);
      else this.redirect(tx, atom, from, to);
    }
    tx.sql('UPDATE quotations SET atom = ? WHERE atom = ?').run(to, from);
  }

  /** The atoms that rest directly on this one. */
  restingOn(n: number): number[] {
    return this.#store.sql<number>('SELECT atom FROM derivations WHERE evidence = ?').pluck().all(n);
  }

  /** The facts that a model distilled from this atom. */
  factsFrom(n: number): number[] {
    return this.#store
      .sql<number>("SELECT atom FROM derivations WHERE evidence = ? AND relation = 'distils'")
      .pluck()
      .all(n);
  }

  /** These atoms and all that derive from them, however indirectly. */
  closure(atoms: Iterable<number>): Set<number> {
    const all = new Set(atoms);
    // Evidence is nearly always older than what rests on it, so a second pass seldom finds more.
    for (let size = -1; size !== all.size; ) {
      size = all.size;
      for (const [n, evidence] of this.evidence) if (evidence.some((each) => all.has(each))) all.add(n);
    }
    return all;
  }

  correctedBy(n: number): number[] {
    return this.#store
      .sql<number>("SELECT atom FROM derivations WHERE evidence = ? AND relation = 'corrects' ORDER BY atom DESC")
      .pluck()
      .all(n);
  }

  /** The id of the atom that this one corrects. */
  corrects(n: number): string | null {
    if (!this.evidence.has(n)) return null;
    const corrected = this.#store.sql<string>(`SELECT id FROM derivations JOIN passages ON passages.atom = evidence
      WHERE derivations.atom = ? AND relation = 'corrects'`);
    return corrected.pluck().get(n) ?? null;
  }

  distil(tx: Transaction, n: number, evidence: number, quote: string): void {
    this.add(tx, n, evidence, 'distils');
    tx.sql('INSERT INTO quotations VALUES (?, ?)').run(n, quote);
  }

  requote(tx: Transaction, n: number, quote: string): void {
    tx.sql('UPDATE quotations SET quote = ? WHERE atom = ?').run(quote, n);
  }

  /** For a fact that a model distilled: its evidence, and the words of it that the fact rests on. */
  distilledFrom(n: number): { n: number; id: string; quote: string } | undefined {
    if (!this.evidence.has(n)) return undefined;
    return this.#store
      .sql<{ n: number; id: string; quote: string }>(`SELECT evidence AS n, id, quote FROM quotations q
        CROSS JOIN derivations d ON d.atom = q.atom CROSS JOIN passages p ON p.atom = evidence WHERE q.atom = ?`)
      .get(n);
  }

  /** Notes that a lane was asked about an atom in this run, unless the atom has gone meanwhile. */
  markDistilled(tx: Transaction, n: number, run: number, answered: boolean): void {
    tx.sql('INSERT OR IGNORE INTO distilled SELECT n, ?, ? FROM atoms WHERE n = ?').run(run, Number(answered), n);
  }

  /** The store drops an erased atom's edges itself. */
  drop(tx: Transaction, n: number): void {
    tx.afterCommit(() => this.evidence.delete(n));
  }

  #note(n: number, evidence: number): void {
    this.evidence.set(n, [...(this.evidence.get(n) ?? []), evidence]);
  }
}
