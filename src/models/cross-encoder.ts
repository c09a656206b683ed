import { closeSync, openSync, readSync } from 'node:fs';
import { FLOAT, INT64, OnnxGraph } from './onnx-graph.ts';

const LAYERS = 6;
const HEADS = 12;
const EPSILON = 1e-12;
/** Without VNNI, x64 sums pairs of products in 16 bits, which full 8-bit weights can overflow. */
const LARGEST_WEIGHT = 64;
const ROWS_AT_ONCE = 256;

interface TensorEntry {
  shape: [rows: number, columns?: number];
  data_offsets: [start: number, end: number];
}

/** The float32 tensors of a safetensors file, read as they are needed. */
class Weights {
  readonly #file: number;
  readonly #entries: Record<string, TensorEntry>;
  readonly #dataStart: number;

  constructor(file: number) {
    const length = Buffer.alloc(8);
    readSync(file, length, 0, 8, 0);
    const header = Buffer.alloc(length.readUInt32LE());
    readSync(file, header, 0, header.length, 8);
    this.#file = file;
    this.#entries = JSON.parse(header.toString());
    this.#dataStart = 8 + header.length;
  }

  floats(name: string): { values: Float32Array; shape: number[] } {
    const { shape, data_offsets: offsets } = this.#entries[name] as TensorEntry;
    const values = new Float32Array((offsets[1] - offsets[0]) / 4);
    readSync(this.#file, values, 0, values.byteLength, this.#dataStart + offsets[0]);
    return { values, shape: shape as number[] };
  }

  /** A matrix as integers up to `limit`, with a scale for each row. */
  quantised(name: string, limit: number): { values: Int8Array; scales: Float32Array; shape: number[] } {
    const { shape, data_offsets: offsets } = this.#entries[name] as TensorEntry;
    const [rows, columns = 1] = shape;
    const values = new Int8Array(rows * columns);
    const scales = new Float32Array(rows);
    const some = new Float32Array(ROWS_AT_ONCE * columns);
    for (let row = 0; row < rows; row++) {
      const at = (row % ROWS_AT_ONCE) * columns;
      if (at === 0) readSync(this.#file, some, 0, some.byteLength, this.#dataStart + offsets[0] + row * columns * 4);
      scales[row] = quantise(some.subarray(at, at + columns), values.subarray(row * columns), limit);
    }
    return { values, scales, shape: [rows, columns] };
  }
}

function quantise(from: Float32Array, to: Int8Array, limit: number): number {
  let largest = 0;
  for (let i = 0; i < from.length; i++) largest = Math.max(largest, Math.abs(from[i] as number));
  const factor = limit / largest;
  for (let i = 0; i < from.length; i++) to[i] = Math.floor((from[i] as number) * factor + 0.5);
  return largest / limit;
}

/** BERT for sequence classification as an ONNX model with int8 weights. It gives one logit for one sequence. */
export function crossEncoderModel(safetensorsPath: string): Uint8Array {
  const file = openSync(safetensorsPath, 'r');
  try {
    return build(new Weights(file));
  } finally {
    closeSync(file);
  }
}

function build(weights: Weights): Uint8Array {
  const graph = new OnnxGraph();
  const integers = (...values: number[]): string => graph.constant(BigInt64Array.from(values, BigInt));
  const floats = (name: string): string => {
    const { values, shape } = weights.floats(name);
    return graph.constant(values, shape);
  };
  const lookUp = (table: string, ids: string): string => graph.node('Gather', [table, ids]);
  const exactLinear = (name: string, x: string): string =>
    graph.node('Add', [
      graph.node('MatMul', [x, graph.node('Transpose', [floats(`${name}.weight`)])]),
      floats(`${name}.bias`),
    ]);
  const linear = (name: string, x: string): string => {
    const { values, scales, shape } = weights.quantised(`${name}.weight`, LARGEST_WEIGHT);
    const matrix = graph.node('Transpose', [graph.constant(values, shape)]);
    return graph.node('com.microsoft:DynamicQuantizeMatMul', [
      x,
      matrix,
      graph.constant(scales),
      '',
      floats(`${name}.bias`),
    ]);
  };
  const addAndNormalise = (name: string, x: string, y: string): string =>
    graph.node(
      'LayerNormalization',
      [graph.node('Add', [x, y]), floats(`${name}.LayerNorm.weight`), floats(`${name}.LayerNorm.bias`)],
      {
        epsilon: EPSILON,
      },
    );

  const ids = graph.input('input_ids', INT64);
  const table = weights.quantised('bert.embeddings.word_embeddings.weight', 127);
  const words = graph.node('Mul', [
    graph.node('Cast', [lookUp(graph.constant(table.values, table.shape), ids)], { to: FLOAT }),
    lookUp(graph.constant(table.scales, [table.scales.length, 1]), ids),
  ]);
  const length = graph.node('Shape', [ids], { start: 1 });
  const positions = graph.node('Slice', [floats('bert.embeddings.position_embeddings.weight'), integers(0), length]);
  const segments = lookUp(floats('bert.embeddings.token_type_embeddings.weight'), graph.input('token_type_ids', INT64));
  let states = addAndNormalise('bert.embeddings', graph.node('Add', [words, segments]), positions);

  for (let index = 0; index < LAYERS; index++) {
    const layer = `bert.encoder.layer.${index}`;
    // The score is read from the first token, so the last layer works out no other.
    const last = index === LAYERS - 1;
    const dense = last ? exactLinear : linear;
    const asking = last ? graph.node('Gather', [states, integers(0)], { axis: 1 }) : states;
    const query = dense(`${layer}.attention.self.query`, asking);
    const key = linear(`${layer}.attention.self.key`, states);
    const value = linear(`${layer}.attention.self.value`, states);
    const heard = graph.node('com.microsoft:MultiHeadAttention', [query, key, value], { num_heads: HEADS });
    const attended = addAndNormalise(
      `${layer}.attention.output`,
      dense(`${layer}.attention.output.dense`, heard),
      asking,
    );
    const wide = graph.node('com.microsoft:Gelu', [dense(`${layer}.intermediate.dense`, attended)]);
    states = addAndNormalise(`${layer}.output`, dense(`${layer}.output.dense`, wide), attended);
  }
  return graph.toModel(exactLinear('classifier', graph.node('Tanh', [exactLinear('bert.pooler.dense', states)])));
}
