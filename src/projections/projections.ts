import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { ProjectionRow } from '../contract/answers/projections.ts';
import { capsuleText } from '../contract/capsule-text.ts';
import type { Projected } from '../contract/verbs/projections.ts';
import { type Audience, audienceOf } from '../gate/audience.ts';
import { standingAtoms } from '../gate/capsule.ts';
import type { Gate } from '../gate/gate.ts';
import { atomIdsOf } from '../gate/ledger.ts';
import { say } from '../gate/say.ts';
import { digest } from '../memory/statement.ts';
import type { Changes } from '../platform/changes.ts';
import { realPath } from '../platform/repository.ts';
import { newId } from '../store/ids.ts';
import { AIDER_CONFIG, AIDER_FILE, configure, mayConfigure, unconfigure } from './aider.ts';
import { exclude, unexclude } from './git-exclude.ts';
import { emptyProjected, hideFolderOf, readProjected, removeProjected, writeProjected } from './projected-file.ts';

export interface Projection {
  id: string;
  client: Projected;
  folder: string;
  /** 1 if Dory wrote the client's config too. */
  configured: number;
  /** The record of what was last written, and a digest of that. */
  disclosure: string | null;
  digest: string | null;
}

type State = ProjectionRow['state'];

/** A backfill changes the standing capsule many times a second, and each write is a record. */
const GROWTH_MS = 2000;

export function fileOf({ folder }: Pick<Projection, 'folder'>): string {
  return join(folder, AIDER_FILE);
}

function readerOf({ client, folder }: Projection): Audience {
  return audienceOf({ assistant: client, signs: [], route: 'projection', folder, conversation: null });
}

export function isThere({ folder }: Pick<Projection, 'folder'>): boolean {
  return existsSync(folder) && realPath(folder) === folder;
}

/** The files that Dory keeps for clients without MCP. Each is compared with the gate's answer, whatever changed that. */
export class Projections {
  readonly #gate: Gate;
  readonly #onFailure: (error: unknown) => void;
  readonly #stopping = new AbortController();

  constructor(gate: Gate, onFailure: (error: unknown) => void) {
    this.#gate = gate;
    this.#onFailure = onFailure;
  }

  all(): Projection[] {
    return this.#gate.store.sql<Projection>('SELECT * FROM projections ORDER BY rowid').all();
  }

  /** Adding one that is there already only brings it up to date. */
  add(client: Projected, folder: string): Projection {
    const known = this.all().find((each) => each.client === client && each.folder === folder);
    if (known) return known;
    const configured = Number(mayConfigure(folder));
    const projection = { id: newId('pjn'), client, folder, configured, disclosure: null, digest: null };
    this.#gate.store
      .sql('INSERT INTO projections VALUES (:id, :client, :folder, :configured, :disclosure, :digest)')
      .run(projection);
    try {
      this.#update(projection);
      if (configured) configure(folder);
    } catch (error) {
      this.remove(projection);
      throw error;
    }
    return projection;
  }

  /** `folder` is where the file is now, if its project was moved. */
  remove(projection: Projection, folder: string = projection.folder): void {
    const { id, configured } = projection;
    const there = isThere({ folder });
    if (there) emptyProjected(fileOf({ folder }));
    this.#gate.store.sql('DELETE FROM projections WHERE id = ?').run(id);
    if (!there) return;
    // The lines are gone by now, so a folder that cannot be tidied does not make the removal fail.
    this.#guarded(() => {
      removeProjected(fileOf({ folder }));
      if (!configured) return;
      unconfigure(folder, projection.folder);
      unexclude(id, folder, AIDER_CONFIG);
    });
  }

  /** Brings every file up to date, and gives each one's state by its id. It never throws. */
  refresh(): Map<string, State> {
    return new Map(this.#guarded(() => this.all())?.map((each) => [each.id, this.#refresh(each)]));
  }

  /** Checks the files now, and follows the background jobs: what they withdraw goes at once, what they add a little later. */
  async start(progress: Changes): Promise<void> {
    const { atoms, places } = this.#gate.memory;
    const { signal } = this.#stopping;
    const version = (): number => atoms.columns.version + places.version;
    let growing = false;
    const grown = (): void => {
      growing = false;
      this.refresh();
    };
    this.refresh();
    for (let seen = version(); await progress.until(() => version() !== seen, { cancel: signal }); ) {
      if (signal.aborted) return;
      seen = version();
      if (this.#guarded(() => this.all().some((each) => this.#saysTooMuch(each)))) this.refresh();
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

  #refresh(projection: Projection): State {
    if (!isThere(projection)) return 'folder_missing';
    const state = this.#guarded(() => this.#update(projection));
    // Nothing can be said without its record, and taking lines away needs none.
    if (!state) this.#guarded(() => emptyProjected(fileOf(projection)));
    return state ?? 'failed';
  }

  /** The atoms last written, with 0 for one that has been erased. */
  #held({ disclosure }: Projection): number[] | undefined {
    const { ledger, memory } = this.#gate;
    const entry = disclosure === null ? undefined : ledger.withRef(disclosure);
    return entry && atomIdsOf(entry).map((id) => memory.atoms.numberOf(id) ?? 0);
  }

  #saysTooMuch(projection: Projection): boolean {
    return !(this.#held(projection) ?? []).every(this.#gate.hears(readerOf(projection)));
  }

  #update(projection: Projection): State {
    const gate = this.#gate;
    const path = fileOf(projection);
    const found = readProjected(path);
    if (found === null) return 'foreign';
    hideFolderOf(path);
    if (projection.configured) exclude(projection.id, projection.folder, AIDER_CONFIG);

    const reader = readerOf(projection);
    const atoms = standingAtoms(gate.memory, reader, gate.atomsFor(reader));
    if (digest(found) === projection.digest && this.#held(projection)?.join() === atoms.join()) return 'current';
    writeProjected(path, () =>
      gate.store.write(() => {
        const { ref, rows } = say(gate, reader, { verb: 'projection', atoms, handles: true });
        const text = `${capsuleText({ disclosure_ref: ref, lines: [...rows.values()] })}\n`;
        gate.store
          .sql('UPDATE projections SET disclosure = ?, digest = ? WHERE id = ?')
          .run(ref, digest(text), projection.id);
        return text;
      }),
    );
    return 'current';
  }
}
