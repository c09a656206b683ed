import type { Effect } from '../contract/effects.ts';
import { counted, plainText } from '../contract/plain-text.ts';
import { changeOf, type Intent } from './intents.ts';

/** About what the dialog shows without growing past a small screen. */
const ROOM = 360;
const MOST_DESCRIBED = 3;

const CONSEQUENCES: Partial<Record<Effect, string>> = {
  reveal: 'show private memory to the program that asks',
  erase: 'erase memory for good',
  widen: 'let assistants hear more',
  grant: 'let Dory read or reach more',
  spend: 'spend on a model',
};

/** One line in which nothing is invisible, stacked or padded, and no mark can pass for the end of the quotation. */
function quoted(text: string, room: number): string {
  const letters = [
    ...plainText(text)
      .normalize('NFKC')
      .replace(/[\p{Default_Ignorable_Code_Point}\p{Cf}]/gu, '')
      .replace(/(\p{M}{2})\p{M}+/gu, '$1')
      .replace(/[\s\u2800]+/g, ' ')
      .replace(/[\p{Quotation_Mark}\u02ba\u02dd\u02ee\u2032\u275d\u275e\u3003]+/gu, "'")
      .trim(),
  ];
  if (letters.length <= room) return `“${letters.join('')}”`;
  // The end is kept too: a long name must not push out what follows it.
  const [start, end] = [letters.slice(0, room / 2), letters.slice(-room / 2)];
  return `“${start.join('')} … ${end.join('')}” (shortened)`;
}

function described(intent: Intent, room: number): string {
  const { summary, caller } = changeOf(intent);
  return `${quoted(summary.join(' '), room)}, asked for as ${quoted(caller.assistant, 40)}`;
}

/**
 * What the Touch ID dialog says. The first line comes from the verb table alone and covers every intent. Anything
 * that a caller can have chosen follows it, in quotation marks that it cannot close.
 */
export function promptText(intents: readonly Intent[]): string {
  const verbs = [...new Set(intents.map(({ verb }) => `dory ${verb}`))].join(', ');
  const consequences = [...new Set(intents.map(({ effect }) => CONSEQUENCES[effect] ?? 'change how Dory is set up'))];
  const shown = intents.slice(0, MOST_DESCRIBED);
  const unshown = intents.length - shown.length;
  return [
    `${consequences.join(', and ')} (${intents.length === 1 ? '' : `${intents.length} changes: `}${verbs}).`,
    ...shown.map((intent) => described(intent, ROOM / shown.length)),
    ...(unshown > 0 ? [`and ${counted(unshown, 'more change')}, not shown here`] : []),
  ].join('\n');
}
