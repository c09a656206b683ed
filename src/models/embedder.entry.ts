import { OUTPUTS, SUBJECTS } from '../text/labels/odds.ts';
import { EMBEDDING_MODEL } from './catalogue.ts';
import type { Embedding } from './embedder.ts';
import { Encoder } from './encoder.ts';
import fitted from './encoder.weights.json' with { type: 'json' };
import { addFloorHead } from './floor-head.ts';
import { serveModel } from './serve-model.ts';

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
  return Uint8Array.from(OUTPUTS, (_, at) => {
    const each = parts.map((odds) => odds[at] as number);
    const isSubject = at >= OUTPUTS.length - SUBJECTS.length;
    return Math.round(255 * (isSubject ? each.reduce((all, odds) => all + odds) / each.length : Math.max(...each)));
  });
}

serveModel<string, Embedding>(EMBEDDING_MODEL, async (setup) => {
  const encoder = await Encoder.load(setup, (graph, states) => [
    graph.node('Gather', [states.at(-1) as string, graph.constant(BigInt64Array.of(0n))], { axis: 1 }),
    addFloorHead(graph, states),
  ]);
  return async (text) => {
    const parts = await encoder.read(text);
    const output = (at: number): Float32Array[] => parts.map((part) => part[at] as Float32Array);
    return { vector: vectorOf(output(0)), odds: oddsOf(output(1)) };
  };
});
