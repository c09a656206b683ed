import { basename } from 'node:path';
import type { Kind } from '../contract/labels.ts';
import { DEPARTED, EMPTIED, ERASING } from '../memory/atoms.ts';
import type { Follower } from '../memory/changes.ts';
import type { Memory } from '../memory/memory.ts';
import type { StoredPlace } from '../memory/places.ts';
import type { Store, Transaction } from '../store/store.ts';
import { CONTAINED } from '../text/labels/bits.ts';
import { digest } from '../text/statement.ts';
import { idOfErasure, type NoticeBook } from './notice-book.ts';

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
 * Where an atom that two machines have read belongs, if the other knows more: a transcript that was copied here names
 * folders that this machine has never seen.
 */
export function placeOfTwins(own: StoredPlace, theirs: StoredPlace): StoredPlace | undefined {
  const ties = [...own.ties, ...theirs.ties];
  if (own.vanished && !theirs.vanished && theirs.path !== '')
    return { ...theirs, source: own.source, contained: own.contained, ties };
  return theirs.ties.length > 0 ? { ...own, ties } : undefined;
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
  #hasReceived: boolean;

  constructor(store: Store, memory: Memory, book: NoticeBook) {
    this.#store = store;
    this.#memory = memory;
    this.#book = book;
    this.#hasReceived = memory.sources.own().length < memory.sources.all().length || this.senders().length > 0;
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

  enterArrival(tx: Transaction, n: number, key: string, received: boolean): void {
    this.#hasReceived = true;
    tx.sql('INSERT INTO sync_atoms (atom, key, received) VALUES (?, ?, ?)').run(n, key, Number(received));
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
        `SELECT atom FROM sync_atoms s WHERE received AND NOT EXISTS (SELECT 1 FROM sync_offers o WHERE o.atom = s.atom)
          AND NOT (SELECT retired & ${EMPTIED} FROM atoms WHERE n = s.atom)`,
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
    const { atoms, places, vectors, transitions } = this.#memory;
    if (this.entryOf(n)) return;
    const isCopy = ({ atom }: Entry): boolean =>
      tx.sql(`SELECT 1 FROM atoms WHERE n = ? AND file IS NULL AND NOT retired & ${ERASING | DEPARTED}`).get(atom) !==
      undefined;
    const copy = this.withKey(this.#keyOf(n)).find((entry) => isCopy(entry) && this.#isFromElsewhere(entry));
    if (!copy) return;
    const [vector, odds] = [vectors.vectorOf(copy.atom), vectors.oddsOf(copy.atom)];
    if (vector) vectors.add(tx, n, vector, odds);
    const [own, theirs] = [n, copy.atom].map((each) => this.#placeOf(each)) as [
      StoredPlace & { n: number },
      StoredPlace & { n: number },
    ];
    const better = placeOfTwins(own, theirs);
    if (better) transitions.tie(tx, n, places.receive(tx, better));
    // A folder's containment has come as a notice of its own, and can be lifted.
    const isContained = atoms.read(n).sourceKind !== 'folder' && places.get(theirs.n)?.contained && !own.contained;
    transitions.supplant(tx, copy.atom, n);
    this.setReceived(tx, n, false);
    if (!isContained) return;
    transitions.relabel(tx, n, { enforced: CONTAINED });
    this.setTold(tx, n, { ...copy, labels: (copy.labels ?? 0) | CONTAINED });
  }

  replaced(tx: Transaction, from: number, to: number): void {
    for (const table of ['sync_atoms', 'sync_offers'])
      tx.sql(`UPDATE OR REPLACE ${table} SET atom = ? WHERE atom = ?`).run(to, from);
  }

  /** Only an erasure by the person is passed on. An atom that goes for any other cause is just no longer offered. */
  erased(tx: Transaction, n: number): void {
    const key = this.entryOf(n)?.key;
    if (key === undefined) return;
    if (!this.#memory.atoms.isRetiredFor(n, ERASING)) {
      // Another machine may still have the passage, so the batch that offers it is read again.
      tx.sql(`DELETE FROM sync_taken WHERE EXISTS (SELECT 1 FROM sync_offers o
        WHERE atom = ? AND o.sender = sync_taken.sender AND serial BETWEEN batch ->> 0 AND batch ->> 1)`).run(n);
      return;
    }
    for (const { id, notice } of this.#book.about(key))
      if (notice.type !== 'erased' && notice.type !== 'correction') this.#book.lift(tx, id);
    const notice = { type: 'erased', key } as const;
    this.#book.add(tx, notice, { id: idOfErasure(notice) });
  }

  #isFromElsewhere({ atom, received }: Entry): boolean {
    const { atoms, sources } = this.#memory;
    return received === 1 || sources.get(atoms.read(atom).source).options?.machine !== undefined;
  }

  /** As this transaction has it, which the columns do not show yet. */
  #placeOf(n: number): (StoredPlace & { n: number }) | undefined {
    const place = this.#store.sql<number>('SELECT place FROM atoms WHERE n = ?').pluck().get(n);
    return this.#memory.places.stored(place ?? 0)[0];
  }

  /** Two projects may have the same paragraph in a file of the same name, and a correction may bring old words back. */
  #keyOf(n: number): string {
    const { atoms, corrections, folders } = this.#memory;
    const atom = atoms.read(n);
    const place = atom.sourceKind === 'folder' ? this.#placeOf(n) : undefined;
    const repository = folders.around(place?.folder ?? null).find((folder) => folder.repository);
    const project = repository?.commits.at(-1) ?? repository?.remotes[0] ?? basename(place?.project ?? '');
    return digest(atom.sourceKind, atom.origin, atom.statement, project, corrections.correctedBy(atom) && atom.id);
  }
}
