import type { Answers } from '../../src/contract/answers/index.ts';
import type { KEY_ANSWERS } from '../../src/contract/answers/keys.ts';
import { counted } from '../../src/contract/plain-text.ts';
import { day, dayAndTime, facts, paragraphs, type Renderers, table } from './layout.ts';

type Status = Answers['dory-cli-keys/1'];

const STATES: Record<Status['state'], string> = {
  open: 'open',
  locked: 'locked: run `dory unlock`',
  key_missing: 'without its key: put store.key back, or run `dory recovery restore`',
  damaged: 'damaged: run `dory backup restore`',
  too_new: 'written by a newer Dory: install that again, or run `dory backup restore`',
  failed: 'could not be opened: `dory status` says why',
};
const CARDS: Record<Status['card'], string> = { none: 'none', issued: 'issued, not confirmed', confirmed: 'confirmed' };
const PER_ROW = 3;

function keyText(protection: Status['protection'], by: Status['unlocked_by']): string {
  if (protection === 'presence') return `wrapped by ${by === 'enclave' ? 'the Secure Enclave' : 'your passphrase'}`;
  return protection === 'file' ? 'in a file that only your account can read' : 'in the Keychain';
}

export function cardText(id: string, words: string[]): string {
  const cells = words.map((word, at) => `${String(at + 1).padStart(2)}. ${word.padEnd(10)}`);
  const rows = cells.flatMap((_, at) =>
    at % PER_ROW === 0
      ? cells
          .slice(at, at + PER_ROW)
          .join('')
          .trimEnd()
      : [],
  );
  return paragraphs(
    `Dory recovery card ${id}`,
    rows.join('\n'),
    'Write the words on paper, and keep it away from this computer.\nThey are shown only now, and they open all of your memory.',
  );
}

export const KEY_RENDERERS: Renderers<keyof typeof KEY_ANSWERS> = {
  'dory-cli-keys/1': ({ state, protection, unlocked_by, card, backups, last_backup_at, warnings }) =>
    paragraphs(
      facts([
        ['Store', STATES[state]],
        ['Key', state !== 'key_missing' && `${protection}: ${keyText(protection, unlocked_by)}`],
        ['Recovery card', CARDS[card]],
        ['Backups', last_backup_at ? `${backups}, the newest of ${dayAndTime(last_backup_at)}` : backups],
      ]),
      warnings.join('\n'),
    ),
  'dory-cli-recovery/1': ({ card, cards, files, newest_backup }) =>
    card === 'none'
      ? 'There is no recovery card. `dory recovery reissue` shows one.'
      : paragraphs(
          table(
            ['CARD', 'ISSUED', 'CONFIRMED', 'OPENS'],
            cards.map(({ card_id, issued_at, confirmed_at, backups }) => [
              card_id,
              day(issued_at),
              confirmed_at ? day(confirmed_at) : 'not yet',
              `the store and ${counted(backups, 'backup')}`,
            ]),
          ),
          card === 'issued' && 'Confirm the newest with `dory recovery confirm`.',
          newest_backup
            ? `On another machine you need the card and a backup, such as\n  ${newest_backup}`
            : `On another machine you need the card and a backup, or else\n  ${files.join('\n  ')}`,
        ),
  'dory-cli-recovery-card/1': ({ card_id, words, card }) =>
    paragraphs(
      words && cardText(card_id, words),
      card === 'confirmed'
        ? `Recovery card ${card_id} is confirmed, and is now your only one.`
        : 'The card is not confirmed yet. Type its words back with `dory recovery confirm`.',
    ),
  'dory-cli-recovery-restore/1': ({ backup_id, backup_created_at, awaits_approval, approver, protection }) =>
    [
      `${backup_created_at ? `Backup ${backup_id} of ${dayAndTime(backup_created_at)} is restored` : 'The store is open'}, under a new key ${keyText(protection, approver)}.`,
      `You now approve with ${approver === 'enclave' ? 'Touch ID' : 'your new passphrase'}. The card goes on working.`,
      ...(awaits_approval
        ? [
            'What you erased or narrowed after that date may be back, so Dory says nothing yet.',
            'Add those rules again, and then run `dory backup accept`.',
          ]
        : []),
    ].join('\n'),
};
