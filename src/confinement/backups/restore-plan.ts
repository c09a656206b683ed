import { anyoneRuns, asDoryError, DoryError, personRuns } from '../../contract/errors.ts';
import { dayAndTime } from '../../contract/plain-text.ts';
import { leftOutText } from '../../contract/sandbox-words.ts';
import type { Input } from '../../contract/verb-table.ts';
import { checkSource } from '../../sandbox/mounts.ts';
import { NO_GRANTS } from '../control-allowances.ts';
import type { Sandbox, SandboxRecords } from '../records.ts';
import { checkName } from '../terms.ts';
import { type Bundle, type Bundles, leftOutOf } from './bundles.ts';

type Asked = Input<'machine backup restore'>;

export interface RestorePlan {
  bundle: Bundle;
  /** The sandbox as it will be afterwards. */
  sandbox: Sandbox;
  /** It has been deleted, and is made again. */
  revives: boolean;
}

const SEE_BUNDLES = anyoneRuns('read', 'machine', 'backup', 'status');

export function noBackups(what: string): DoryError {
  return new DoryError('NOT_FOUND', what, { remediation: [SEE_BUNDLES] });
}

export function bundleText({ id, createdAt }: Bundle): string {
  return `bundle ${id} of ${dayAndTime(createdAt)}`;
}

/** `own` are the bundles of the same sandbox, the newest first. */
export function damagedBundle(bundle: Bundle, own: readonly Bundle[]): DoryError {
  const before = own.find(({ number, reason }) => number < bundle.number && reason !== 'restore');
  return new DoryError('BACKUP_DAMAGED', `The ${bundleText(bundle)} is damaged. Nothing was changed.`, {
    hint: before ? `Restore the one before it: ${bundleText(before)}.` : 'See whether the sandbox has another bundle.',
    remediation: [before ? personRuns('widen', 'machine', 'backup', 'restore', before.id) : SEE_BUNDLES],
    details: { bundle_id: bundle.id },
  });
}

/** A restore deletes the home that `saved` was taken of. Sockets, pipes and devices hold no data, so they may go. */
export function requireNothingLost(saved: Bundle): void {
  const lost = leftOutOf(saved).filter(({ reason }) => reason !== 'special');
  if (lost.length === 0) return;
  const { name } = saved.sandbox;
  throw new DoryError(
    'OPERATION_REFUSED',
    `Nothing was restored, since that would destroy what a backup of ${name} cannot hold: ${leftOutText(lost)}.`,
    {
      hint:
        'In the sandbox, make them readable (chmod -R u+rX ~), or move or delete them, and restore again. ' +
        `To give them up, save the rest with \`dory machine backup run ${name}\`, kill the sandbox, and restore by the bundle's id.`,
      details: { left_out: lost },
    },
  );
}

/** A bundle whose label does not open has no known sandbox or date, so it may be the newest that a name stands for. */
export function passedOver(shelf: Bundles, bundle: Bundle, given: string): string[] {
  return given === bundle.id ? [] : shelf.survey().unreadable.sort();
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
    throw new DoryError('BACKUP_DAMAGED', `The bundle ${given} is damaged, or was written with another store.`, {
      remediation: [SEE_BUNDLES],
      details: { bundle_id: given },
    });
  const [newest] = sandboxesCalled(records, bundles, given).flatMap((id) =>
    bundles.filter(({ sandbox, reason }) => sandbox.id === id && reason !== 'restore'),
  );
  const bundle = bundles.find(({ id }) => id === given) ?? newest;
  if (bundle) return bundle;
  const readable = unreadable.length > 0 ? ' that can be read' : '';
  throw noBackups(`No bundle has that id, and no sandbox of that name has one${readable}.`);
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
