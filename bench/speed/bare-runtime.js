// The encoder's graph in the runtime, with nothing of the daemon around it. Prints one JSON line.
//   node --import tsx bench/speed/bare-runtime.js <models folder> <JSON list of texts> [threads]
import { readFileSync } from 'node:fs';
import { loadEncoder } from '../../test/support/encoder.js';

const [models, textsPath, threads = 1] = process.argv.slice(2);
const encoder = await loadEncoder((_graph, states) => [states.at(-1)], { models, threads: Number(threads) });

async function timed(texts) {
  const [wall, cpu] = [performance.now(), process.cpuUsage()];
  for (const text of texts) await encoder.read(text);
  const { user, system } = process.cpuUsage(cpu);
  return { wallMs: performance.now() - wall, cpuMs: (user + system) / 1000 };
}

const questions = Array(100).fill('Which database did we choose for the billing service?');
await timed(questions);
const asked = await timed(questions);
const texts = JSON.parse(readFileSync(textsPath));
const passages = await timed(texts);

console.log(
  JSON.stringify({
    question_cpu_ms: asked.cpuMs / questions.length,
    tokens_a_passage: texts.flatMap((text) => encoder.tokenizer.encode(text)).length / texts.length,
    passages_a_second: (texts.length / passages.wallMs) * 1000,
    passages_a_cpu_second: (texts.length / passages.cpuMs) * 1000,
    resident_mb: process.memoryUsage().rss / 1e6,
  }),
);
