import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';

function rowsOf(dataDir, name) {
  const lines = gunzipSync(readFileSync(join(dataDir, `${name}.jsonl.gz`))).toString();
  return lines
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/**
 * LongMemEval's histories as one person's messages, its questions, and the conversations that answer them.
 * Some of LoCoMo's questions serve to warm up on.
 */
export function readTexts(dataDir) {
  const histories = rowsOf(dataDir, 'longmemeval');
  const questionsOf = (rows) => rows.flatMap(({ questions }) => questions.map(({ text }) => text));
  return {
    messages: histories.flatMap(({ messages }, history) =>
      messages.map((message) => ({ ...message, conversation: `h${history}${message.conversation}` })),
    ),
    questions: questionsOf(histories),
    answering: histories.flatMap(({ questions }, history) =>
      questions.flatMap(({ conversations }) => conversations.map((name) => `h${history}${name}`)),
    ),
    warmUp: questionsOf(rowsOf(dataDir, 'locomo')).filter((_, at) => at % 15 === 0),
  };
}
