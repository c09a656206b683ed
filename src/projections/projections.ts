import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Standing } from '../continuity/standing.ts';
import type { ProjectionRow } from '../contract/answers/projections.ts';
import type { Gate } from '../gate/gate.ts';
import type { Changes } from '../platform/changes.ts';
import { newId } from '../store/ids.ts';
import { AIDER_CONFIG, configure, mayConfigure, unconfigure } from './aider.ts';
import { exclude, unexclude } from './git-exclude.ts';
import type { ProjectedPage } from './layout.ts';
import {
  filesOf,
  isThere,
  LAYOUTS,
  type Projection,
  readerOf,
  saysTooMuch,
  updateFile,
  writtenOf,
} from './projection.ts';

type Files = ProjectionRow['files'];

/** A backfill changes the standing capsule many times a second, and each write is a record. */
const GROWTH_MS = 2000;

/** The files that Dory keeps for clients. Each is compared with the gate's answer, whatever changed that. */
export class Projections {
  readonly #gate: Gate;
  readonly #standing: Standing;
  readonly #onFailure: (error: unknown) => void;
  readonly #stopping = new AbortController();
  /** The answers to each projection's pinned questions. A rewrite cannot wait for a search, so it takes the last ones. */
  readonly #pinned = new Map<string, number[]>();

  constructor(gate: Gate, standing: Standing, onFailure: (error: unknown) => void) {
    this.#gate = gate;
    this.#standing = standing;
    this.#onFailure = onFailure;
  }

  all(): Projection[] {
    return this.#gate.store.sql<Projection>('SELECT * FROM projections ORDER BY rowid').all();
  }

  async add(wanted: Pick<Projection, 'client' | 'folder' | 'reader'>): Promise<Projection> {
    const configured = Number(wanted.client === 'aider' && mayConfigure(wanted.folder));
    const projection = { ...wanted, id: newId('pjn'), configured };
    this.#pinned.set(projection.id, await this.#standing.pins.answers(readerOf(projection)));
    this.#gate.store
      .sql('INSERT INTO projections VALUES (:id, :client, :folder, :reader, :configured)')
      .run(projection);
    try {
      for (const page of this.#pages(projection)) updateFile(this.#gate, projection, page);
      if (configured) configure(projection.folder);
    } catch (error) {
      this.remove(projection);
      throw error;
    }
    return projection;
  }

  /** `folder` is where the files are now, if their project was moved. */
  remove(projection: Projection, folder: string = projection.folder): void {
    const { id, client, configured } = projection;
    const layout = LAYOUTS[client];
    const files = isThere({ folder }) ? filesOf(this.#gate, projection) : [];
    for (const { name } of files) layout.empty(join(folder, name), writtenOf(files, name));
    this.#gate.store.sql('DELETE FROM projections WHERE id = ?').run(id);
    this.#pinned.delete(id);
    if (!isThere({ folder })) return;
    // The lines are gone by now, so a folder that cannot be tidied does not make the removal fail.
    this.#guarded(() => {
      for (const name of layout.names) layout.remove(join(folder, name), writtenOf(files, name));
      if (configured) unconfigure(folder, projection.folder);
      for (const name of [...layout.names, AIDER_CONFIG]) unexclude(id, folder, name);
    });
  }

  /** Brings every file up to date, and gives the files' states by their projection's id. It never throws. */
  refresh(): Map<string, Files> {
    return new Map(this.#guarded(() => this.all())?.map((each) => [each.id, this.#refresh(each)]));
  }

  /** Searches for the answers to the pinned questions again. The next refresh writes them. */
  async answerPins(): Promise<void> {
    for (const projection of this.all())
      this.#pinned.set(projection.id, await this.#standing.pins.answers(readerOf(projection)));
  }

  /** Checks the files now, and follows the background jobs: what they withdraw goes at once, what they add a little later. */
  async start(progress: Changes): Promise<void> {
    const { atoms, places } = this.#gate.memory;
    const { signal } = this.#stopping;
    const version = (): number => atoms.columns.version + places.version;
    let growing = false;
    const grow = async (): Promise<void> => {
      await this.answerPins().catch((error: unknown) => signal.aborted || this.#onFailure(error));
      if (!signal.aborted) this.refresh();
    };
    const grown = (): Promise<void> => {
      growing = false;
      return grow();
    };
    this.refresh();
    void grow();
    for (let seen = version(); await progress.until(() => version() !== seen, { cancel: signal }); ) {
      if (signal.aborted) return;
      seen = version();
      if (this.#guarded(() => this.all().some((each) => saysTooMuch(this.#gate, each)))) this.refresh();
      if (!growing) setTimeout(GROWTH_MS, null, { signal, ref: false }).then(grown, () => {});
      growing = true;
    }
  }

  /** Call once the jobs have stopped, so that the files outlast the daemon as memory last stood. */
  stop(): void {
    this.#stopping.abort();
    this.refresh();
  }

  #guarded<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      this.#onFailure(error);
      return undefined;
    }
  }

  #pages(projection: Projection): ProjectedPage[] {
    const { id, client, folder, configured } = projection;
    if (configured) exclude(id, folder, AIDER_CONFIG);
    const reading = { gate: this.#gate, standing: this.#standing, reader: readerOf(projection) };
    return LAYOUTS[client].pages({ ...reading, pinned: this.#pinned.get(id) ?? [] }, folder);
  }

  #refresh(projection: Projection): Files {
    const layout = LAYOUTS[projection.client];
    if (!isThere(projection)) return layout.names.map((name) => ({ name, state: 'folder_missing' }));
    const pages = this.#guarded(() => this.#pages(projection));
    return layout.names.map((name, at) => {
      const page = pages?.[at];
      const state = page && this.#guarded(() => updateFile(this.#gate, projection, page));
      // A file that could not be updated is emptied, since it may hold lines that are now withheld. Emptying needs no
      // record in the ledger, so it works even when that is what failed.
      if (!state)
        this.#guarded(() =>
          layout.empty(join(projection.folder, name), writtenOf(filesOf(this.#gate, projection), name)),
        );
      return { name, state: state ?? 'failed' };
    });
  }
}
