import { readFileSync } from 'node:fs';
import type { Finding } from '../../contract/answers/setup.ts';
import type { Protection } from '../../contract/choices.ts';
import { anyoneRuns, personRuns } from '../../contract/errors.ts';
import { counted, localDay } from '../../contract/plain-text.ts';
import type { Answer } from '../../contract/verb-table.ts';
import type { Paths } from '../../platform/paths.ts';
import { finding, RESTART } from './finding.ts';

type Keys = Answer<'keys status'>;

const PROTECTION_TEXTS: Record<Protection, string> = {
  file: 'The store key is in a 0600 file, which any program of yours can read.',
  keychain: 'The store key is in the login Keychain.',
  presence: 'The store key is under presence protection: only you can unlock it, after each start.',
};

/**
 * Reads the key's protection from its file, so that it is known with the daemon down. An unusable file is left for the
 * daemon to report.
 */
export function protectionFindings(paths: Paths): Finding[] {
  try {
    const text = readFileSync(paths.key, 'utf8');
    const { protection = 'file' } = (text.startsWith('{') ? JSON.parse(text) : {}) as { protection?: Protection };
    return Object.hasOwn(PROTECTION_TEXTS, protection)
      ? [finding('protection', 'ok', PROTECTION_TEXTS[protection])]
      : [];
  } catch {
    return [];
  }
}

function cardFinding({ card }: Keys): Finding {
  if (card === 'confirmed') return finding('recovery', 'ok', 'A recovery card is confirmed.');
  if (card === 'issued')
    return finding(
      'recovery',
      'warning',
      'The newest recovery card is not confirmed.',
      personRuns('install', 'recovery', 'confirm'),
    );
  const detail = 'There is no recovery card, so a lost key would lose all.';
  return finding('recovery', 'warning', detail, personRuns('reveal', 'recovery', 'reissue'));
}

/** The daemon's warnings each end in the command that answers them. */
function warnedOf({ warnings }: Keys, command: string): string[] {
  return warnings
    .filter((warning) => warning.includes(`\`dory ${command}\``))
    .map((each) => each.replace(/ Run `.*/, ''));
}

function backupFinding(keys: Keys): Finding {
  const [warning] = warnedOf(keys, 'backup create');
  if (warning) return finding('backup', 'warning', warning, anyoneRuns('install', 'backup', 'create'));
  if (!keys.last_backup_at) return finding('backup', 'ok', 'No backup is due yet.');
  return finding(
    'backup',
    'ok',
    `The newest of ${counted(keys.backups, 'backup')} is from ${localDay(keys.last_backup_at)}.`,
  );
}

export function keyFindings(keys: Keys): Finding[] {
  const rotate = personRuns('grant', 'keys', 'rotate');
  const unfinished = warnedOf(keys, 'keys rotate').map((detail) => finding('protection', 'warning', detail, rotate));
  const undeleted = warnedOf(keys, 'daemon restart').map((detail) => finding('protection', 'warning', detail, RESTART));
  return [...unfinished, ...undeleted, cardFinding(keys), backupFinding(keys)];
}

/** A sandbox goes by its id here, since findings end up in support bundles. */
export function machineBackupFindings({ machines, unreadable }: Answer<'machine backup status'>): Finding[] {
  const late = machines.flatMap(({ sandbox_id: id, state, last_failure }) => {
    if (state !== 'failed' && state !== 'overdue') return [];
    const what = last_failure ? `failed (${last_failure.code})` : 'is overdue';
    const remedy = personRuns('grant', 'machine', 'backup', 'run', id);
    return [finding('backup', 'warning', `The backup of the kept sandbox ${id} ${what}.`, remedy)];
  });
  const broken = unreadable.map((id) => {
    const remedy = personRuns('erase', 'machine', 'backup', 'remove', id);
    return finding('backup', 'warning', `The sandbox bundle ${id} is damaged, or of another store.`, remedy);
  });
  return [...late, ...broken];
}
