import type { Overrides } from '../memory/atoms.ts';
import type { Records } from '../sources/libraries/export-format.entry.ts';
import { fromBits, topicBits } from '../text/labels/bits.ts';

// An export spells labels as words, so that it does not depend on how a store packs them.
type Spelt = Records['atom']['overrides'];

/** Being reverted is not among them: that follows from the atom's run. */
export function spelt({ domain, topics, severed }: Overrides): Spelt {
  return { domain, topics: topics === null ? null : fromBits(topics).topics, retired: severed };
}

export function packed({ domain, topics, retired }: Spelt): Overrides {
  return { domain, topics: topics && topicBits(topics), severed: retired };
}
