import fitted from './encoder.weights.json' with { type: 'json' };
import { WIDTH } from './modern-bert.ts';
import type { OnnxGraph } from './onnx-graph.ts';

/** The layers whose states the head reads. The early ones know more of single words, and the last of their sense. */
const LAYERS = [4, 8, 12];
/** The widths, in tokens, of the stretches around each token that are judged: a phrase and a clause. */
const WINDOWS = [5, 15];

/** The states of each token in those layers, side by side. */
export function featuresOf(graph: OnnxGraph, states: readonly string[]): string {
  const [ones, zeros] = [1, 0].map((value) => graph.constant(new Float32Array(WIDTH).fill(value))) as [string, string];
  const normalised = LAYERS.map((layer) => graph.node('LayerNormalization', [states[layer] as string, ones, zeros]));
  return graph.node('Concat', normalised, { axis: 2 });
}

/**
 * Adds the classifier that training/floor/fit.py has fitted, and returns its odds in the order of `OUTPUTS`. A passage
 * takes those of its most telling window, so one remark counts as much in a long prompt as alone.
 */
export function addFloorHead(graph: OnnxGraph, states: readonly string[]): string {
  const linear = (name: keyof typeof fitted.head, x: string): string => {
    const { rows, scales, bias } = fitted.head[name];
    const whole = new Int8Array(Buffer.from(rows, 'base64'));
    const columns = whole.length / scales.length;
    const values = Float32Array.from(whole, (value, at) => value * (scales[Math.floor(at / columns)] as number));
    const matrix = graph.node('Transpose', [graph.constant(values, [scales.length, columns])]);
    return graph.node('Add', [graph.node('MatMul', [x, matrix]), graph.constant(Float32Array.from(bias))]);
  };
  const hidden = (name: keyof typeof fitted.head, x: string): string => graph.node('Relu', [linear(name, x)]);
  const turned = (x: string): string => graph.node('Transpose', [x], { perm: [0, 2, 1] });

  const tokens = hidden('token', featuresOf(graph, states));
  const windows = WINDOWS.map((width) => {
    const margin = (width - 1) / 2;
    const padded = graph.node('Pad', [
      turned(tokens),
      graph.constant(BigInt64Array.from([0, 0, margin, 0, 0, margin], BigInt)),
    ]);
    return turned(graph.node('AveragePool', [padded], { kernel_shape: [width] }));
  });
  const clauses = linear('matters', hidden('window', graph.node('Concat', windows, { axis: 2 })));
  const matters = graph.node('Sigmoid', [graph.node('ReduceMax', [clauses], { axes: [1] })]);
  const first = graph.node('Gather', [tokens, graph.constant(BigInt64Array.of(0n))], { axis: 1 });
  const whole = graph.node('Concat', [first, graph.node('ReduceMean', [tokens], { axes: [1] })], { axis: 2 });
  const subjects = graph.node('Softmax', [linear('subjects', hidden('passage', whole))]);
  return graph.node('Concat', [matters, subjects], { axis: 2 });
}
