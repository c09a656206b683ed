import type { Overrides } from '../memory/atoms.ts';
import type { Records } from '../sources/libraries/export-format.entry.ts';
import { bitsOf, fromBits } from '../text/labels/bits.ts';

// An export spells labels as words, so that it does not depend on how a store packs them.
type Spelt = Records['atom']['overrides'];

/** Being reverted is not among them: that follows from the atom's run. */
export function spelt({ domain, topics, confidential, kind, severed }: Overrides): Spelt {
  return {
    domain,
    kind,
    topics: topics === null ? null : fromBits(topics).topics,
    confidential: confidential === null ? null : confidential !== 0,
    retired: severed,
  };
}

export function packed({ domain, topics, confidential, kind = null, retired }: Spelt): Overrides {
  return {
    domain,
    kind,
    topics: topics && bitsOf({ topics }),
    confidential: confidential === null ? null : bitsOf({ confidential }),
    severed: retired,
  };
}
