import { existsSync } from 'node:fs';
import { Approver, checkCandidate, type NewApprover } from '../consent/approver.ts';
import { enclaveObstacle } from '../consent/enclave-approver.ts';
import { SCRYPT_COST } from '../consent/passphrase.ts';
import { DoryError, personRuns } from '../contract/errors.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import { hold } from '../gate/restore-hold.ts';
import { type Clock, iso } from '../platform/clock.ts';
import type { Log } from '../platform/log.ts';
import type { Paths } from '../platform/paths.ts';
import { glanceAt } from '../store/remains.ts';
import { MIGRATIONS } from '../store/schema.ts';
import type { Settings, Store } from '../store/store.ts';
import type { Backup, OpenedBackup } from './backups/backup-file.ts';
import { type KeptBackups, LAST_SCHEDULED } from './backups/backups.ts';
import { offThread } from './backups/copying.ts';
import { blaming } from './backups/shelf.ts';
import { type Card, readCard, unknownCard } from './cards/card.ts';
import { CARDS, cardsAmong, cardsOf, isPinned, keyInSlots, readCardFile } from './cards/pinned-cards.ts';
import type { Custody } from './custody.ts';
import { defaultKeeper, firstKey } from './keeper.ts';
import { newPresence } from './presence.ts';
import type { Reopen } from './reopening.ts';
import { PROTECTION } from './restore/settings.ts';
import { setAside, stageRestore } from './restore/staging.ts';
import { goesOnFrom, unreadableParts } from './restore/vouching.ts';
import { beginRotation, everyKey, type Keys, withPrevious } from './rotation.ts';

export interface RecoveryParts {
  paths: Paths;
  clock: Clock;
  log: Log;
  settings: Settings;
  custody: Custody;
  backups: KeptBackups;
  reopen: Reopen;
}

interface Recovery {
  card: Card;
  /** Those of the store that is there; null if nothing opens it, or there is none. */
  keys: Keys | null;
  /** Null where the store itself will do. */
  from: OpenedBackup | null;
  /** The person had chosen presence. */
  presence: boolean;
}

function anotherStore(file: string | undefined): DoryError {
  if (!file) return unknownCard();
  return new DoryError('RECOVERY_CARD_UNKNOWN', 'This home holds another store, which that card has no say over.', {
    hint: 'Its own approver can replace it with `dory backup restore`. Or set DORY_HOME to an empty folder.',
    remediation: [personRuns('widen', 'backup', 'restore', file)],
  });
}

async function firstOpened(card: Card, backups: readonly Backup[]): Promise<OpenedBackup> {
  for (const backup of backups) {
    const key = await keyInSlots(card, backup.cards);
    if (key) return { backup, key };
  }
  throw new DoryError('NOT_FOUND', 'There is no store here that the card opens, and no backup.', {
    hint: 'Name a backup: dory recovery restore --from <file>',
  });
}

/**
 * Works out what the words open, and changes nothing. Anyone can seal a key to a card of their own, so a card is
 * authority only where the store pins it, or where no readable store is there to lose.
 */
async function plan(parts: RecoveryParts, { words, from: file }: Input<'card check'>): Promise<Recovery> {
  const { paths, custody, backups, settings: current } = parts;
  const slots = readCardFile(paths);
  const shelved = backups.shelf.all().filter(({ facts }) => facts.reason !== 'adopted');
  const offered = file ? [backups.shelf.find(file)] : shelved.filter(({ facts }) => facts.format <= MIGRATIONS.length);
  const known = [...slots, ...cardsOf(current), ...offered.flatMap(({ cards }) => cards)];
  const card = readCard(
    words,
    known.map(({ id }) => id),
  );

  const unsealed = await keyInSlots(card, slots);
  const keys = custody.keys ?? (unsealed && withPrevious(paths, { key: unsealed, keeper: { protection: 'file' } }));
  const live = glanceAt(paths.store, everyKey(keys));
  const enrolled = live?.settings?.has('approver') ? live.settings : null;
  if (enrolled && !isPinned(card, cardsAmong(enrolled))) throw anotherStore(file);
  if (enrolled && !file && custody.state !== 'damaged' && custody.state !== 'too_new')
    return { card, keys, from: null, presence: enrolled.get(PROTECTION) === 'presence' };

  const from = await firstOpened(card, offered);
  const { backup, key } = from;
  if (!live?.settings && existsSync(paths.store)) {
    const ours = custody.keys
      ? unsealed?.equals(custody.keys.key) || (backup.facts.reason !== 'adopted' && backups.keyOf(backup))
      : live || shelved.some(({ path }) => path === backup.path);
    if (!ours) throw anotherStore(backup.path);
  }
  await offThread('inspect', { path: backup.path, key }).catch(blaming(backup));
  const settings = enrolled ?? glanceAt(backup.path, [key])?.settings;
  return { card, keys: live ? keys : custody.keys, from, presence: settings?.get(PROTECTION) === 'presence' };
}

