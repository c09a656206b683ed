import type { Kind } from '../contract/labels.ts';
import { ERASING } from '../memory/atoms.ts';
import type { Follower } from '../memory/changes.ts';
import type { Memory } from '../memory/memory.ts';
import type { Store, Transaction } from '../store/store.ts';
import { digest } from '../text/statement.ts';
import { idOfErasure, type NoticeBook } from './notice-book.ts';
import { PortablePaths } from './portable-paths.ts';

/** What the other machines have been told of an atom. */
export interface Told {
  labels: number | null;
  review: number;
  kind: Kind | null;
}

export interface Entry extends Told {
  atom: number;
  key: string;
  received: number;
}

/**
 * Knows each atom by a key that is the same on every machine that read its passage, and knows which machines offer it.
 * An atom keeps its key when words are cut out of it or it moves.
 */
export class Register implements Follower {
  /** Told of an atom whose entry has changed while its columns have not. */
  onChange: (n: number) => void = () => {};
  readonly #store: Store;
  readonly #memory: Memory;
  readonly #book: NoticeBook;
  readonly #paths = new PortablePaths('sent');
  #hasReceived: boolean;

  constructor(store: Store, memory: Memory, book: NoticeBook) {
    this.#store = store;
    this.#memory = memory;
    this.#book = book;
    this.#hasReceived = memory.sources.all().some(({ options }) => options?.machine !== undefined);
  }

  entryOf(n: number): Entry | undefined {
    return this.#store.sql<Entry>('SELECT * FROM sync_atoms WHERE atom = ?').get(n);
  }

  withKey(key: string): Entry[] {
    return this.#store.sql<Entry>('SELECT * FROM sync_atoms WHERE key = ? ORDER BY atom').all(key);
  }

  /** An atom's entry, which is made if it has none. */
  enter(tx: Transaction, n: number): Entry {
    const known = this.entryOf(n);
    if (known) return known;
    tx.sql('INSERT INTO sync_atoms (atom, key, received) VALUES (?, ?, 0)').run(n, this.#keyOf(n));
    return this.entryOf(n) as Entry;
  }

  enterReceived(tx: Transaction, n: number, key: string): void {
    this.#hasReceived = true;
    tx.sql('INSERT INTO sync_atoms (atom, key, received) VALUES (?, ?, 1)').run(n, key);
  }

  setReceived(tx: Transaction, n: number, received: boolean): void {
    tx.sql('UPDATE sync_atoms SET received = ? WHERE atom = ?').run(Number(received), n);
    this.onChange(n);
  }

  setTold(tx: Transaction, n: number, { labels, review, kind }: Told): void {
    tx.sql('UPDATE sync_atoms SET labels = ?, review = ?, kind = ? WHERE atom = ?').run(labels, review, kind, n);
  }

  isOffered(n: number, sender: string | null = null): boolean {
    const offer = this.#store.sql('SELECT 1 FROM sync_offers WHERE atom = ? AND sender = ifnull(?, sender)');
    return offer.get(n, sender) !== undefined;
  }

  offeredAs(sender: string, serial: number): number | undefined {
    const offer = this.#store.sql<number>('SELECT atom FROM sync_offers WHERE sender = ? AND serial = ?');
    return offer.pluck().get(sender, serial);
  }

  noteOffer(tx: Transaction, sender: string, serial: number, n: number): void {
    tx.sql('INSERT OR REPLACE INTO sync_offers VALUES (?, ?, ?)').run(sender, serial, n);
  }

  /** Drops a sender's offers from `first` to `last`, but for those that stand. Returns whether there were any. */
  dropOffers(tx: Transaction, sender: string, first: number, last: number, standing: readonly number[]): boolean {
    const dropped = tx.sql(`DELETE FROM sync_offers WHERE sender = ? AND serial BETWEEN ? AND ?
      AND serial NOT IN (SELECT value FROM json_each(?))`);
    return dropped.run(sender, first, last, JSON.stringify(standing)).changes > 0;
  }

  /** The received atoms that no machine offers any more. */
  withdrawn(): number[] {
    return this.#store
      .sql<number>(
        'SELECT atom FROM sync_atoms s WHERE received AND NOT EXISTS (SELECT 1 FROM sync_offers o WHERE o.atom = s.atom)',
      )
      .pluck()
      .all();
  }

  senders(): string[] {
    const after = this.#store.sql<string | null>('SELECT min(sender) FROM sync_offers WHERE sender > ?').pluck();
    const senders: string[] = [];
    for (let sender = after.get(''); sender; sender = after.get(sender)) senders.push(sender);
    return senders;
  }

  /** Drops some of the offers of a sender that is gone. An atom that no other offers becomes this machine's own. */
  adopt(tx: Transaction, sender: string, most: number): number {
    const atoms = tx
      .sql<number>(`DELETE FROM sync_offers WHERE sender = :sender
        AND serial IN (SELECT serial FROM sync_offers WHERE sender = :sender LIMIT :most) RETURNING atom`)
      .pluck()
      .all({ sender, most });
    for (const n of atoms) if (!this.isOffered(n)) this.setReceived(tx, n, false);
    return atoms.length;
  }

  /** A passage that is read here takes the place of its copy from another machine, and keeps the copy's vector. */
  added(tx: Transaction, n: number): void {
    if (!this.#hasReceived || !tx.sql('SELECT 1 FROM atoms WHERE n = ? AND file NOT NULL').get(n)) return;
    const { atoms, sources, vectors, transitions } = this.#memory;
    if (this.entryOf(n)) return;
    const isCopy = ({ atom }: Entry): boolean =>
      sources.get(atoms.read(atom).source).options?.machine !== undefined && !atoms.isRetiredFor(atom, ERASING);
    const copy = this.withKey(this.#keyOf(n)).find(isCopy)?.atom;
    if (copy === undefined) return;
    const [vector, odds] = [vectors.vectorOf(copy), vectors.oddsOf(copy)];
    if (vector) vectors.add(tx, n, vector, odds);
    transitions.supplant(tx, copy, n);
    this.setReceived(tx, n, false);
  }

  replaced(tx: Transaction, from: number, to: number): void {
    for (const table of ['sync_atoms', 'sync_offers'])
      tx.sql(`UPDATE OR REPLACE ${table} SET atom = ? WHERE atom = ?`).run(to, from);
  }

  /** Only an erasure by the person is passed on. An atom that goes for any other cause is just no longer offered. */
  erased(tx: Transaction, n: number): void {
    const key = this.entryOf(n)?.key;
    if (key === undefined || !this.#memory.atoms.isRetiredFor(n, ERASING)) return;
    for (const { id, notice } of this.#book.about(key))
      if (notice.type !== 'erased' && notice.type !== 'correction') this.#book.lift(tx, id);
    const notice = { type: 'erased', key } as const;
    this.#book.add(tx, notice, { id: idOfErasure(notice) });
  }

  /** Two projects may have the same paragraph in a file of the same name, and a correction may bring old words back. */
  #keyOf(n: number): string {
    const { atoms, corrections, folders, places } = this.#memory;
    const atom = atoms.read(n);
    const number = this.#store.sql<number>('SELECT place FROM atoms WHERE n = ?').pluck().get(n);
    const [place] = atom.sourceKind === 'folder' ? places.stored(number) : [];
    const repository = folders.around(place?.folder ?? null).find((folder) => folder.repository);
    const project = repository?.commits.at(-1) ?? repository?.remotes[0] ?? this.#paths.of(place?.project ?? '');
    return digest(atom.sourceKind, atom.origin, atom.statement, project, corrections.correctedBy(atom) && atom.id);
  }
}
