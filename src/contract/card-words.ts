export const CARD_LENGTH = 12;

/** The most that is read as a card, with whatever was copied around its words. */
export const LONGEST_CARD_TEXT = 4000;

const NUMBERED = /(?<![\p{L}\p{N}_-])(\d{1,2})[\s.):,-]{0,8}(\p{L}+)/gu;
const TITLE = /^(?:[^\d\r\n]*:|.*recovery card(?:\s+card_\w+)?)/;

/** The words of a card as people type or paste it. Numbers give the order, so columns and a title do no harm. */
export function cardWordsIn(typed: string): string[] {
  const text = typed.normalize('NFKC').toLowerCase().trim();
  const numbered = new Map([...text.matchAll(NUMBERED)].map(([, place, word]) => [Number(place), word as string]));
  const inOrder = Array.from({ length: CARD_LENGTH }, (_, at) => numbered.get(at + 1) ?? []).flat();
  return inOrder.length === CARD_LENGTH ? inOrder : (text.replace(TITLE, '').match(/\p{L}+/gu) ?? []);
}
