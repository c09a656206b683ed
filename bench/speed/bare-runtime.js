// Embedding with nothing of Dory around it. Prints one JSON line.
// node bench/speed/bare-runtime.js <runtime's package> <model's folder> <JSON list of texts> [threads] [batch]
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';

const [runtimePackage, modelDir, textsPath, threads = 1, batch = 1] = process.argv.slice(2);
const runtime = createRequire(import.meta.url)(runtimePackage);
runtime.env.wasm.numThreads = Number(threads);
const session = await runtime.InferenceSession.create(join(modelDir, 'onnx/model_quantized.onnx'), {
  intraOpNumThreads: Number(threads),
});
const tokenizer = new Tokenizer(JSON.parse(readFileSync(join(modelDir, 'tokenizer.json'))), {});

async function embed(rows) {
  const width = Math.max(...rows.map((ids) => ids.length));
  const tensor = (fromId) => {
    const values = rows.flatMap((ids) => Array.from({ length: width }, (_, i) => fromId(ids[i])));
    return new runtime.Tensor('int64', BigInt64Array.from(values, BigInt), [rows.length, width]);
  };
  await session.run({
    input_ids: tensor((id) => id ?? 0),
    attention_mask: tensor((id) => id !== undefined),
    token_type_ids: tensor(() => 0),
  });
}

async function timed(work) {
  const [wall, cpu] = [performance.now(), process.cpuUsage()];
  await work();
  const { user, system } = process.cpuUsage(cpu);
  return { wallMs: performance.now() - wall, cpuMs: (user + system) / 1000 };
}

const question = tokenizer.encode('Which database did we choose for the billing service?').ids;
const ask = async () => {
  for (let i = 0; i < 100; i++) await embed([question]);
};
await ask();
const questions = await timed(ask);

// Sorted by length, so that a batch has next to no padding.
const rows = JSON.parse(readFileSync(textsPath))
  .map((text) => tokenizer.encode(text).ids.slice(0, 512))
  .sort((a, b) => a.length - b.length);
const passages = await timed(async () => {
  for (let i = 0; i < rows.length; i += Number(batch)) await embed(rows.slice(i, i + Number(batch)));
});

console.log(
  JSON.stringify({
    question_cpu_ms: questions.cpuMs / 100,
    tokens_a_passage: rows.flat().length / rows.length,
    passages_a_second: (rows.length / passages.wallMs) * 1000,
    passages_a_cpu_second: (rows.length / passages.cpuMs) * 1000,
    resident_mb: process.memoryUsage().rss / 1e6,
  }),
);
