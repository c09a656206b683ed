import { DoryError, personRuns } from '../contract/errors.ts';
import type { Answer } from '../contract/verb-table.ts';
import {
  CARDS,
  cardsOf,
  isPinned,
  type PinnedCard,
  readCardFile,
  writeCardFile,
} from '../custody/cards/pinned-cards.ts';
import type { Services } from '../daemon/services.ts';
import { iso } from '../platform/clock.ts';
import type { Handlers } from './handler.ts';

export type RecoveryVerb = 'recovery manifest' | 'recovery reissue' | 'card confirm' | 'card check' | 'card recover';

// Late, so that a start does not pay for the word list.
const cardModule = (): Promise<typeof import('../custody/cards/card.ts')> => import('../custody/cards/card.ts');
const recoveryModule = (): Promise<typeof import('../custody/recovery.ts')> => import('../custody/recovery.ts');

/** While the store is shut, only the card file can tell. */
function cardsInForce({ store, paths }: Services): PinnedCard[] {
  return store.standsIn ? readCardFile(paths) : cardsOf(store);
}

export function cardState(services: Services): Answer<'recovery manifest'>['card'] {
  const newest = cardsInForce(services).at(-1);
  if (!newest) return 'none';
  return newest.confirmedAt === null ? 'issued' : 'confirmed';
}

function manifestOf(services: Services): Answer<'recovery manifest'> {
  const { paths, backups } = services;
  const all = backups.shelf.all();
  const cards = cardsInForce(services);
  return {
    card: cardState(services),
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
async function pin({ store, paths, custody, backups, log }: Services, cards: PinnedCard[]): Promise<void> {
  store.write(() => {
    store.setSetting(CARDS, cards);
    writeCardFile(paths, cards, custody.held.key);
  });
  await backups.relabel().catch((error: unknown) => log.failure('backups not relabelled', error));
}

export const RECOVERY_HANDLERS: Handlers<RecoveryVerb> = {
  'recovery manifest': { run: manifestOf },

  'recovery reissue': {
    propose: (services) => ({
      summary: [
        'Show a new recovery card, once. Whoever has its words can open all of your memory, and approve as you.',
      ],
      preview: cardState(services) === 'none' ? [] : ['Your earlier card works until you confirm the new one.'],
    }),
    async run(services) {
      const { id, publicKey, words } = new (await cardModule()).Card();
      await pin(services, [
        ...cardsOf(services.store),
        { id, publicKey, issuedAt: services.clock(), confirmedAt: null },
      ]);
      services.log.note('card issued', { card: id });
      return { card_id: id, words, card: 'issued' };
    },
  },

  'card confirm': {
    async run(services, { input }) {
      const { readCard, unknownCard } = await cardModule();
      const cards = cardsOf(services.store);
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
      await pin(services, [{ ...newest, confirmedAt: newest.confirmedAt ?? services.clock() }]);
      services.log.note('card confirmed', { card: card.id, retired: cards.length - 1 });
      return manifestOf(services);
    },
  },

  'card check': { run: async (services, { input }) => (await recoveryModule()).checkRecovery(services, input) },
  'card recover': {
    run: async (services, { input, cancel }) => (await recoveryModule()).recover(services, input, cancel),
  },
};
