// What a passage owes to its conversation. Labels pass only from a passage that disclosed something beyond doubt, and
// never from one that was only given them, so a false alarm cannot grow.
import { type Role, TOPICS } from '../../contract/labels.ts';
import { type Assessment, likeliestTopics, type Thresholds } from './assessment.ts';
import { ALL_TOPICS, CONFIDENTIAL, PERSONAL, topicBits } from './bits.ts';

/** Another passage of the conversation. */
export interface Neighbour {
  role: Role;
  message: number;
  /** Its labels as they are in force, with those that its own context gave it. */
  labels: number;
  /** Absent for a passage without labels, which has nothing to pass on. */
  own?: Assessment;
  /** Its cosine with the passage that is being judged. */
  likeness?: number;
}

export interface Context {
  role: Role;
  message: number;
  /** The talk before it, nearest first. */
  before: readonly Neighbour[];
  /** The next passages of its message. */
  after: readonly Assessment[];
  isDocument: boolean;
  /** It is in the first reply after a prompt. */
  opens: boolean;
}

/** The cosine above which two passages are about one thing. */
const SAME_SUBJECT = 0.45;
const PLAINLY_WORK = 0.85;
const MAINLY_WORK = 0.5;
const EVERYDAY = 0.6;
/** This is low because a bare "go on" is mostly typed at work, and so reads as work wherever it stands. */
const FOLLOWS_UP = 0.15;
/** A subject has run out after so many follow-ups. */
const MOST_FOLLOW_UPS = 4;

/** The person's correction can take a label away, and then it passes to nothing. */
function disclosed({ own, labels }: Neighbour): number {
  return (own?.sure ?? 0) & labels;
}

function union(neighbours: readonly Neighbour[], bitsOf: (each: Neighbour) => number): number {
  return neighbours.reduce((bits, each) => bits | bitsOf(each), 0);
}

/** The passages of each earlier prompt, nearest first. */
function promptsIn({ before, message }: Context): Neighbour[][] {
  const prompts: Neighbour[][] = [];
  for (const earlier of before.filter((each) => each.role !== 'assistant' && each.message !== message)) {
    if (prompts.at(-1)?.[0]?.message !== earlier.message) prompts.push([]);
    prompts.at(-1)?.push(earlier);
  }
  return prompts;
}

function isFollowUp({ odds }: Assessment): boolean {
  return odds['follow-up'] > FOLLOWS_UP;
}

/** What the latest prompt with a subject of its own was about, if at most `most` follow-ups have come since. */
function subjectOf(prompts: readonly Neighbour[][], most: number, givenBy: (each: Neighbour) => number): number {
  const passages = prompts.slice(0, most + 1).find((prompt) => !prompt.every(({ own }) => own && isFollowUp(own)));
  const isEveryday = ({ own }: Neighbour): boolean => (own?.odds.personal ?? 0) > EVERYDAY;
  return union(passages ?? [], (each) => givenBy(each) | (isEveryday(each) ? each.labels & PERSONAL : 0));
}

/** A cut may part a disclosure from the rest of its sentence, and a word of secrecy covers its message or its document. */
function ofMessage({ before, message, after, isDocument }: Context): number {
  const earlier = before.filter((each) => each.message === message);
  const around = after.reduce((bits, { sure }) => bits | sure, union(isDocument ? before : earlier, disclosed));
  return union(earlier.slice(0, 1), disclosed) | (after[0]?.sure ?? 0) | (around & CONFIDENTIAL);
}

/** What a disclosure gives to all that is done for its prompt. An aside in a request for work gives only a confidence. */
function governed(each: Neighbour): number {
  return disclosed(each) & ((each.own?.odds.work ?? 0) < MAINLY_WORK ? ~0 : CONFIDENTIAL);
}

/** A reply repeats what it answers. It takes up an aside or a doubtful remark in its first words, or where it shows it. */
function ofRequest(own: Assessment, context: Context, limits: Thresholds): number {
  const prompts = promptsIn(context);
  const [request = []] = prompts;
  const labelled = union(request, (each) => (each.own?.labels ?? 0) & each.labels);
  const isPlainWork = own.odds.work > PLAINLY_WORK;
  const shown = own.odds.sensitive > limits.trace ? likeliestTopics(own.odds) : 0;
  const opening = union(request, disclosed) | (labelled & (own.odds.personal > limits.personal ? ~0 : CONFIDENTIAL));
  return (
    (context.opens ? opening : 0) |
    (labelled & shown) |
    union(request, governed) |
    (subjectOf(prompts, MOST_FOLLOW_UPS, governed) & (isPlainWork ? ~PERSONAL : ~0))
  );
}

/** A topic that a person has disclosed comes back wherever a later passage shows a trace of it, or means much the same. */
function ofEarlierTopics({ odds }: Assessment, { before }: Context, limits: Thresholds): number {
  const traced =
    odds.sensitive > limits.trace ? topicBits(TOPICS.filter((topic) => odds[topic] > limits.trace / 2)) : 0;
  return union(before, (each) => {
    if (each.role === 'assistant') return 0;
    const isAlike = (each.likeness ?? 0) > SAME_SUBJECT;
    return disclosed(each) & (traced | (isAlike ? CONFIDENTIAL : 0) | (isAlike && odds.work < PLAINLY_WORK ? ~0 : 0));
  });
}

/** The labels that a passage takes from its conversation. */
export function inherited(own: Assessment, context: Context, limits: Thresholds): number {
  const followed = isFollowUp(own) ? subjectOf(promptsIn(context), MOST_FOLLOW_UPS - 1, disclosed) : 0;
  const bits =
    ofMessage(context) |
    ofEarlierTopics(own, context, limits) |
    (context.role === 'assistant' ? ofRequest(own, context, limits) : followed);
  return bits & ALL_TOPICS ? bits | PERSONAL : bits;
}
