import { requireEnrolment } from '../consent/signature.ts';
import type { BackupRow } from '../contract/answers/backups.ts';
import { anyoneRuns, asDoryError, DoryError, personRuns } from '../contract/errors.ts';
import { counted, localDay } from '../contract/plain-text.ts';
import type { Answer } from '../contract/verb-table.ts';
import type { Backup } from '../custody/backups/backup-file.ts';
import { offThread } from '../custody/backups/copying.ts';
import { blaming } from '../custody/backups/shelf.ts';
import { keyInSlots } from '../custody/cards/pinned-cards.ts';
import { unreadableIn } from '../custody/restore/carried.ts';
import { carrySettings, settingsOf } from '../custody/restore/settings.ts';
import { type OpenedBackup, setAsideFolders, stageRestore } from '../custody/restore/staging.ts';
import { everyKey } from '../custody/rotation.ts';
import type { Services } from '../daemon/services.ts';
import { ABSENT } from '../memory/atom-columns.ts';
import { iso } from '../platform/clock.ts';
import { Remains } from '../store/remains.ts';
import { MIGRATIONS } from '../store/schema.ts';
import type { Handlers } from './handler.ts';

type Check = Answer<'backup verify'>['backups'][number];

export function backupRow({ facts, path, bytes, cards }: Backup): BackupRow {
  const { id, createdAt, reason, format, atoms, rules, disclosures } = facts;
  return {
    ...{ backup_id: id, created_at: iso(createdAt), reason, path, bytes, store_format: format },
    ...{ atoms, rules, disclosures, cards: cards.map((card) => card.id) },
  };
}

function toRestore({ backups, custody }: Services, given: string | undefined): OpenedBackup {
  const backup = given
    ? backups.shelf.find(given)
    : backups.shelf.own(everyKey(custody.keys)).find(({ facts }) => facts.format <= MIGRATIONS.length);
  if (!backup) {
    throw new DoryError('NOT_FOUND', 'The Dory home has no backup to restore.', {
      hint: 'Name one that you kept elsewhere: dory backup restore <file>',
    });
  }
  if (backup.facts.format > MIGRATIONS.length)
    throw new DoryError('STORE_TOO_NEW', 'A newer Dory wrote this backup.', { hint: 'Install that Dory again.' });
  const key = backups.keyOf(backup);
  if (key) return { backup, key };
  if (backup.cards.length === 0)
    throw new DoryError('STORE_KEY_WRONG', 'This backup is under another store key, and has no recovery card.');
  throw new DoryError(
    'RECOVERY_CARD_NEEDED',
    'This backup is under another store key, so it needs its recovery card.',
    {
      hint: 'Run the command at a terminal, or pipe in the words after the passphrase.',
      remediation: [personRuns('widen', 'backup', 'restore', backup.path)],
      details: { path: backup.path, cards: backup.cards.map(({ id }) => id) },
    },
  );
}

function notKept({ paths, custody }: Services): string[] {
  return Remains.read(paths.store, everyKey(custody.keys), unreadableIn);
}

function restorePreview(services: Services): string[] {
  const { store, memory } = services;
  const atoms = memory.atoms.columns.standing.reduce((count, standing) => count + Number(standing !== ABSENT), 0);
  const lost = notKept(services);
  return [
    !store.standsIn &&
      `The store holds ${counted(atoms, 'atom')} now. Connected sources are read again from where the backup ends.`,
    lost.length > 0 && `These cannot be read whole, so changes to them may be lost: ${lost.join(', ')}.`,
  ].filter((line) => typeof line === 'string');
}

async function check({ backups }: Services, backup: Backup): Promise<Check> {
  const key = backups.keyOf(backup);
  const found = { backup_id: backup.facts.id, path: backup.path };
  if (!key) return { ...found, state: 'needs_card' };
  try {
    await offThread('inspect', { path: backup.path, key }).catch(blaming(backup));
    return { ...found, state: 'sound' };
  } catch (error) {
    if (asDoryError(error).code !== 'BACKUP_DAMAGED') throw error;
    return { ...found, state: 'damaged' };
  }
}

function toRemove({ backups }: Services, ids: readonly string[]): Backup[] {
  const all = backups.shelf.all();
  if (ids.every((id) => all.some(({ facts }) => facts.id === id)))
    return all.filter(({ facts }) => ids.includes(facts.id));
  throw new DoryError('NOT_FOUND', 'No backup has that id.', { remediation: [anyoneRuns('read', 'backup', 'list')] });
}

export const BACKUP_HANDLERS: Handlers<
  'backup list' | 'backup create' | 'backup verify' | 'backup restore' | 'backup remove' | 'backup adopt'
> = {
  'backup list': {
    run({ backups, paths }) {
      const { backups: all, broken } = backups.shelf.survey();
      return { backups: all.map(backupRow), broken, set_aside: setAsideFolders(paths) };
    },
  },

  'backup create': {
    async run({ backups, store }) {
      requireEnrolment(store);
      return backupRow(await backups.create('requested'));
    },
  },

  'backup verify': {
    run: (services, { input }) =>
      services.backups.inTurn(async () => {
        const { shelf } = services.backups;
        const { backups, broken } = input.backup ? { backups: [shelf.find(input.backup)], broken: [] } : shelf.survey();
        const checks = broken.map((path): Check => ({ backup_id: null, path, state: 'damaged' }));
        for (const backup of backups) checks.push(await check(services, backup));
        return { ok: checks.every(({ state }) => state === 'sound'), backups: checks };
      }),
  },

  'backup restore': {
    propose(services, { input }) {
      const { id, createdAt, atoms, reason } = toRestore(services, input.backup).backup.facts;
      return {
        summary: [
          `Replace all that Dory remembers with backup ${id} of ${localDay(createdAt)}, which holds ${counted(atoms, 'atom')}.`,
          ...(reason === 'adopted' ? ['It was brought in with a recovery card. Approve only if you did that.'] : []),
          'Newer rules, narrowings and erasures stay in force. The store as it is now is backed up or set aside.',
        ],
        preview: restorePreview(services),
      };
    },
    async run(services, { input, cancel }) {
      const { custody, backups, paths, store } = services;
      const from = toRestore(services, input.backup);
      const not_kept = notKept(services);
      await custody.change(cancel, async () => {
        const keys = custody.held;
        await backups.inTurn(() =>
          stageRestore(paths, from, keys.key, (staged) => carrySettings(staged, settingsOf(store))),
        );
        return { keys };
      });
      return { ...backupRow(from.backup), not_kept };
    },
  },

  'backup remove': {
    propose(services, { input }) {
      const chosen = toRemove(services, input.backups);
      const left = services.backups.shelf.all().length - chosen.length;
      return {
        summary: chosen.map(({ facts }) => `Delete backup ${facts.id} of ${localDay(facts.createdAt)} for good.`),
        preview: [`That leaves ${counted(left, 'backup')}.`],
      };
    },
    async run(services, { input }) {
      const chosen = toRemove(services, input.backups);
      await services.backups.remove(chosen);
      return { removed: chosen.map(({ facts }) => facts.id), left: services.backups.shelf.all().length };
    },
  },

  'backup adopt': {
    async run({ backups }, { input }) {
      const { readCard, unknownCard } = await import('../custody/cards/card.ts');
      const backup = backups.shelf.find(input.file);
      const card = readCard(
        input.words,
        backup.cards.map(({ id }) => id),
      );
      const key = await keyInSlots(card, backup.cards);
      if (!key) throw unknownCard();
      return backupRow(await backups.inTurn(() => backups.shelf.adopt(backup, key, backups.holders)));
    },
  },
};
