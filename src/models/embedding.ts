// What the daemon keeps of the encoder's outputs for a text: its vector, and the odds of both heads.
import { KIND_OUTPUTS } from '../text/kinds/odds.ts';
import { OUTPUTS, SUBJECTS } from '../text/labels/odds.ts';
import type { Embedding } from './embedder.ts';
import type { Outputs } from './encoder.ts';
import fitted from './encoder.weights.json' with { type: 'json' };
import { addHeads } from './heads.ts';

function unit(vector: Float32Array): Float32Array {
  const length = Math.hypot(...vector);
  return vector.map((value) => value / length);
}

/**
 * The model's vectors all point much the same way, so that unrelated texts have a cosine of about 0.7. Taking away a
 * fixed centre brings that near 0.
 */
function vectorOf(firsts: Float32Array[]): Float32Array {
  const sum = firsts.reduce((all, each) => all.map((value, at) => value + (each[at] as number)));
  return unit(unit(sum).map((value, at) => value - (fitted.centre[at] as number)));
}

/** A matter counts wherever it shows, and the subject is that of all parts together. */
function oddsOf(parts: Float32Array[]): Uint8Array {
  return Uint8Array.from([...OUTPUTS, ...KIND_OUTPUTS], (name, at) => {
    const each = parts.map((odds) => odds[at] as number);
    const isSubject = SUBJECTS.some((subject) => subject === name);
    return Math.round(255 * (isSubject ? each.reduce((all, odds) => all + odds) / each.length : Math.max(...each)));
  });
}

export const embeddingOutputs: Outputs = (graph, states) => [
  graph.node('Gather', [states.at(-1) as string, graph.constant(BigInt64Array.of(0n))], { axis: 1 }),
  addHeads(graph, states),
];

/** `parts` has those outputs for each part of the text. */
export function embeddingOf(parts: Float32Array[][]): Embedding {
  const output = (at: number): Float32Array[] => parts.map((part) => part[at] as Float32Array);
  return { vector: vectorOf(output(0)), odds: oddsOf(output(1)) };
}
