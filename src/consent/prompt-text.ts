import type { Effect } from '../contract/effects.ts';
import { plainText } from '../contract/plain-text.ts';
import { changeOf, type Intent } from './intents.ts';

/** About what the dialog can show without growing past a small screen. */
const LONGEST_LINE = 200;
const MOST_LINES = 6;

const CONSEQUENCES: Partial<Record<Effect, string>> = {
  reveal: 'show private memory to the program that asks',
  erase: 'erase memory for good',
  widen: 'let assistants hear more',
  grant: 'read or reach more',
  spend: 'spend on a model',
};

/** One line in which nothing is invisible, stacked or padded, and no mark can pass for the end of a quotation. */
function flattened(text: string): string[] {
  return [
    ...plainText(text)
      .normalize('NFKC')
      .replace(/[\p{Default_Ignorable_Code_Point}\p{Cf}]/gu, '')
      .replace(/(\p{M}{2})\p{M}+/gu, '$1')
      .replace(/[\s\u2800]+/g, ' ')
      .replace(/[\p{Quotation_Mark}\u02ba\u02ee\u2032\u275d\u275e\u3003]+/gu, "'")
      .trim(),
  ];
}

/** The end is kept too, so that a long name does not push out what follows it. */
function quoted(letters: string[]): string {
  const half = LONGEST_LINE / 2;
  const kept = letters.length > LONGEST_LINE ? [...letters.slice(0, half), ' … ', ...letters.slice(-half)] : letters;
  return `“${kept.join('')}”`;
}

const distinct = (words: string[]): string[] => [...new Set(words)];

/**
 * What the Touch ID dialog says. The first line comes from the verb table alone, and covers every intent. Whatever a
 * caller can have chosen follows it, in quotation marks that it cannot close. `details` has the private lines of
 * each intent, which come straight after its first.
 */
export function promptText(intents: readonly Intent[], details: readonly string[][] = []): string {
  const consequences = distinct(intents.map(({ effect }) => CONSEQUENCES[effect] ?? 'change how it is set up'));
  const verbs = distinct(intents.map(({ verb }) => `dory ${verb}`)).join(', ');
  const count = intents.length === 1 ? '' : `${intents.length} changes: `;
  const changes = intents.map(changeOf);
  // The first line of each change comes before the second of any, so that a wordy one cannot hide the next.
  const lines = changes.flatMap(({ summary }, at) =>
    summary.toSpliced(1, 0, ...(details[at] ?? [])).map((line, place) => ({ letters: flattened(line), place })),
  );
  const foremost = lines.toSorted((a, b) => a.place - b.place).slice(0, MOST_LINES);
  const shown = lines.filter((line) => foremost.includes(line));
  const isWhole = shown.length === lines.length && shown.every(({ letters }) => letters.length <= LONGEST_LINE);
  const warning = isWhole ? '' : ' Not all of it fits here: cancel unless you have read it in a terminal.';
  const askers = distinct(changes.map(({ caller }) => caller.assistant)).join(', ');
  return [
    `${consequences.join(', and ')} (${count}${verbs}).${warning}`,
    ...shown.map(({ letters }) => quoted(letters)),
    `The asker calls itself ${quoted(flattened(askers))}`,
  ].join('\n');
}
