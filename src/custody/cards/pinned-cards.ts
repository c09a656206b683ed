import { readFileSync } from 'node:fs';
import { writeDurably } from '../../platform/durable-files.ts';
import type { Paths } from '../../platform/paths.ts';
import type { Settings } from '../../store/store.ts';
import { type SeededKey, seal, unseal } from './wrapping.ts';

/** The store's setting that lists the cards in force, the oldest first. It alone says whose words are authority. */
export const CARDS = 'recovery cards';

export interface PinnedCard {
  id: string;
  publicKey: string;
  issuedAt: number;
  confirmedAt: number | null;
}

/** A key as it is kept for one card, outside the store. */
export interface CardSlot extends PinnedCard {
  sealed: string;
}

export function pinOf({ id, publicKey, issuedAt, confirmedAt }: PinnedCard): PinnedCard {
  return { id, publicKey, issuedAt, confirmedAt };
}

export function cardsOf(settings: Settings): PinnedCard[] {
  return settings.setting<PinnedCard[]>(CARDS) ?? [];
}

/** As `cardsOf`, for a store that is read without being opened. */
export function cardsAmong(settings: ReadonlyMap<string, unknown> | null | undefined): PinnedCard[] {
  return (settings?.get(CARDS) as PinnedCard[] | undefined) ?? [];
}

export function slotsFor(cards: readonly PinnedCard[], key: Buffer): CardSlot[] {
  return cards.map((card) => ({ ...pinOf(card), sealed: seal(card.publicKey, key, 'recovery') }));
}

export function isPinned(card: { publicKey: string }, cards: readonly PinnedCard[]): boolean {
  return cards.some(({ publicKey }) => publicKey === card.publicKey);
}

export async function keyInSlots(card: SeededKey, slots: readonly CardSlot[]): Promise<Buffer | null> {
  const slot = slots.find(({ publicKey }) => publicKey === card.publicKey);
  return slot ? unseal(card, slot.sealed, 'recovery') : null;
}

export function isSlot(slot: CardSlot | null): boolean {
  const texts = [slot?.id, slot?.publicKey, slot?.sealed];
  return texts.every((text) => typeof text === 'string') && [slot?.issuedAt, slot?.confirmedAt ?? 0].every(isMoment);
}

/** recovery.json, which anyone could have written. A missing or damaged one has no cards. */
export function readCardFile(paths: Paths): CardSlot[] {
  try {
    return (JSON.parse(readFileSync(paths.cards, 'utf8')) as { cards: CardSlot[] }).cards.filter(isSlot);
  } catch {
    return [];
  }
}

export function writeCardFile(paths: Paths, cards: readonly PinnedCard[], key: Buffer): void {
  if (cards.length > 0) writeDurably(paths.cards, `${JSON.stringify({ cards: slotsFor(cards, key) })}\n`);
}

export function isMoment(value: unknown): boolean {
  return typeof value === 'number' && !Number.isNaN(new Date(value).getTime());
}
