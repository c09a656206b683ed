import type { Labels } from '../contract/labels.ts';
import type { Overrides } from '../memory/corrections.ts';
import type { Records } from '../sources/libraries/export-format.entry.ts';
import { fromBits, PERSONAL, topicBits } from '../text/labels/bits.ts';

// An export spells labels as words, so that it does not depend on how a store packs them.
type Spelt = Records['atom']['overrides'];

const SEVERED = 1;

export function bitsOf({ domain, topics }: Labels): number {
  return (domain === 'personal' ? PERSONAL : 0) | topicBits(topics);
}

/** Being reverted is not among them: that follows from the atom's run. */
export function spelt({ domain, topics, retired }: Overrides): Spelt {
  return { domain, topics: topics === null ? null : fromBits(topics).topics, retired: Boolean(retired & SEVERED) };
}

export function packed({ domain, topics, retired }: Spelt): Overrides {
  return { domain, topics: topics && topicBits(topics), retired: retired ? SEVERED : 0 };
}
