// What an atom's own words mean for later conversations: its kind, and the odds and marks that are kept beside it.
import type { Form, Kind, Role } from '../../contract/labels.ts';
import { actIn } from '../actions.ts';
import { withPlainSign } from '../changes.ts';
import { proseOf } from '../sentences.ts';
import { phrase } from '../word-list.ts';
import type { KindOdds } from './odds.ts';

/** The odds from which a passage counts as something. docs/benchmarks.md says what they were chosen on. */
export const KIND_THRESHOLDS = {
  lasting: 0.6,
  stated: 0.6,
  /** From here a rule, a decision or who someone is gets said unasked. */
  sure: 0.75,
  /** A passage of 500 characters or more needs this, since each clause is another chance to be wrong. */
  sureWhenLong: 0.95,
  /** A rule needs only this if one of its sentences opens with words such as "never" or "from now on". */
  sureWhenMarked: 0.17,
  fact: 0.5,
  task: 0.5,
  reply: 0.5,
};

/** A bearing has these odds in its three low bytes, and the marks above them. */
const ODDS = ['lasting', 'states', 'change'] as const;
/** It states a rule or a decision as lasting, or says who its speaker is, beyond much doubt. */
export const SURE = 1 << 24;
export const SAYS_WHO = 1 << 25;
/** It is a commit, a pull request, or a reply that reports the work as over. */
export const FINISHED = 1 << 26;
export const UNFINISHED = 1 << 27;
/** Its kind was given and not found. This one is not stored. */
export const GIVEN = 1 << 28;

export function oddsOn(bearing: number, what: (typeof ODDS)[number]): number {
  return ((bearing >> (8 * ODDS.indexOf(what))) & 255) / 255;
}

export interface Finding {
  kind: Kind;
  bearing: number;
}

interface Saying {
  text: string;
  role: Role;
  form: Form;
  /** It was told to Dory outright, so it is more than a remark whatever its wording. */
  isTold: boolean;
}

/** "Never mind", "we never tested it" and "I prefer the second" open alike, and are about the moment. */
const RULE_OPENING = phrase(
  String.raw`^(?:(?:{you we} {should must} |{we I} )?(?:{never always}(?! {mind thought saw said got had was did knew seen heard}\b| \w+ed\b| \w+[^s]s\b)
    |prefer(?! {it that this these those the your option a b}\b))|{don'?t do_not} ever|{from_now_on going_forward in_future as_a_rule})\b`,
);

function opensAsRule(text: string): boolean {
  return proseOf(text).some((sentence) => !sentence.asks && RULE_OPENING.test(sentence.text));
}

function kindOf(odds: KindOdds, isTold: boolean): Kind {
  const least = KIND_THRESHOLDS;
  const stated = Math.max(odds.rule, odds.decision, odds.lesson);
  if (odds.self > Math.max(least.stated, stated)) return 'fact';
  if (stated > (isTold ? least.fact : least.stated))
    return stated === odds.rule ? 'preference' : stated === odds.lesson ? 'lesson' : 'decision';
  if (odds.states > Math.max(least.fact, odds.task) && odds.states > odds.lasting) return 'fact';
  if (odds.lasting > least.lasting) return 'preference';
  if (odds.task > least.task) return 'task';
  return isTold || odds.states > least.fact ? 'fact' : 'remark';
}

/** Whatever a paste, an action or a reply says, it is nobody's preference, decision, lesson or task. */
export function findingOf({ text, role, form, isTold }: Saying, judged: () => KindOdds): Finding {
  if (form === 'paste') return { kind: 'remark', bearing: 0 };
  if (form === 'action')
    return { kind: 'remark', bearing: ['commit', 'pull request'].includes(actIn(text)?.act ?? '') ? FINISHED : 0 };
  const [odds, least] = [withPlainSign(judged(), text), KIND_THRESHOLDS];
  if (role === 'assistant' && form === 'words' && !isTold) {
    const bearing = (odds.finished > least.reply ? FINISHED : 0) | (odds.unfinished > least.reply ? UNFINISHED : 0);
    return { kind: 'remark', bearing };
  }
  const isMarked = odds.rule > least.sureWhenMarked && opensAsRule(text);
  const kind = isMarked ? 'preference' : kindOf(odds, isTold);
  const sure = least.sure + (least.sureWhenLong - least.sure) * Math.min(1, text.length / 500);
  const marks =
    (isMarked || (Math.max(odds.rule, odds.decision, odds.self) > sure && kind !== 'lesson') ? SURE : 0) |
    (odds.self > least.stated ? SAYS_WHO : 0);
  return { kind, bearing: ODDS.reduce((bits, what, at) => bits | (Math.round(255 * odds[what]) << (8 * at)), marks) };
}
