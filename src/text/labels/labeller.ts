import { createHash } from 'node:crypto';
import { KIND_THRESHOLDS } from '../kinds/bearing.ts';
import kindWeights from '../kinds/by-words.weights.json' with { type: 'json' };
import { THRESHOLDS } from './assessment.ts';
import weights from './by-words.weights.json' with { type: 'json' };
import { DISCLOSURES } from './disclosures.ts';
import { CUES, IDIOM } from './features.ts';

/** Raise this with any change to how labels, kinds or names are found. Lists, patterns, thresholds and weights are hashed. */
const REVISION = 11;

/** Changes whenever a passage may be judged differently. `encoder` is the version of the model that gave the odds. */
export function labellerVersion(encoder: string | null): string {
  const patterns = [...DISCLOSURES.values(), ...CUES.values(), IDIOM].map((pattern) => pattern.source);
  const parts = [THRESHOLDS, patterns, weights, KIND_THRESHOLDS, kindWeights];
  const digest = createHash('sha256')
    .update(JSON.stringify([REVISION, parts]))
    .digest('hex')
    .slice(0, 12);
  return encoder ? `${digest}+${encoder}` : digest;
}
