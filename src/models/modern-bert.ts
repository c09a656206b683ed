import { FLOAT, type OnnxGraph } from './onnx-graph.ts';
import type { Safetensors } from './safetensors.ts';

export const WIDTH = 384;
/** The most tokens of one run. The model takes more, at a cost that grows with their square. */
export const MOST_TOKENS = 512;
export const TOKEN_TABLE = 'embeddings.tok_embeddings.weight';

const LAYERS = 12;
const HEADS = 12;
const EPSILON = 1e-5;
/** Every third layer attends to all tokens, and the others to those this near. */
const GLOBAL_EVERY = 3;
const NEAR = 64;
const ROTARY_BASE = { global: 150_000, local: 160_000 };
const UNHEARD = -10_000;

function rotaryTables(base: number): Float32Array[] {
  const pairs = WIDTH / HEADS / 2;
  const angle = (at: number): number => Math.floor(at / pairs) * base ** (-(at % pairs) / pairs);
  return [Math.cos, Math.sin].map((of) => Float32Array.from({ length: MOST_TOKENS * pairs }, (_, at) => of(angle(at))));
}

/**
 * Adds ModernBERT with int8 weights to a graph. Its input `tokens` is one sequence of rows of the token table, which
 * is most of the model and stays on disk. Returns the states before the first layer and after each, the last normalised.
 */
export function addModernBert(graph: OnnxGraph, weights: Safetensors): string[] {
  const integers = (...values: number[]): string => graph.constant(BigInt64Array.from(values, BigInt));
  const scalar = (value: number): string => graph.constant(Float32Array.of(value));
  // The runtime's fusions expect a bias, which this model lacks.
  const noBias = graph.constant(new Float32Array(WIDTH));
  const normalised = (name: string, x: string): string =>
    graph.node('LayerNormalization', [x, graph.constant(weights.floats(`${name}.weight`).values), noBias], {
      epsilon: EPSILON,
    });
  const columns = (x: string, from: number, count: number): string =>
    graph.node('Slice', [x, integers(from), integers(from + count), integers(2)]);
  const linear = (name: string, x: string): string => {
    const { values, scales, shape } = weights.quantised(`${name}.weight`);
    const matrix = graph.node('Transpose', [graph.constant(values, shape)]);
    return graph.node('com.microsoft:DynamicQuantizeMatMul', [x, matrix, graph.constant(scales)]);
  };
  // One scale serves a whole input, and a few tokens are far larger than the rest here, so each is scaled to 1 first.
  const evenedLinear = (name: string, x: string): string => {
    const largest = graph.node('Add', [graph.node('ReduceMax', [graph.node('Abs', [x])], { axes: [2] }), scalar(1e-6)]);
    return graph.node('Mul', [linear(name, graph.node('Div', [x, largest])), largest]);
  };

  const tokens = graph.input('tokens', FLOAT);
  const length = graph.node('Shape', [tokens], { start: 1, end: 2 });
  const positions = graph.node('Slice', [
    graph.constant(Float32Array.from({ length: MOST_TOKENS }, (_, at) => at)),
    integers(0),
    length,
  ]);
  const distances = graph.node('Abs', [
    graph.node('Sub', [graph.node('Unsqueeze', [positions, integers(1)]), positions]),
  ]);
  const farness = graph.node('Where', [graph.node('Greater', [distances, scalar(NEAR)]), scalar(UNHEARD), scalar(0)]);
  const nearOnly = graph.node('Expand', [farness, integers(1, HEADS, 1, 1)]);
  const tables = (base: number): string[] =>
    rotaryTables(base).map((table) => graph.constant(table, [MOST_TOKENS, table.length / MOST_TOKENS]));
  const rotary = { global: tables(ROTARY_BASE.global), local: tables(ROTARY_BASE.local) };

  let x = normalised('embeddings.norm', tokens);
  const states = [x];
  for (let index = 0; index < LAYERS; index++) {
    const layer = `layers.${index}`;
    const isGlobal = index % GLOBAL_EVERY === 0;
    const all = linear(`${layer}.attn.Wqkv`, index === 0 ? x : normalised(`${layer}.attn_norm`, x));
    const rotated = (from: number): string =>
      graph.node('com.microsoft:RotaryEmbedding', [
        columns(all, from, WIDTH),
        integers(0),
        ...rotary[isGlobal ? 'global' : 'local'],
      ]);
    const heard = graph.node(
      'com.microsoft:MultiHeadAttention',
      [rotated(0), rotated(WIDTH), columns(all, 2 * WIDTH, WIDTH), ...(isGlobal ? [] : ['', '', nearOnly])],
      { num_heads: HEADS },
    );
    x = graph.node('Add', [x, linear(`${layer}.attn.Wo`, heard)]);
    const wide = linear(`${layer}.mlp.Wi`, normalised(`${layer}.mlp_norm`, x));
    const active = graph.node('com.microsoft:QuickGelu', [columns(wide, 0, 4 * WIDTH)], { alpha: Float32Array.of(1) });
    const gated = graph.node('Mul', [active, columns(wide, 4 * WIDTH, 4 * WIDTH)]);
    x = graph.node('Add', [x, evenedLinear(`${layer}.mlp.Wo`, gated)]);
    states.push(index === LAYERS - 1 ? normalised('final_norm', x) : x);
  }
  return states;
}
