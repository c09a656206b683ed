import type { Allowance, Grants } from '../contract/answers/sandboxes.ts';
import type { Clock } from '../platform/clock.ts';
import { isWithin } from '../platform/paths.ts';
import { mountHolding } from '../sandbox/mounts.ts';
import { newId } from '../store/ids.ts';
import type { Store } from '../store/store.ts';
import type { Sandbox } from './records.ts';

export const NO_GRANTS: Grants = { mounts: [], network: { mode: 'none', allow: [] }, assistant: null, project: null };

function covers(allowed: Grants, asked: Grants): boolean {
  const { mounts, network, assistant, project } = asked;
  const mayWrite = (source: string): boolean =>
    mountHolding(allowed.mounts, source)?.mode === 'rw' &&
    allowed.mounts.every(
      (inner) => inner.mode === 'rw' || !isWithin(inner.source, source) || isKeptReadOnly(inner.source),
    );
  const isKeptReadOnly = (path: string): boolean => mountHolding(mounts, path)?.mode === 'ro';
  return (
    mounts.every(({ source, mode }) => (mode === 'rw' ? mayWrite(source) : mountHolding(allowed.mounts, source))) &&
    (network.mode !== 'full' || allowed.network.mode === 'full') &&
    network.allow.every((destination) => allowed.network.allow.includes(destination)) &&
    (assistant === null || (assistant === allowed.assistant && project === allowed.project))
  );
}

/** What the person lets the control server use. Its client may have no shell, so for it a sandbox is a widening. */
export class ControlAllowances {
  readonly #store: Store;
  readonly #clock: Clock;

  constructor(store: Store, clock: Clock) {
    this.#store = store;
    this.#clock = clock;
  }

  all(): Allowance[] {
    return this.#store
      .sql<{ id: string; machine: string | null; grants: string }>(
        'SELECT a.id, name AS machine, grants FROM sandbox_allowances a LEFT JOIN sandboxes s ON s.id = sandbox ORDER BY a.rowid',
      )
      .all()
      .map(({ id, machine, grants }) => ({ allowance_id: id, machine, ...JSON.parse(grants) }));
  }

  /**
   * One allowance must cover the whole: a folder from one and a host from another would make a way out that nobody
   * approved. A sandbox that was made at a shell has files of its own, and is allowed only by name.
   */
  covering(asked: Grants, machine: Sandbox | null): Allowance | undefined {
    const byGrants = machine?.terms.forControl ?? true;
    return [{ allowance_id: null, machine: null, ...NO_GRANTS }, ...this.all()].find((allowance) =>
      allowance.machine === null ? byGrants && covers(allowance, asked) : allowance.machine === machine?.name,
    );
  }

  add(grants: Grants, machine: Sandbox | null): Allowance {
    const id = newId('alw');
    this.#store
      .sql('INSERT INTO sandbox_allowances VALUES (?, ?, ?, ?)')
      .run(id, machine?.id ?? null, JSON.stringify(grants), this.#clock());
    return { allowance_id: id, machine: machine?.name ?? null, ...grants };
  }

  remove(id: string): void {
    this.#store.sql('DELETE FROM sandbox_allowances WHERE id = ?').run(id);
  }
}
