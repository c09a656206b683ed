import { createHash } from 'node:crypto';
import { EMBEDDING_MODEL } from '../../lanes/models.ts';
import { Classifier } from './classifier.ts';
import weights from './classifier.weights.json' with { type: 'json' };
import { inherited, type Turn } from './context.ts';
import { DISCLOSURES } from './disclosures.ts';
import { CUES, IDIOM } from './features.ts';
import { read, THRESHOLDS, type Words } from './reading.ts';

export type Passage = Words & Turn;

/** Raise this with any change to this folder's logic. Lists, patterns, thresholds and weights are hashed. */
const REVISION = 7;

const classifier = new Classifier(weights);

const patterns = [...DISCLOSURES.values(), ...CUES.values(), IDIOM].map((pattern) => pattern.source);
const digest = createHash('sha256')
  .update(JSON.stringify([REVISION, THRESHOLDS, patterns, weights]))
  .digest('hex')
  .slice(0, 12);

/** The label bits of a passage: `PERSONAL` and topics. */
export function judge(passage: Passage): number {
  const reading = read(classifier, passage);
  return reading.labels | inherited(classifier, reading, passage);
}

/** Changes whenever `judge` may answer differently. */
export function labellerVersion(withModel: boolean): string {
  return withModel ? `${digest}+${EMBEDDING_MODEL.version}` : digest;
}
