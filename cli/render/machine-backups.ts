import type {
  BundleRow,
  MACHINE_BACKUP_ANSWERS,
  MachineBackupRow,
} from '../../src/contract/answers/machine-backups.ts';
import { counted } from '../../src/contract/plain-text.ts';
import { leftOutText, passedOverText } from '../../src/contract/sandbox-words.ts';
import { size } from './backups.ts';
import { dayAndTime, facts, paragraphs, type Renderers, table } from './layout.ts';

function stateText({ state, name, sandbox_id, last_failure }: MachineBackupRow): string | false {
  if (state === 'deleted') return `Deleted. To bring it back: dory machine backup restore ${sandbox_id}`;
  if (state === 'overdue') return 'A backup is overdue. It is taken once no command runs in the sandbox.';
  return (
    last_failure !== null &&
    `The backup of ${dayAndTime(last_failure.at)} failed (${last_failure.code}). To see why: dory machine backup run ${name}`
  );
}

function machineText(machine: MachineBackupRow): string {
  const { name, sandbox_id, schedule, next_backup_at, bundles } = machine;
  return paragraphs(
    facts([
      ['Sandbox', `${name} (${sandbox_id})`],
      ['State', stateText(machine)],
      ['Schedule', schedule ? `${schedule.frequency}, keeping ${schedule.keep}` : 'none'],
      ['Next', next_backup_at && dayAndTime(next_backup_at)],
      ['Bundles', bundles.length === 0 && 'none'],
    ]),
    bundles.length > 0 &&
      table(
        ['BUNDLE', 'VERIFIED', 'REASON', 'ENTRIES', 'SIZE', 'LEFT OUT'],
        bundles.map(({ bundle_id, created_at, reason, entries, bytes, left_out }) => [
          ...[bundle_id, dayAndTime(created_at), reason, entries, size(bytes)],
          leftOutText(left_out),
        ]),
      ),
  );
}

function lacking({ bundle_id, left_out }: BundleRow): string | false {
  return left_out.length > 0 && `Left out of ${bundle_id}: ${leftOutText(left_out)}.`;
}

export const MACHINE_BACKUP_RENDERERS: Renderers<keyof typeof MACHINE_BACKUP_ANSWERS> = {
  'dev.dory.machine.backup.status/1': ({ machines, unreadable }) =>
    paragraphs(
      ...machines.map(machineText),
      machines.length === 0 && 'No sandbox is kept. To keep one: dory sandbox run --keep --name dev -- <command>',
      unreadable.length > 0 && `These bundles are damaged, or of another store: ${unreadable.join(', ')}`,
    ),
  'dev.dory.machine.backup.run/1': (bundle) =>
    paragraphs(
      `Backed up ${bundle.name} and verified the bundle (${size(bundle.bytes)}):\n  ${bundle.path}`,
      lacking(bundle),
    ),
  'dev.dory.machine.backup.restore/1': ({ bundle, replaced, unreadable, manifest }) =>
    paragraphs(
      `Restored ${manifest.name} from ${bundle.bundle_id} of ${dayAndTime(bundle.created_at)}.`,
      lacking(bundle),
      unreadable.length > 0 && passedOverText(unreadable),
      replaced && `To go back: dory machine backup restore ${replaced.bundle_id}`,
      replaced && lacking(replaced),
    ),
  'dev.dory.machine.backup.remove/1': ({ schedule_ended, removed, left }) =>
    [
      schedule_ended && 'The sandbox is no longer backed up.',
      removed.length > 0 && `Deleted ${counted(removed.length, 'bundle')}.`,
      `That leaves ${counted(left, 'bundle')} of it.`,
    ]
      .filter(Boolean)
      .join(' '),
};
