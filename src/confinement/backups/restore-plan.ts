import { anyoneRuns, asDoryError, DoryError } from '../../contract/errors.ts';
import type { Input } from '../../contract/verb-table.ts';
import { checkSource } from '../../sandbox/mounts.ts';
import { NO_GRANTS } from '../control-allowances.ts';
import type { Sandbox, SandboxRecords } from '../records.ts';
import { checkName } from '../terms.ts';
import type { Bundle, Bundles } from './bundles.ts';

type Asked = Input<'machine backup restore'>;

export interface RestorePlan {
  bundle: Bundle;
  /** The sandbox as it will be afterwards. */
  sandbox: Sandbox;
  /** It has been deleted, and is made again. */
  revives: boolean;
}

export function noBackups(what: string): DoryError {
  return new DoryError('NOT_FOUND', what, { remediation: [anyoneRuns('read', 'machine', 'backup', 'status')] });
}

/** The ids of the sandboxes that a name or id stands for: the one that exists first, then deleted ones with bundles. */
export function sandboxesCalled(records: SandboxRecords, bundles: readonly Bundle[], given: string): string[] {
  const live = records.find(given);
  const backedUp = bundles
    .map(({ sandbox }) => records.find(sandbox.id) ?? sandbox)
    .filter(({ id, name }) => given === id || given === name);
  return [...new Set([...(live?.name ? [live] : []), ...backedUp].map(({ id }) => id))];
}

/** A name does not choose the backup from before a restore, or restoring twice would undo the first. */
function chosen(records: SandboxRecords, shelf: Bundles, given: string): Bundle {
  const { bundles, unreadable } = shelf.survey();
  if (unreadable.includes(given))
    throw new DoryError('BACKUP_DAMAGED', 'That bundle is damaged, or was written with another store.');
  const [newest] = sandboxesCalled(records, bundles, given).flatMap((id) =>
    bundles.filter(({ sandbox, reason }) => sandbox.id === id && reason !== 'restore'),
  );
  const bundle = bundles.find(({ id }) => id === given) ?? newest;
  if (bundle) return bundle;
  throw noBackups('No bundle has that id, and no sandbox of that name has one.');
}

/**
 * The sandbox keeps its id. Its files name its home by that, and its notes go on taking the labels of all that it was
 * ever served. The control server has to be allowed to use it anew.
 */
function revived(records: SandboxRecords, { sandbox }: Bundle, asked: Asked, now: number): Sandbox {
  const { as: name = sandbox.name as string, withoutGrants } = asked;
  checkName(name, '--as');
  if (records.find(name)) {
    throw new DoryError('OPERATION_REFUSED', `Another sandbox is kept as ${name}.`, {
      hint: 'Restore this one under another name with --as, or delete that one first.',
    });
  }
  const terms = { ...sandbox.terms, forControl: false, ...(withoutGrants && { grants: NO_GRANTS, elevated: false }) };
  try {
    for (const mount of terms.grants.mounts) checkSource(mount);
  } catch (error) {
    const { code, message } = asDoryError(error);
    throw new DoryError(code, message, { hint: 'Put that right, or restore only the files with --without-grants.' });
  }
  const expiresAt = sandbox.expiresAt === null ? null : now + sandbox.expiresAt - sandbox.createdAt;
  return { ...sandbox, name, terms, createdAt: now, expiresAt };
}

/** A sandbox that exists gets only the files: its name, grants, limits and expiry stay as they are. */
export function planRestore(records: SandboxRecords, shelf: Bundles, asked: Asked, now: number): RestorePlan {
  const bundle = chosen(records, shelf, asked.backup);
  const live = records.find(bundle.sandbox.id);
  if (!live) return { bundle, sandbox: revived(records, bundle, asked, now), revives: true };
  if (asked.as !== undefined || asked.withoutGrants) {
    throw new DoryError('OPERATION_REFUSED', `${live.name} still exists, and keeps its name and its grants.`, {
      hint: '--as and --without-grants are for a sandbox that has been deleted.',
    });
  }
  return { bundle, sandbox: live, revives: false };
}
