import { requireEnrolment } from '../consent/signature.ts';
import type { BackupRow } from '../contract/answers/backups.ts';
import { anyoneRuns, DoryError } from '../contract/errors.ts';
import { counted, localDay } from '../contract/plain-text.ts';
import type { Answer } from '../contract/verb-table.ts';
import type { Backup } from '../custody/backups/backup-file.ts';
import { type Backups, backupToRestore, type KeptBackups } from '../custody/backups/backups.ts';
import { keyInSlots } from '../custody/cards/pinned-cards.ts';
import type { Custody } from '../custody/custody.ts';
import type { Reopen } from '../custody/reopening.ts';
import { carrySettings } from '../custody/restore/settings.ts';
import { setAsideFolders, stageRestore } from '../custody/restore/staging.ts';
import { goesOnFrom, unreadableParts, unvouchedWarning } from '../custody/restore/vouching.ts';
import { tallyOfAll } from '../gate/details.ts';
import { heldSince, release } from '../gate/restore-hold.ts';
import type { Memory } from '../memory/memory.ts';
import { iso } from '../platform/clock.ts';
import type { Paths } from '../platform/paths.ts';
import type { Settings } from '../store/store.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  paths: Paths;
  settings: Settings;
  custody: Custody;
  backups: KeptBackups;
  reopen: Reopen;
  /** It is missing while the store is shut. */
  memory?: Memory;
}

type Check = Answer<'backup verify'>['backups'][number];

export function backupRow({ facts, path, bytes, cards }: Backup): BackupRow {
  const { id, createdAt, reason, format, atoms, rules, disclosures } = facts;
  return {
    ...{ backup_id: id, created_at: iso(createdAt), reason, path, bytes, store_format: format },
    ...{ atoms, rules, disclosures, cards: cards.map((card) => card.id) },
  };
}

function awaited({ settings }: Needs): number {
  const takenAt = heldSince(settings);
  if (takenAt !== undefined) return takenAt;
  throw new DoryError('OPERATION_REFUSED', 'No restored backup is waiting for approval.');
}

function toRemove({ backups }: Needs, ids: readonly string[]): Backup[] {
  const all = backups.shelf.all();
  if (ids.every((id) => all.some(({ facts }) => facts.id === id)))
    return all.filter(({ facts }) => ids.includes(facts.id));
  throw new DoryError('NOT_FOUND', 'No backup has that id.', { remediation: [anyoneRuns('read', 'backup', 'list')] });
}

export const BACKUP_HANDLERS: Handlers<'backup list' | 'backup verify' | 'backup restore' | 'backup adopt', Needs> = {
  'backup list': {
    run({ backups, paths }) {
      const { backups: all, broken } = backups.shelf.survey();
      return { backups: all.map(backupRow), broken, set_aside: setAsideFolders(paths) };
    },
  },

  'backup verify': {
    run: (needs, { input }) =>
      needs.backups.inTurn(async () => {
        const { shelf } = needs.backups;
        const { backups, broken } = input.backup ? { backups: [shelf.find(input.backup)], broken: [] } : shelf.survey();
        const checks = broken.map((path): Check => ({ backup_id: null, path, state: 'damaged' }));
        for (const backup of backups)
          checks.push({ backup_id: backup.facts.id, path: backup.path, state: await needs.backups.check(backup) });
        return { ok: checks.every(({ state }) => state === 'sound'), backups: checks };
      }),
  },

  'backup restore': {
    async propose(needs, { input }) {
      const { paths, custody, memory } = needs;
      const lost = await unreadableParts(needs, custody.keys);
      const from = backupToRestore(needs.backups, custody.keys, input.backup);
      const { id, createdAt, atoms, reason } = from.backup.facts;
      return {
        summary: [
          `Replace all that Dory remembers with backup ${id} of ${localDay(createdAt)}.`,
          lost.length === 0 && goesOnFrom(paths, custody.keys, from)
            ? 'Newer rules, narrowings and erasures stay in force.'
            : unvouchedWarning(createdAt),
          ...(reason === 'adopted' ? ['It was brought in with a recovery card. Approve only if you did that.'] : []),
          'The store as it is now is backed up or set aside. Connected sources are read again from where the backup ends.',
        ],
        preview:
          lost.length > 0 ? [`These cannot be read whole, so changes to them may be lost: ${lost.join(', ')}.`] : [],
        details: () => [
          `The backup holds ${counted(atoms, 'atom')}${memory ? `, and the store ${memory.atoms.count} now` : ''}.`,
        ],
      };
    },
    async run(needs, { input, cancel }) {
      const { custody, backups, paths, settings, reopen } = needs;
      // Before any waiting, while the newest backup is still the one that was approved.
      const from = backupToRestore(needs.backups, needs.custody.keys, input.backup);
      const not_kept = await unreadableParts(needs, custody.keys);
      await reopen(cancel, async () => {
        const keys = custody.held;
        await backups.inTurn(() =>
          stageRestore(paths, backups.shelf, from, keys.key, (staged) => {
            carrySettings(staged, settings.allSettings());
            // The person has just approved this backup with its date before them.
            release(staged);
          }),
        );
        return { keys };
      });
      return { ...backupRow(from.backup), not_kept };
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

export const BACKUP_TAKING_HANDLERS: Handlers<
  'backup create' | 'backup accept' | 'backup remove',
  Needs & { backups: Backups; memory: Memory }
> = {
  'backup accept': {
    propose(needs) {
      const takenAt = awaited(needs);
      return {
        summary: [`Let assistants hear the restored backup of ${localDay(takenAt)}.`, unvouchedWarning(takenAt)],
        details: () => [`The store holds ${tallyOfAll(needs.memory)}.`],
      };
    },
    run(needs) {
      const takenAt = awaited(needs);
      release(needs.settings);
      return { backup_created_at: iso(takenAt) };
    },
  },
  'backup create': {
    async run({ backups, settings }) {
      requireEnrolment(settings);
      return backupRow(await backups.create('requested'));
    },
  },
  'backup remove': {
    propose(needs, { input }) {
      const chosen = toRemove(needs, input.backups);
      const left = needs.backups.shelf.all().length - chosen.length;
      return {
        summary: chosen.map(({ facts }) => `Delete backup ${facts.id} of ${localDay(facts.createdAt)} for good.`),
        preview: [`That leaves ${counted(left, 'backup')}.`],
      };
    },
    async run(needs, { input }) {
      const chosen = toRemove(needs, input.backups);
      await needs.backups.remove(chosen);
      return { removed: chosen.map(({ facts }) => facts.id), left: needs.backups.shelf.all().length };
    },
  },
};
