import type { LastRun, Manifest } from '../contract/answers/sandboxes.ts';
import { anyoneRuns, DoryError } from '../contract/errors.ts';
import { iso } from '../platform/clock.ts';
import type { Paths } from '../platform/paths.ts';
import { enforcement, notEnforced } from '../sandbox/limits.ts';
import { diskOf, ON_LINUX } from '../sandbox/places.ts';
import { ENGINE } from '../sandbox/plan.ts';
import type { Store } from '../store/store.ts';
import type { SandboxTerms } from './terms.ts';

export interface Sandbox {
  id: string;
  /** Null unless it is kept. */
  name: string | null;
  terms: SandboxTerms;
  createdAt: number;
  expiresAt: number | null;
  lastRun: LastRun | null;
}

const SANDBOXES =
  'SELECT id, name, terms, created_at AS createdAt, expires_at AS expiresAt, last_run AS lastRun FROM sandboxes';

function fromRow(row: Sandbox): Sandbox {
  return { ...row, terms: JSON.parse(String(row.terms)), lastRun: JSON.parse(String(row.lastRun)) };
}

/** The sandboxes and their runs, as the store has them. */
export class SandboxRecords {
  readonly #store: Store;
  readonly #paths: Paths;

  constructor(store: Store, paths: Paths) {
    this.#store = store;
    this.#paths = paths;
  }

  all(): Sandbox[] {
    return this.#store.sql<Sandbox>(`${SANDBOXES} ORDER BY rowid`).all().map(fromRow);
  }

  find(nameOrId: string): Sandbox | undefined {
    const row = this.#store.sql<Sandbox>(`${SANDBOXES} WHERE ? IN (id, name)`).get(nameOrId);
    return row && fromRow(row);
  }

  get(nameOrId: string): Sandbox {
    const sandbox = this.find(nameOrId);
    if (sandbox) return sandbox;
    throw new DoryError('NOT_FOUND', 'No sandbox has that name or id.', {
      remediation: [anyoneRuns('read', 'sandbox', 'list')],
    });
  }

  kept(nameOrId: string): Sandbox {
    const sandbox = this.get(nameOrId);
    if (sandbox.name !== null) return sandbox;
    throw new DoryError('OPERATION_REFUSED', 'That sandbox is not kept, and takes no second command.');
  }

  add({ id, name, terms, createdAt, expiresAt }: Sandbox): void {
    this.#store
      .sql('INSERT INTO sandboxes VALUES (?, ?, ?, ?, ?, NULL)')
      .run(id, name, JSON.stringify(terms), createdAt, expiresAt);
  }

  drop(id: string): void {
    this.#store.sql('DELETE FROM sandboxes WHERE id = ?').run(id);
  }

  runsOf(id: string): string[] {
    return this.#store.sql<string>('SELECT id FROM sandbox_runs WHERE sandbox = ?').pluck().all(id);
  }

  ofRun(run: string): Sandbox | undefined {
    return this.find(this.#store.sql<string>('SELECT sandbox FROM sandbox_runs WHERE id = ?').pluck().get(run) ?? '');
  }

  addRun(id: string, run: string): void {
    this.#store.sql('INSERT INTO sandbox_runs VALUES (?, ?)').run(run, id);
  }

  endRun(id: string, run: string, lastRun: LastRun): void {
    this.#store.write((tx) => {
      tx.sql('DELETE FROM sandbox_runs WHERE id = ?').run(run);
      tx.sql('UPDATE sandboxes SET last_run = ? WHERE id = ?').run(JSON.stringify(lastRun), id);
    });
  }

  manifestOf({ id, name, terms, createdAt, expiresAt, lastRun }: Sandbox): Manifest {
    return {
      schema: 'dev.dory.sandbox.manifest',
      version: 1,
      sandbox_id: id,
      name,
      kept: name !== null,
      state: this.find(id) ? 'running' : 'stopped',
      active_runs: this.runsOf(id).length,
      created_at: iso(createdAt),
      expires_at: expiresAt === null ? null : iso(expiresAt),
      isolation: {
        kind: 'os_sandbox',
        virtual_machine: false,
        engine: ENGINE,
        mechanism: ON_LINUX ? 'bubblewrap' : 'seatbelt',
      },
      elevated: terms.elevated,
      home: diskOf(this.#paths, id).home,
      ...terms.grants,
      limits: terms.limits,
      enforcement: enforcement(),
      not_enforced: notEnforced(),
      last_run: lastRun,
    };
  }
}
