import { FLOAT, INT64, OnnxGraph } from './onnx-graph.ts';
import { Safetensors } from './safetensors.ts';

const LAYERS = 6;
const HEADS = 12;
const EPSILON = 1e-12;

/** BERT for sequence classification as an ONNX model with int8 weights. It gives one logit for one sequence. */
export function crossEncoderModel(safetensorsPath: string): Uint8Array {
  const weights = new Safetensors(safetensorsPath);
  try {
    return build(weights);
  } finally {
    weights.close();
  }
}

function build(weights: Safetensors): Uint8Array {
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
    const { values, scales, shape } = weights.quantised(`${name}.weight`);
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
  return graph.toModel([exactLinear('classifier', graph.node('Tanh', [exactLinear('bert.pooler.dense', states)]))]);
}
