import type { SourceKind } from '../contract/source-kinds.ts';
import type { Store, Transaction } from '../store/store.ts';
import { ERASING, REVERTED } from './atoms.ts';
import type { Source } from './sources.ts';

/** What is still to be done about an atom that an earlier reader cut from its message, as `atoms.mend` holds it. */
export const MEND = {
  nothing: 0,
  /** It is held against its message whenever that is read. One that was cut elsewhere than today stays so for good. */
  compare: 1,
  /** Its stored text has yet to be searched for what the person did not type. */
  judge: 2,
} as const;

export interface OldAtom {
  n: number;
  message: number;
  role: number;
  form: number;
  speaker: string | null;
  saidAt: number | null;
  ref: string | null;
  origin: string;
  text: string;
}

/** Until when an earlier reader was at work, and the last file that it knew. */
export interface Upgrade {
  at: number;
  file: number;
}

const UPGRADE = 'read before';
const OLD = `SELECT a.n, message, role, form, speaker, said_at AS saidAt, ref, origin, text
  FROM atoms a CROSS JOIN passages ON atom = a.n`;
const STANDING = `mend > 0 AND NOT retired & ${ERASING} ORDER BY message, part, a.n`;

/** The atoms that an earlier reader made, which may have the wrong author or date, or hold what nobody said. */
export class Mends {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  get any(): boolean {
    return this.#store.sql('SELECT 1 FROM atoms WHERE mend > 0').get() !== undefined;
  }

  /** The atoms of the next message whose stored text is to be judged. */
  nextToJudge(): { kind: SourceKind; format: string | null; atoms: OldAtom[] } | undefined {
    const next = this.#store
      .sql<{ message: number; kind: SourceKind; format: string | null }>(`SELECT message, s.kind, format FROM atoms a
        CROSS JOIN places p ON p.n = place CROSS JOIN sources s ON s.id = p.source LEFT JOIN imports i ON i.source = s.id
        WHERE mend > 0 AND mend = ${MEND.judge} AND NOT retired & ${ERASING}`)
      .get();
    const atoms = this.#store.sql<OldAtom>(`${OLD} WHERE mend = ${MEND.judge} AND message = ? AND ${STANDING}`);
    return next && { ...next, atoms: atoms.all(next.message) };
  }

  /** Those of one conversation that this file gave, or that an earlier export of the same kind did. */
  inConversation(source: Source, file: number, name: string | null): OldAtom[] {
    return this.#store
      .sql<OldAtom>(`${OLD} WHERE conversation IN (SELECT n FROM conversations WHERE name IS :name AND source IN (
          SELECT :source UNION SELECT its.source FROM imports own JOIN imports its USING (format)
          WHERE own.source = :source AND format <> 'messages'))
        AND (file = :file OR :isImport AND file NOT NULL) AND ${STANDING}`)
      .all({ source: source.id, name, file, isImport: Number(source.kind === 'import') });
  }

  set(tx: Transaction, atoms: readonly number[], mend: number): void {
    for (const n of atoms) tx.sql('UPDATE atoms SET mend = ? WHERE n = ?').run(mend, n);
  }

  /** Undefined in a store that has nothing from an earlier reader. */
  get upgrade(): Upgrade | undefined {
    return this.#store.setting<Upgrade>(UPGRADE);
  }

  /** Notes that a reader which kept less was at work until this time, here or for an export that was taken in. */
  noteReadUntil(tx: Transaction, at: number): void {
    const file = tx.sql<number>('SELECT ifnull(max(n), 0) FROM files').pluck().get();
    this.#store.setSetting(UPGRADE, { at: Math.max(at, this.upgrade?.at ?? 0), file });
  }

  wasReverted(file: number): boolean {
    return this.#store.sql(`SELECT 1 FROM atoms WHERE file = ? AND retired & ${REVERTED}`).get(file) !== undefined;
  }
}
