import type { Span } from '../marks.ts';
import fitted from './pastes.weights.json' with { type: 'json' };
import { featuresOf, mayBegin, type Piece, piecesOf } from './pieces.ts';
import { lookOf, quotes } from './signs.ts';

/** As training/pastes/train.js writes them: what a feature counts for being in a paste, for entering one and for leaving it. */
export type Weights = Record<'pasted' | 'enters' | 'leaves', Record<string, number | undefined>>;

/** What speaks for a piece being pasted, and for a paste beginning or ending right before it. */
export type Scores = Record<keyof Weights, number>;

const SETTLED = 1000;
/** To take the person's words from them costs more than to miss a paste, so a paste must win by this much. */
const DOUBT = 1;
/** What it counts for that the person has just said whose words follow. */
const HANDED_OVER = 8;
/** An error or a label this short is part of the sentence around it. Prose need only be long enough to state a view. */
const SHORTEST_INLINE = { output: 100, prose: 20 };

export function scoresOf(weights: Weights, pieces: readonly Piece[], features = featuresOf(pieces)): Scores[] {
  const sum = (of: keyof Weights, names: string[]): number =>
    names.reduce((all, name) => all + (weights[of][name] ?? 0), 0);
  return features.map(({ own, change }, at) => {
    const isPasted = pieces[at]?.isPasted;
    const pasted = isPasted === undefined ? sum('pasted', own) : isPasted ? SETTLED : -SETTLED;
    return { pasted, enters: sum('enters', change), leaves: sum('leaves', change) };
  });
}

/** Whether each piece is pasted on the likeliest path, by Viterbi's algorithm. */
function bestPath(scores: readonly Scores[]): boolean[] {
  let [typed, pasted] = [0, Number.NEGATIVE_INFINITY];
  const changes = scores.map((score) => {
    const [left, entered] = [pasted + score.leaves, typed + score.enters - DOUBT];
    const change = { left: left > typed, entered: entered > pasted };
    [typed, pasted] = [Math.max(typed, left), Math.max(pasted, entered) + score.pasted];
    return change;
  });
  const path: boolean[] = [];
  for (let [at, isPasted] = [scores.length - 1, pasted > typed]; at >= 0; at--) {
    path[at] = isPasted;
    isPasted = isPasted ? !changes[at]?.entered : Boolean(changes[at]?.left);
  }
  return path;
}

/** The stretches of a prompt that were pasted or that a program put in, judged by its text alone. */
export function pastesIn(prompt: string, weights: Weights = fitted): Span[] {
  const pieces = piecesOf(prompt);
  /** Whether the line follows a hand-over, with no mark that could close it before its end. */
  let isHandedOver = false;
  const path = bestPath(
    scoresOf(weights, pieces).map((scores, at) => {
      const before = pieces[at - 1];
      const { gap, text } = pieces[at] as Piece;
      const isQuoted = quotes(before?.text ?? '');
      if (gap !== 'space') isHandedOver = isQuoted && /^[\p{L}\p{N}]/u.test(text);
      else if (isHandedOver) return { ...scores, leaves: scores.leaves - HANDED_OVER };
      if (isQuoted) return { ...scores, enters: scores.enters + HANDED_OVER };
      return mayBegin(pieces[at] as Piece, before) ? scores : { ...scores, enters: -SETTLED / 2 };
    }),
  );
  const pastes: Span[] = [];
  path.push(false);
  for (let first = path.indexOf(true); first >= 0; ) {
    const after = path.indexOf(false, first);
    const [{ start, gap, line }, { end }] = [pieces[first] as Piece, pieces[after - 1] as Piece];
    const isInline = !line.isPasted && end <= line.end && (gap === 'space' || end < line.end);
    const { isProse, isOutput } = lookOf(prompt.slice(start, end));
    if (!isInline || end - start >= SHORTEST_INLINE[isProse && !isOutput ? 'prose' : 'output'])
      pastes.push({ start, end });
    first = path.indexOf(true, after);
  }
  return pastes;
}
