import fitted from './encoder.weights.json' with { type: 'json' };
import { WIDTH } from './modern-bert.ts';
import type { OnnxGraph } from './onnx-graph.ts';

/** The layers whose states the heads read. The early ones know more of single words, and the last of their sense. */
const LAYERS = [4, 8, 12];
/** The widths, in tokens, of the stretches around each token that are judged: a phrase and a clause. */
const WINDOWS = [5, 15];

/** The states of each token in those layers, side by side. */
export function featuresOf(graph: OnnxGraph, states: readonly string[]): string {
  const [ones, zeros] = [1, 0].map((value) => graph.constant(new Float32Array(WIDTH).fill(value))) as [string, string];
  const normalised = LAYERS.map((layer) => graph.node('LayerNormalization', [states[layer] as string, ones, zeros]));
  return graph.node('Concat', normalised, { axis: 2 });
}

/** A layer's weights as int8 rows in base64, each with its scale. */
interface Layer {
  rows: string;
  scales: number[];
  bias: number[];
}

function linear(graph: OnnxGraph, { rows, scales, bias }: Layer, x: string): string {
  const whole = new Int8Array(Buffer.from(rows, 'base64'));
  const columns = whole.length / scales.length;
  const values = new Float32Array(whole.length);
  for (let at = 0; at < whole.length; at++)
    values[at] = (whole[at] as number) * (scales[Math.floor(at / columns)] as number);
  const matrix = graph.node('Transpose', [graph.constant(values, [scales.length, columns])]);
  return graph.node('Add', [graph.node('MatMul', [x, matrix]), graph.constant(Float32Array.from(bias))]);
}

function hidden(graph: OnnxGraph, layer: Layer, x: string): string {
  return graph.node('Relu', [linear(graph, layer, x)]);
}

/** A passage takes the odds of its most telling window, so one remark counts as much in a long prompt as alone. */
function likeliestWindow(graph: OnnxGraph, head: Record<'window' | 'matters', Layer>, tokens: string): string {
  const turned = (x: string): string => graph.node('Transpose', [x], { perm: [0, 2, 1] });
  const windows = WINDOWS.map((width) => {
    const margin = (width - 1) / 2;
    const padded = graph.node('Pad', [
      turned(tokens),
      graph.constant(BigInt64Array.from([0, 0, margin, 0, 0, margin], BigInt)),
    ]);
    return turned(graph.node('AveragePool', [padded], { kernel_shape: [width] }));
  });
  const clauses = linear(graph, head.matters, hidden(graph, head.window, graph.node('Concat', windows, { axis: 2 })));
  return graph.node('Sigmoid', [graph.node('ReduceMax', [clauses], { axes: [1] })]);
}

/** Adds the classifiers that training/ has fitted, and returns their odds in the order of `OUTPUTS` and `KIND_OUTPUTS`. */
export function addHeads(graph: OnnxGraph, states: readonly string[]): string {
  const { floor, kinds } = fitted;
  const features = featuresOf(graph, states);
  const tokens = hidden(graph, floor.token, features);
  const first = graph.node('Gather', [tokens, graph.constant(BigInt64Array.of(0n))], { axis: 1 });
  const whole = graph.node('Concat', [first, graph.node('ReduceMean', [tokens], { axes: [1] })], { axis: 2 });
  const odds = [
    likeliestWindow(graph, floor, tokens),
    graph.node('Softmax', [linear(graph, floor.subjects, hidden(graph, floor.passage, whole))]),
    likeliestWindow(graph, kinds, hidden(graph, kinds.token, features)),
  ];
  return graph.node('Concat', odds, { axis: 2 });
}
