import { TOPICS } from '../../contract/labels.ts';
import { CONFIDENTIAL, PERSONAL, topicBits } from './bits.ts';
import type { Odds } from './odds.ts';

/** The odds from which a passage counts as something. docs/benchmarks.md says what they were chosen on. */
export interface Thresholds {
  /** For what a person says. A leak costs more than a withheld line, so it leans low. */
  sensitive: number;
  /** A person's words that fall just short of a topic get none, but are kept from Work sharing. */
  doubtful: number;
  /** What an assistant says or does seldom discloses anything by itself, and is most of a history. */
  reply: number;
  action: number;
  /** From here a disclosure is taken as real, and marks what is said around it. */
  sure: number;
  /** Says little alone, and enough once the topic has come up. */
  trace: number;
  confidential: number;
  jobSearch: number;
  personal: number;
  /** A repository moves the line between the domains, and never the floor. */
  personalInRepository: number;
}

export const THRESHOLDS: Record<'classifier' | 'words', Thresholds> = {
  classifier: {
    sensitive: 0.3,
    doubtful: 0.1,
    reply: 0.4,
    action: 0.75,
    sure: 0.88,
    trace: 0.1,
    confidential: 0.2,
    jobSearch: 0.15,
    personal: 0.4,
    personalInRepository: 0.75,
  },
  words: {
    sensitive: 0.45,
    doubtful: 0.28,
    reply: 0.7,
    action: 0.7,
    sure: 0.7,
    trace: 0.15,
    confidential: 0.35,
    jobSearch: 0.3,
    personal: 0.6,
    personalInRepository: 0.7,
  },
};

/** A further topic is named when it has this share of the likeliest one's odds. */
const FURTHER_TOPIC = 0.5;

/** What a passage says by itself, before its conversation is considered. */
export interface Assessment {
  odds: Odds;
  labels: number;
  /** The labels that are beyond doubt. `PERSONAL` is among them only for a private matter, and not for everyday life. */
  sure: number;
}

export function likeliestTopics(odds: Odds): number {
  const top = Math.max(...TOPICS.map((topic) => odds[topic]));
  return topicBits(TOPICS.filter((topic) => odds[topic] >= top * FURTHER_TOPIC));
}

function mattersOver(odds: Odds, limits: Thresholds, least: number): number {
  return (
    (odds.sensitive > Math.max(least, limits.sensitive) ? likeliestTopics(odds) | PERSONAL : 0) |
    (odds.confidential > Math.max(least, limits.confidential) ? CONFIDENTIAL : 0) |
    (odds['job-search'] > Math.max(least, limits.jobSearch) ? PERSONAL : 0)
  );
}

export interface Setting {
  /** `spoken` is what a person typed or wrote, be it someone else. */
  voice: 'spoken' | 'reply' | 'action';
  inRepository: boolean;
}

export function assess(odds: Odds, limits: Thresholds, { voice, inRepository }: Setting): Assessment {
  const isPersonal =
    odds.personal > (inRepository ? limits.personalInRepository : limits.personal) ||
    (voice === 'spoken' && odds.sensitive > limits.doubtful);
  const labels = mattersOver(odds, limits, voice === 'spoken' ? 0 : limits[voice]);
  return { odds, labels: labels | (isPersonal ? PERSONAL : 0), sure: mattersOver(odds, limits, limits.sure) };
}
