import { DoryError, personRuns } from '../contract/errors.ts';
import type { Answer } from '../contract/verb-table.ts';
import type { KeptBackups } from '../custody/backups/backups.ts';
import {
  CARDS,
  cardsOf,
  isPinned,
  type PinnedCard,
  readCardFile,
  writeCardFile,
} from '../custody/cards/pinned-cards.ts';
import type { Custody } from '../custody/custody.ts';
import type { Reopen } from '../custody/reopening.ts';
import { type Clock, iso } from '../platform/clock.ts';
import type { Log } from '../platform/log.ts';
import type { Paths } from '../platform/paths.ts';
import type { Settings, Store } from '../store/store.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  paths: Paths;
  clock: Clock;
  log: Log;
  settings: Settings;
  custody: Custody;
  backups: KeptBackups;
  reopen: Reopen;
}

// Late, so that a start does not pay for the word list.
const cardModule = (): Promise<typeof import('../custody/cards/card.ts')> => import('../custody/cards/card.ts');
const recoveryModule = (): Promise<typeof import('../custody/recovery.ts')> => import('../custody/recovery.ts');

interface CardParts {
  paths: Paths;
  settings: Settings;
  custody: Custody;
}

/** While the store is shut, only the card file can tell. */
function cardsInForce({ custody, settings, paths }: CardParts): PinnedCard[] {
  return custody.state === 'open' ? cardsOf(settings) : readCardFile(paths);
}

export function cardState(needs: CardParts): Answer<'recovery manifest'>['card'] {
  const newest = cardsInForce(needs).at(-1);
  if (!newest) return 'none';
  return newest.confirmedAt === null ? 'issued' : 'confirmed';
}

function manifestOf(needs: Needs): Answer<'recovery manifest'> {
  const { paths, backups } = needs;
  const all = backups.shelf.all();
  const cards = cardsInForce(needs);
  return {
    card: cardState(needs),
    cards: cards.map((card) => ({
      card_id: card.id,
      issued_at: iso(card.issuedAt),
      confirmed_at: card.confirmedAt === null ? null : iso(card.confirmedAt),
      backups: all.filter((backup) => isPinned(card, backup.cards)).length,
    })),
    files: [paths.store, paths.cards, paths.ledgerHead],
    newest_backup: all.find((backup) => cards.some((card) => isPinned(card, backup.cards)))?.path ?? null,
  };
}

/** A start makes the card file and the backups follow the store again, whatever a crash leaves of this. */
async function pin(
  { store, paths, custody, backups, log }: Needs & { store: Store },
  cards: PinnedCard[],
): Promise<void> {
  store.write(() => {
    store.setSetting(CARDS, cards);
    writeCardFile(paths, cards, custody.held.key);
  });
  await backups.relabel().catch((error: unknown) => log.failure('backups not relabelled', error));
}

export const RECOVERY_HANDLERS: Handlers<'recovery manifest' | 'card check' | 'card recover', Needs> = {
  'recovery manifest': { run: manifestOf },

  'card check': { run: async (needs, { input }) => (await recoveryModule()).checkRecovery(needs, input) },
  'card recover': {
    run: async (needs, { input, cancel }) => (await recoveryModule()).recover(needs, input, cancel),
  },
};

export const CARD_HANDLERS: Handlers<'recovery reissue' | 'card confirm', Needs & { store: Store }> = {
  'recovery reissue': {
    propose: (needs) => ({
      summary: [
        'Show a new recovery card, once. Whoever has its words can open all of your memory, and approve as you.',
      ],
      preview: cardState(needs) === 'none' ? [] : ['Your earlier card works until you confirm the new one.'],
    }),
    async run(needs) {
      const { id, publicKey, words } = new (await cardModule()).Card();
      await pin(needs, [...cardsOf(needs.store), { id, publicKey, issuedAt: needs.clock(), confirmedAt: null }]);
      needs.log.note('card issued', { card: id });
      return { card_id: id, words, card: 'issued' };
    },
  },
  'card confirm': {
    async run(needs, { input }) {
      const { readCard, unknownCard } = await cardModule();
      const cards = cardsOf(needs.store);
      const newest = cards.at(-1);
      const remediation = [personRuns('reveal', 'recovery', 'reissue')];
      if (!newest) throw new DoryError('OPERATION_REFUSED', 'No recovery card has been issued.', { remediation });
      const card = readCard(
        input.words,
        cards.map(({ id }) => id),
      );
      if (!isPinned(card, cards)) throw unknownCard();
      if (!isPinned(card, [newest])) {
        const message = `That is an earlier card. It works until you confirm ${newest.id}, or issue and confirm another.`;
        throw new DoryError('OPERATION_REFUSED', message, { remediation });
      }
      await pin(needs, [{ ...newest, confirmedAt: newest.confirmedAt ?? needs.clock() }]);
      needs.log.note('card confirmed', { card: card.id, retired: cards.length - 1 });
      return manifestOf(needs);
    },
  },
};
