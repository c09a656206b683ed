import { type Domain, type Labels, TOPICS, type Topic } from '../../contract/labels.ts';

// Labels as one integer, the form that the store and the gate use. A set bit is always the stricter reading,
// so the strictest of several labels is their bitwise or.
export const PERSONAL = 1;
export const CONTAINED = 2;
/** Kept for callers in its own project. */
export const CONFIDENTIAL = 0x40000000;
const FIRST_TOPIC = 4;

export function topicBits(topics: readonly Topic[]): number {
  return topics.reduce((bits, topic) => bits | (FIRST_TOPIC << TOPICS.indexOf(topic)), 0);
}

/** Every bit that stands for a topic, or may come to. One that this build has no name for is withheld from everyone. */
export const ALL_TOPICS: number = 0x7fffffff & ~(PERSONAL | CONTAINED | CONFIDENTIAL);

/** JavaScript shifts within 32 bits, so a further topic would wrap round onto another label. */
const MOST_TOPICS = 28;
if (TOPICS.length > MOST_TOPICS) throw new RangeError(`Labels have room for ${MOST_TOPICS} topics.`);

export function bitsOf({ domain, topics, confidential }: Partial<Labels>): number {
  return (domain === 'personal' ? PERSONAL : 0) | (confidential ? CONFIDENTIAL : 0) | topicBits(topics ?? []);
}

export function domainOf(bits: number): Domain {
  return bits & PERSONAL ? 'personal' : 'work';
}

export function fromBits(bits: number): Labels {
  return {
    domain: domainOf(bits),
    topics: TOPICS.filter((topic) => bits & topicBits([topic])),
    confidential: (bits & CONFIDENTIAL) !== 0,
  };
}

export function hasLabel(bits: number, label: Domain | Topic): boolean {
  return label === 'work' || label === 'personal' ? domainOf(bits) === label : (bits & topicBits([label])) !== 0;
}
