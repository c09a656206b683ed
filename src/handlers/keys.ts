import { passphraseCost } from '../consent/passphrase-approver.ts';
import { DoryError, personRuns } from '../contract/errors.ts';
import { counted } from '../contract/plain-text.ts';
import type { Answer } from '../contract/verb-table.ts';
import type { Protection } from '../contract/verbs/keys.ts';
import { type Keeper, keeperOnFile, newKeychainItem } from '../custody/keeper.ts';
import { newPresence } from '../custody/presence.ts';
import { beginRotation, withPrevious } from '../custody/rotation.ts';
import type { Services } from '../daemon/services.ts';
import { DAY, iso } from '../platform/clock.ts';
import { loadMac } from '../platform/mac.ts';
import type { Handlers } from './handler.ts';
import { cardState, RECOVERY_HANDLERS, type RecoveryVerb } from './recovery.ts';

const STALE_DAYS = 3;

const PROTECTION_TEXTS: Record<Protection, string> = {
  file: 'Keep the store key in a file, which any program that you run can read. Dory opens by itself.',
  keychain: 'Keep the store key in the Keychain. Dory opens by itself.',
  presence: 'Let only you open the store. After each start of doryd, Dory says nothing until you run `dory unlock`.',
};

export function keysStatus(services: Services): Answer<'keys status'> {
  const { custody, backups, paths, clock } = services;
  const keeper = custody.keys?.keeper ?? keeperOnFile(paths);
  const card = cardState(services);
  const all = backups.shelf.all();
  const last = all.find((backup) => !custody.keys || backups.keyOf(backup))?.facts.createdAt;
  const days = Math.floor((clock() - (last ?? clock())) / DAY);
  const warnings = [
    card === 'none' && 'There is no recovery card, so a lost key would lose all. Run `dory recovery reissue`.',
    card === 'issued' && 'The newest recovery card is not confirmed. Run `dory recovery confirm`.',
    backups.failure && `The last backup failed (${backups.failure}). Run \`dory backup create\` to see why.`,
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
  services: Services,
  cancel: AbortSignal,
  keeper: () => Promise<Keeper>,
): Promise<Answer<'keys status'>> {
  const { custody, paths, log } = services;
  await custody.change(cancel, async () => ({ keys: await beginRotation(paths, custody.held, await keeper()) }));
  log.note('key rotated', { protection: custody.held.keeper.protection });
  return keysStatus(services);
}

export const KEY_HANDLERS: Handlers<'keys status' | 'keys rotate' | 'keys protect' | 'keys unlock' | RecoveryVerb> = {
  ...RECOVERY_HANDLERS,
  'keys status': {
    run(services) {
      const status = keysStatus(services);
      if (services.custody.keys?.previous)
        status.warnings.push('A key rotation could not be finished. Run `dory keys rotate` to see why.');
      return status;
    },
  },

  'keys rotate': {
    propose: () => ({
      summary: [
        'Encrypt the store under a new key. Your recovery card and the backups in the Dory home go on working.',
      ],
    }),
    run(services, { cancel }) {
      const { keeper } = services.custody.held;
      return rotate(services, cancel, async () => (keeper.protection === 'keychain' ? newKeychainItem() : keeper));
    },
  },

  'keys protect': {
    async propose(services, { input: { protection } }) {
      const { mac, reason } = await loadMac();
      if (protection === 'keychain' && !mac) throw new DoryError('OPERATION_REFUSED', reason);
      if (services.custody.held.previous) {
        throw new DoryError('OPERATION_REFUSED', 'An earlier key rotation must be finished first.', {
          remediation: [personRuns('grant', 'keys', 'rotate')],
        });
      }
      const unguarded = protection === 'presence' && cardState(services) === 'none';
      return {
        summary: [PROTECTION_TEXTS[protection], 'The store is encrypted under a new key for that.'],
        preview: unguarded ? ['You have no recovery card yet: without one, a lost passphrase or Mac loses all.'] : [],
      };
    },
    run: (services, { input: { protection }, passphrase, cancel }) =>
      rotate(services, cancel, async () => {
        if (protection === 'presence') return newPresence(passphrase, passphraseCost(services.store), cancel);
        return protection === 'keychain' ? newKeychainItem() : { protection };
      }),
  },

  'keys unlock': {
    async run(services, { input, cancel }) {
      const { custody, paths, log } = services;
      if (custody.state === 'open') return keysStatus(services);
      await custody.change(cancel, async () => {
        const { sealed, ...keeper } = keeperOnFile(paths);
        if (keeper.protection !== 'presence' || custody.keys) return { keys: custody.keys };
        const key = await custody.unlocker.unwrap(keeper, sealed as string, input.passphrase, cancel);
        log.note('unlocked', { by: keeper.by });
        return { keys: withPrevious(paths, { key, keeper }) };
      });
      return { ...keysStatus(services), state: 'open' };
    },
  },
};
