// Writes atoms as the lines of a file.

import { DEPARTED, EMPTIED, ERASING, SEVERED } from '../memory/atoms.ts';
import type { Folder } from '../memory/folders.ts';
import type { Memory } from '../memory/memory.ts';
import { EMBEDDING_MODEL } from '../models/catalogue.ts';
import { remembering } from '../platform/remembering.ts';
import type { Store } from '../store/store.ts';
import { SCRUBBER_VERSION } from '../text/secrets/scrub.ts';
import { PortablePaths } from './portable-paths.ts';
import type { AtomRecord, RunRecord, Setting } from './records.ts';
import type { Register } from './register.ts';

interface Parts {
  store: Store;
  memory: Memory;
  register: Register;
}

type Row = Omit<AtomRecord, 'run' | 'inForce' | 'vector' | 'odds' | 'evidence'> &
  Record<'vector' | 'odds', Buffer | null>;

export const RUN_RECORDS =
  'SELECT id, kind, origin, reverted, started_at AS startedAt, last_at AS lastAt, messages, added FROM runs';

const ATOM = `SELECT a.n, key, id, lineage, origin, text, title, ref, c.name AS conversation, speaker, role, form,
    said_at AS saidAt, message, part, place, a.labels, inherited, domain, topics, confidential, given_kind AS givenKind,
    a.review, retired & ${SEVERED} AS severed, labeller, judged, a.kind, bearing, vector, odds
  FROM atoms a CROSS JOIN passages t ON t.atom = a.n CROSS JOIN sync_atoms s ON s.atom = a.n
    CROSS JOIN conversations c ON c.n = a.conversation LEFT JOIN vectors v ON v.atom = a.n AND model = ?
  WHERE a.n = ? AND NOT retired & ${ERASING | DEPARTED | EMPTIED}`;
const EVIDENCE = `SELECT key, relation, iif(relation = 'distils', (SELECT quote FROM quotations q WHERE q.atom = d.atom), NULL) AS quote
  FROM derivations d LEFT JOIN sync_atoms s ON s.atom = evidence WHERE d.atom = ?`;

/** One file's atoms, with the sources, folders, places and runs that they refer to. */
export class AtomFile {
  readonly #parts: Parts;
  readonly #paths = new PortablePaths('sent');
  readonly #atoms: string[] = [];
  readonly #places = new Map<number, Setting['places'][number]>();
  readonly #folders = new Set<Folder>();
  readonly #runs = new Set<number>();
  readonly #corrected: Map<string | null, string>;
  /** A name may be a sentence that has been erased since. */
  readonly #leftOfName: (name: string) => string;

  constructor(parts: Parts) {
    const { corrections, forgotten } = parts.memory;
    this.#parts = parts;
    this.#corrected = new Map(corrections.all().map(({ replacementId, atomId }) => [replacementId, atomId]));
    this.#leftOfName = remembering(64, (name: string) => forgotten.leftOfName(name) ?? '');
  }

  get isEmpty(): boolean {
    return this.#atoms.length === 0;
  }

  /** An atom that has gone since it was chosen is left out. */
  add(n: number): void {
    const { store, memory } = this.#parts;
    const row = store.sql<Row>(ATOM).get(EMBEDDING_MODEL.version, n);
    const evidence = memory.derivations.evidence.has(n)
      ? store.sql<AtomRecord['evidence'][number]>(EVIDENCE).all(n)
      : [];
    if (!row || evidence.some(({ key }) => key === null)) return;
    const run = memory.runs.of(n) ?? null;
    if (run !== null) this.#runs.add(run);
    if (!this.#places.has(row.place)) this.#addPlace(row.place);
    const record: AtomRecord = {
      ...row,
      ref: (row.ref && this.#leftOfName(row.ref)) || null,
      conversation: (row.conversation && this.#leftOfName(row.conversation)) || null,
      run,
      inForce: memory.atoms.columns.labels[n] as number,
      vector: row.vector?.toString('base64') ?? null,
      odds: row.odds?.toString('base64') ?? null,
      corrects: this.#keyOfLineage(this.#corrected.get(row.id)),
      evidence,
    };
    this.#atoms.push(JSON.stringify(record));
  }

  lines(): string[] {
    const { store, memory } = this.#parts;
    const places = [...this.#places.values()];
    const setting: Setting = {
      scrubber: SCRUBBER_VERSION,
      model: EMBEDDING_MODEL.version,
      sources: [...new Set(places.map(({ source }) => source))].map((id) => {
        const { kind, path, domain, addedAt, options } = memory.sources.get(id);
        return { id, kind, path: this.#paths.of(path), domain, addedAt, machine: options?.machine };
      }),
      folders: [...this.#folders].map((folder) => this.#paths.ofFolder(folder)),
      places,
      runs: [...this.#runs].map((n) => ({ ...(store.sql(`${RUN_RECORDS} WHERE n = ?`).get(n) as RunRecord), n })),
    };
    return [JSON.stringify(setting), ...this.#atoms];
  }

  #addPlace(n: number): void {
    const { places, folders, forgotten } = this.#parts.memory;
    for (const place of places.stored(n)) {
      for (const { folder } of [place, ...place.ties])
        for (const each of folders.around(folder)) this.#folders.add(each);
      const ties = place.ties.map((tie) => ({ ...tie, path: forgotten.leftOfPath(tie.path) }));
      const [path, contained] = [forgotten.leftOfPath(place.path), places.get(n)?.contained ?? true];
      this.#places.set(n, this.#paths.ofPlace({ ...place, path, ties, contained }));
    }
  }

  #keyOfLineage(lineage: string | undefined): string | null {
    const { memory, register } = this.#parts;
    const [n] = lineage ? memory.atoms.ofLineage(lineage) : [];
    return (n && register.entryOf(n)?.key) || null;
  }
}
