import { enclaveObstacle } from '../consent/enclave-approver.ts';
import { passphraseCost } from '../consent/passphrase-approver.ts';
import type { Protection } from '../contract/choices.ts';
import { DoryError, personRuns } from '../contract/errors.ts';
import { counted } from '../contract/plain-text.ts';
import type { Answer } from '../contract/verb-table.ts';
import type { KeptBackups } from '../custody/backups/backups.ts';
import type { Custody } from '../custody/custody.ts';
import { type Keeper, keeperOnFile, newKeychainItem } from '../custody/keeper.ts';
import { newPresence } from '../custody/presence.ts';
import type { Reopen } from '../custody/reopening.ts';
import { retiredItems, undeletedText } from '../custody/retired-items.ts';
import { beginRotation, withPrevious } from '../custody/rotation.ts';
import { heldSince } from '../gate/restore-hold.ts';
import { type Clock, DAY, iso } from '../platform/clock.ts';
import type { Log } from '../platform/log.ts';
import { loadMac } from '../platform/mac.ts';
import type { Paths } from '../platform/paths.ts';
import type { Settings } from '../store/store.ts';
import type { Handlers } from './handler.ts';
import { cardState } from './recovery.ts';

interface Needs {
  paths: Paths;
  clock: Clock;
  log: Log;
  settings: Settings;
  custody: Custody;
  backups: KeptBackups;
  reopen: Reopen;
}

const STALE_DAYS = 3;

const PROTECTION_TEXTS: Record<Protection, string> = {
  file: 'Keep the store key in a file, which any program that you run can read. Dory opens by itself.',
  keychain: 'Keep the store key in the Keychain. Dory opens by itself.',
  presence: 'Let only you open the store. After each start of doryd, Dory says nothing until you run `dory unlock`.',
};

export function keysStatus(needs: Needs): Answer<'keys status'> {
  const { custody, backups, paths, clock } = needs;
  const keeper = custody.keys?.keeper ?? keeperOnFile(paths);
  const card = cardState(needs);
  const all = backups.shelf.all();
  const last = all.find((backup) => !custody.keys || backups.keyOf(backup))?.facts.createdAt;
  const days = Math.floor((clock() - (last ?? clock())) / DAY);
  const behind = backups.behind.filter((id) => all.some(({ facts }) => facts.id === id));
  const warnings = [
    custody.awaitsKeychain && custody.refusal?.message,
    ...retiredItems(paths).map((account) => `${undeletedText(account)} Run \`dory daemon restart\` afterwards.`),
    card === 'none' && 'There is no recovery card, so a lost key would lose all. Run `dory recovery reissue`.',
    card === 'issued' && 'The newest recovery card is not confirmed. Run `dory recovery confirm`.',
    backups.failure && `The last backup failed (${backups.failure}). Run \`dory backup create\` to see why.`,
    behind.length > 0 &&
      `${counted(behind.length, 'backup')} could not take on your later rules and erasures. Make room on the disk, or run \`dory backup remove ${behind.join(' ')}\`.`,
    heldSince(needs.settings) !== undefined &&
      'Dory says nothing from the restored backup until you have approved it. Run `dory backup accept`.',
    days >= STALE_DAYS && `The newest backup is ${counted(days, 'day')} old. Run \`dory backup create\`.`,
  ];
  return {
    state: custody.state,
    protection: keeper.protection,
    unlocked_by: keeper.protection === 'presence' ? keeper.by : null,
    card,
    backups: all.length,
    last_backup_at: last === undefined ? null : iso(last),
    warnings: warnings.filter((warning) => typeof warning === 'string'),
  };
}

/** Every change of keeper is a rotation too, or a copy of the key from its old place would still open the store. */
async function rotate(
  needs: Needs,
  cancel: AbortSignal,
  keeper: () => Promise<Keeper>,
): Promise<Answer<'keys status'>> {
  const { custody, paths, log } = needs;
  await needs.reopen(cancel, async () => ({ keys: await beginRotation(paths, custody.held, await keeper()) }));
  log.note('key rotated', { protection: custody.held.keeper.protection });
  return keysStatus(needs);
}

export const KEY_HANDLERS: Handlers<'keys status' | 'keys unlock', Needs> = {
  'keys status': {
    async run(needs) {
      const status = keysStatus(needs);
      if (status.state === 'locked') status.enclave_obstacle = await enclaveObstacle();
      if (needs.custody.keys?.previous)
        status.warnings.push('A key rotation could not be finished. Run `dory keys rotate` to see why.');
      return status;
    },
  },

  'keys unlock': {
    async run(needs, { input, cancel }) {
      const { custody, paths, log } = needs;
      if (custody.state === 'open') return keysStatus(needs);
      await needs.reopen(cancel, async () => {
        const { sealed, ...keeper } = keeperOnFile(paths);
        if (keeper.protection !== 'presence' || custody.keys) return { keys: custody.keys };
        const key = await custody.unlocker.unwrap(keeper, sealed as string, input.passphrase, cancel);
        log.note('unlocked', { by: keeper.by });
        return { keys: withPrevious(paths, { key, keeper }) };
      });
      return { ...keysStatus(needs), state: 'open' };
    },
  },
};

export const ROTATION_HANDLERS: Handlers<'keys rotate' | 'keys protect', Needs> = {
  'keys rotate': {
    propose: () => ({
      summary: [
        'Encrypt the store under a new key. Your recovery card and the backups in the Dory home go on working.',
      ],
    }),
    run(needs, { cancel }) {
      const { keeper } = needs.custody.held;
      return rotate(needs, cancel, async () => (keeper.protection === 'keychain' ? newKeychainItem() : keeper));
    },
  },
  'keys protect': {
    async propose(needs, { input: { protection } }) {
      const { mac, reason } = await loadMac();
      if (protection === 'keychain' && !mac) throw new DoryError('OPERATION_REFUSED', reason);
      if (needs.custody.held.previous) {
        throw new DoryError('OPERATION_REFUSED', 'An earlier key rotation must be finished first.', {
          remediation: [personRuns('grant', 'keys', 'rotate')],
        });
      }
      const unguarded = protection === 'presence' && cardState(needs) === 'none';
      return {
        summary: [PROTECTION_TEXTS[protection], 'The store is encrypted under a new key for that.'],
        preview: unguarded ? ['You have no recovery card yet: without one, a lost passphrase or Mac loses all.'] : [],
      };
    },
    run: (needs, { input: { protection }, passphrase, cancel }) =>
      rotate(needs, cancel, async () => {
        if (protection === 'presence') return newPresence(passphrase, passphraseCost(needs.settings), cancel);
        return protection === 'keychain' ? newKeychainItem() : { protection };
      }),
  },
};
