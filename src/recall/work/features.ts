// What is measured of each line of past work that may answer a question. `training/ranking/` fits what each is worth.
import { Best } from '../best.ts';
import type { Signals } from '../fusion.ts';
import type { TextOf } from '../shortlist.ts';
import { tellsChange } from '../wording.ts';
import { ACTION, type Exchange, Exchanges, PARTS } from './exchanges.ts';

export interface Measured {
  n: number;
  text: string;
  /** In the order of `FEATURES`. */
  features: number[];
}

/** How well some atoms match: the best of their cosines, and the share of the question's words that they hold together. */
interface Match {
  meaning: number;
  words: number;
}

const SEEDS = 60;
/** The best seeds bring along what led to them and what came of them. */
const FOLLOWED = 12;
const NEARBY = 8;
const MOST_OF_A_MESSAGE = 8;
/** What a match counts for, one atom further away. */
const FADING = 0.85;

const CUES: Record<string, RegExp> = {
  cause:
    /\b(?:because|cause[sd]?|reason|since|so that|otherwise|that's why|turns out|(?:problem|issue|bug|culprit) (?:is|was)|due to|which (?:is why|means))\b/i,
  remedy: /\b(?:fix(?:e[sd])?|solution|workaround|resolved|instead of|rather than)\b/i,
  wish: /\b(?:always|never|prefer|want|should|must|don'?t|do not|let'?s|rule|from now)\b/i,
  intention: /\b(?:let me|i'll|i will|going to)\b|:$/i,
  doubt: /\b(?:might|maybe|probably|could be|likely|perhaps|options?)\b/i,
  asking: /\?\s*$/,
  code: /```/,
  path: /\w\/\w|\w\.[a-z]{1,4}\b/,
};

const SCOPES = ['own', 'message', 'prompt', 'exchange', 'exchange before', 'exchange after', 'before', 'after'];

export const FEATURES: readonly string[] = [
  ...['keywords', 'exchange together', 'conversation', 'run', 'length', 'opening'],
  ...['period', 'within period', 'later', 'change'],
  ...SCOPES.flatMap((scope) => [`${scope} meaning`, `${scope} words`]),
  ...PARTS.map((part) => `is ${part}`),
  ...Object.keys(CUES).map((cue) => `cue ${cue}`),
];

/** Finds any three neighbouring words of a question, by which a quoted error or name is told from its scattered words. */
function runsOf(question: string): RegExp {
  const words = question.match(/[\p{L}\p{N}]+/gu)?.slice(0, 100) ?? [];
  const runs = words.slice(2).map((_, at) => words.slice(at, at + 3).join('\\W{1,4}'));
  return RegExp(runs.length > 0 ? `\\b(?=${runs.join('|')})` : '(?!)', 'gi');
}

/** Measures lines against one question. */
class Measuring {
  readonly #signals: Signals;
  readonly exchanges: Exchanges;
  readonly #masks = new Map<number, number>();
  readonly #matches = new Map<readonly number[], Match>();
  readonly #best = new Map<Exchange, Match>();
  readonly #own = new Map<number, Match>();
  readonly #runs: RegExp;

  constructor(signals: Signals, textOf: TextOf) {
    this.#signals = signals;
    this.exchanges = new Exchanges(signals.survey, textOf);
    this.#runs = runsOf(signals.question.text);
  }

  matchOf(atoms: readonly number[]): Match {
    const { cosines, keywords } = this.#signals;
    let [meaning, mask] = [0, 0];
    for (const n of atoms) {
      if (!this.#masks.has(n)) this.#masks.set(n, keywords.termsIn(n));
      mask |= this.#masks.get(n) as number;
      meaning = Math.max(meaning, cosines?.[n] ?? 0);
    }
    return { meaning, words: keywords.shareOf(mask) };
  }

  /** One figure for how well an atom matches by itself, before anything is fitted. */
  plainScore(n: number): number {
    const { meaning, words } = this.#ownOf(n);
    return 1.5 * meaning + words;
  }

  /** What led to a line and what came of it. */
  around(n: number): number[] {
    const exchange = this.exchanges.of(n);
    const next = this.exchanges.following(exchange);
    const { form } = this.#signals.survey.columns;
    const deeds = exchange.atoms.filter((m) => form[m] === ACTION).slice(-3);
    const messages = [this.exchanges.messageOf(n), exchange.prompt, exchange.closing, next?.prompt, next?.closing];
    return [
      ...messages.flatMap((atoms) => atoms?.slice(0, MOST_OF_A_MESSAGE) ?? []),
      ...deeds,
      ...this.#walk(n, 'after', NEARBY),
      ...this.#walk(n, 'before', 2),
    ];
  }

  /** `times` are those of the best matches, among which the latest word on a subject is likely to be. */
  features(n: number, text: string, times: readonly number[]): number[] {
    const { survey, keywords, circumstances } = this.#signals;
    const { length, saidAt, message } = survey.columns;
    const exchange = this.exchanges.of(n);
    const others = (way: 'before' | 'after', most: number): number[] =>
      this.#walk(n, way, most).filter((m) => message[m] !== message[n]);
    const scopes = [
      this.#ownOf(n),
      this.#remembered(this.exchanges.messageOf(n)),
      this.#remembered(exchange.prompt),
      this.#bestIn(exchange),
      // A short conversation must not lose for having no neighbours, so its own exchange stands in for them.
      this.#bestIn(this.exchanges.preceding(exchange) ?? exchange),
      this.#bestIn(this.exchanges.following(exchange) ?? exchange),
      this.#faded(others('before', 2 * NEARBY)),
      this.#faded(others('after', NEARBY)),
    ];
    const features = [
      keywords.ofAtom(n).reduce((sum, score) => sum + score, 0),
      this.#remembered(exchange.atoms).words,
      2.5 * keywords.ofConversation(n),
      Math.min(1, (text.match(this.#runs)?.length ?? 0) / 3),
      Math.log(1 + (length[n] as number)) / 4,
      Number(message[n] === n),
      circumstances.inPeriod(n),
      Number(circumstances.isWithinPeriod(n)),
      times.filter((time) => time <= (saidAt[n] as number)).length / (times.length || 1),
      Number(tellsChange(text)),
    ];
    for (const { meaning, words } of scopes) features.push(2 * meaning, words);
    const part = this.exchanges.partOf(n);
    for (const each of PARTS) features.push(Number(each === part));
    for (const cue in CUES) features.push(Number(CUES[cue]?.test(text)));
    return features;
  }

  #ownOf(n: number): Match {
    const match = this.#own.get(n) ?? this.matchOf([n]);
    this.#own.set(n, match);
    return match;
  }

  #walk(from: number, way: 'before' | 'after', most: number): number[] {
    const { survey } = this.#signals;
    const atoms: number[] = [];
    for (let n = survey[way](from); n !== 0 && atoms.length < most; n = survey[way](n)) atoms.push(n);
    return atoms;
  }

  #remembered(atoms: readonly number[]): Match {
    const match = this.#matches.get(atoms) ?? this.matchOf(atoms);
    this.#matches.set(atoms, match);
    return match;
  }

  #bestIn(exchange: Exchange): Match {
    const match = this.#best.get(exchange) ?? this.#faded(exchange.atoms, 1);
    this.#best.set(exchange, match);
    return match;
  }

  #faded(atoms: readonly number[], fading: number = FADING): Match {
    const best = { meaning: 0, words: 0 };
    let share = 1;
    for (const n of atoms) {
      const { meaning, words } = this.#ownOf(n);
      best.meaning = Math.max(best.meaning, meaning * share);
      best.words = Math.max(best.words, words * share);
      share *= fading;
    }
    return best;
  }
}

/** The lines of transcripts that match the question or follow from one that does, each with its measures. */
export function measureWork(signals: Signals, read: TextOf): Measured[] {
  const { survey, keywords, circumstances, cosines } = signals;
  const texts = new Map<number, string | undefined>();
  const textOf: TextOf = (n) => (texts.has(n) ? texts : texts.set(n, read(n))).get(n);
  const measuring = new Measuring(signals, textOf);
  const closest = new Best(SEEDS);
  for (let n = (cosines?.length ?? 0) - 1; cosines && n > 0; n--) {
    const score = 2 * (cosines[n] as number);
    if (score > 0 && score + circumstances.highestSetting > closest.floor && circumstances.isWork(n))
      closest.offer(n, score + circumstances.setting(n));
  }
  const byWords = keywords.best(SEEDS, {
    highestLift: circumstances.highestSetting,
    lift: (n) => (circumstances.isWork(n) ? circumstances.setting(n) : Number.NEGATIVE_INFINITY),
  });
  const seeds = [...new Set([...byWords.filter((n) => circumstances.isWork(n)), ...closest.atoms()])];
  const scoreOf = (n: number): number => measuring.plainScore(n) + circumstances.setting(n);
  const followed = seeds.sort((a, b) => scoreOf(b) - scoreOf(a) || b - a).slice(0, FOLLOWED);
  const times = followed.map((n) => survey.columns.recency(n));
  return [...new Set([...seeds, ...followed.flatMap((n) => measuring.around(n))])].flatMap((n) => {
    const text = textOf(n);
    return text === undefined ? [] : { n, text, features: measuring.features(n, text, times) };
  });
}
