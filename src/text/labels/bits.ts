import { type Domain, type Labels, TOPICS, type Topic } from '../../contract/labels.ts';

// Labels as one integer, the form that the store and the gate use. A set bit is always the stricter reading,
// so the strictest of several labels is their bitwise or.
export const PERSONAL = 1;
export const CONTAINED = 2;
const FIRST_TOPIC = 4;

export function topicBits(topics: readonly Topic[]): number {
  return topics.reduce((bits, topic) => bits | (FIRST_TOPIC << TOPICS.indexOf(topic)), 0);
}

export const ALL_TOPICS: number = topicBits(TOPICS);

export function domainOf(bits: number): Domain {
  return bits & PERSONAL ? 'personal' : 'work';
}

export function fromBits(bits: number): Labels {
  return { domain: domainOf(bits), topics: TOPICS.filter((topic) => bits & topicBits([topic])) };
}

export function hasLabel(bits: number, label: Domain | Topic): boolean {
  return label === 'work' || label === 'personal' ? domainOf(bits) === label : (bits & topicBits([label])) !== 0;
}
