import { createHash } from 'node:crypto';
import { Classifier } from './classifier.ts';
import weights from './classifier.weights.json' with { type: 'json' };
import { type Context, inherited } from './context.ts';
import { DISCLOSURES } from './disclosures.ts';
import { CUES, IDIOM } from './features.ts';
import { assess, type Sample, THRESHOLDS } from './reading.ts';

export type PassageInContext = Sample & Context;

/** Raise this with any change to this folder's logic. Lists, patterns, thresholds and weights are hashed. */
const REVISION = 9;

const classifier = new Classifier(weights);

const patterns = [...DISCLOSURES.values(), ...CUES.values(), IDIOM].map((pattern) => pattern.source);
const digest = createHash('sha256')
  .update(JSON.stringify([REVISION, THRESHOLDS, patterns, weights]))
  .digest('hex')
  .slice(0, 12);

/** The label bits of a passage: `PERSONAL` and topics. */
export function judge(passage: PassageInContext): number {
  const reading = assess(classifier, passage);
  return reading.labels | inherited(classifier, reading, passage);
}

/** Changes whenever `judge` may answer differently. `encoder` is the version of the model whose vectors it is given. */
export function labellerVersion(encoder: string | null): string {
  return encoder ? `${digest}+${encoder}` : digest;
}
