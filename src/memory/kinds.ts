import type { Kind } from '../contract/labels.ts';

// English wording only, tried in this order.
const WORDINGS: readonly (readonly [Kind, RegExp])[] = [
  ['lesson', /\b(lesson|learn(ed|t) (that|to)|turns out|next time|root cause|the fix (was|is)|note to self)\b/i],
  [
    'preference',
    /\bI(?: really| usually| generally| much|['’]d| would)? (prefer|like|love|hate|dislike|rather|always|never|don['’]t like)\b|\bmy fav(ou?rite)?\b|\bfrom now on\b/i,
  ],
  [
    'decision',
    /\b(we|I)(?:['’]ve| have)? (decided|chose|chosen|picked|moved|switched|migrated|agreed|settled on|went with)\b|\b(let['’]s|we['’]ll) (use|go with)\b/i,
  ],
  ['task', /\b(to-?do|remind me|(I|we) (need|have|plan) to|(I['’]m|I am|we['’]re|we are) working on)\b/i],
  ['fact', /\b(I|we|my|our|is|are|was|were|has|have|uses|runs|lives|works)\b/i],
];

/** A first reading of what sort of statement this is. Questions state nothing, so they are passed over. */
export function kindOf(text: string): Kind {
  const stated = text
    .split(/(?<=[.!?\n])\s+/)
    .filter((sentence) => !sentence.endsWith('?'))
    .join(' ');
  return WORDINGS.find(([, wording]) => wording.test(stated))?.[0] ?? 'remark';
}