async function outcomeOf(
  parts: RecoveryParts,
  { card, keys, from, presence }: Recovery,
): Promise<Answer<'recovery restore'>> {
  return {
    card_id: card.id,
    backup_id: from?.backup.facts.id ?? null,
    backup_created_at: from && iso(from.backup.facts.createdAt),
    awaits_approval:
      from !== null && !(goesOnFrom(parts.paths, keys, from) && (await unreadableParts(parts, keys)).length === 0),
    approver: (await enclaveObstacle()) ? 'passphrase' : 'enclave',
    protection: presence ? 'presence' : (await defaultKeeper()).protection,
  };
}

export async function checkRecovery(parts: RecoveryParts, input: Input<'card check'>): Promise<Answer<'card check'>> {
  return outcomeOf(parts, await plan(parts, input));
}

/** On the store as it was opened, whose own list of cards has the last word. */
async function enrolBy(
  card: Card,
  candidate: NewApprover,
  { clock, log }: RecoveryParts,
  { store, backups }: { store: Store; backups: KeptBackups },
): Promise<void> {
  if (!isPinned(card, cardsOf(store))) throw unknownCard();
  await new Approver(store, clock).replace(candidate);
  // Should the store be damaged later, the newest backup says who the approver is.
  store.dropSetting(LAST_SCHEDULED);
  await backups.shelf.relabel((backup) => backups.keyOf(backup) ?? keyInSlots(card, backup.cards), backups.holders);
  log.note('recovered', { card: card.id });
}

/** Opens the store with a card, under a new key, since nobody knows who has the old one. */
export async function recover(
  parts: RecoveryParts,
  { passphrase, terminal, ...input }: Input<'card recover'>,
  cancel: AbortSignal,
): Promise<Answer<'card recover'>> {
  const { paths, custody, clock, reopen } = parts;
  let outcome!: Answer<'card recover'>;
  await reopen(cancel, async () => {
    // In here, so that no other change can replace the keys that it finds.
    const recovery = await plan(parts, input);
    const { card, from } = recovery;
    await checkCandidate(passphrase);
    outcome = await outcomeOf(parts, recovery);
    const keeper = recovery.presence ? await newPresence(passphrase, SCRYPT_COST, cancel) : await defaultKeeper();
    if (!recovery.keys) setAside(paths, paths.key, paths.previousKey);
    const keys = recovery.keys
      ? await beginRotation(paths, recovery.keys, keeper)
      : { ...(await firstKey(paths, keeper)), previous: null };
    custody.keys = keys;
    const pinned = { id: card.id, publicKey: card.publicKey, issuedAt: clock(), confirmedAt: clock() };
    if (from) {
      await parts.backups.inTurn(() =>
        stageRestore(paths, custody.shelf, from, keys.key, (staged) => {
          staged.setSetting(CARDS, [pinned]);
          if (outcome.awaits_approval) hold(staged, from.backup.facts.createdAt);
        }),
      );
    }
    // The ledger's head is a file that may not have come along to a new machine.
    const epoch = !from && !existsSync(paths.ledgerHead);
    return { keys, epoch, first: (opened) => enrolBy(card, { passphrase, terminal, cancel }, parts, opened) };
  });
  return outcome;
}
