import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { sentencesOf } from '../../src/text/sentences.ts';

function rowsOf(dataDir, name) {
  const lines = gunzipSync(readFileSync(join(dataDir, `${name}.jsonl.gz`))).toString();
  return lines
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/**
 * LongMemEval's histories as one person's messages, and its questions.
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
    warmUp: questionsOf(rowsOf(dataDir, 'locomo')).filter((_, at) => at % 15 === 0),
  };
}

/** So many distinct sentences of 60 to 200 characters, each a message of its own: all the person's, and then replies' evenly. */
export function sentencesIn(messages, count) {
  const distinct = new Map();
  for (const message of messages)
    for (const [at, text] of sentencesOf(message.text)
      .map((each) => each.trim())
      .entries())
      if (text.length >= 60 && text.length <= 200) distinct.set(text, { ...message, id: `${message.id}.${at}`, text });
  const all = [...distinct.values()];
  const own = all.filter(({ role }) => role === 'person').length;
  const share = (count - own) / (all.length - own);
  let replies = 0;
  return all.filter(
    ({ role }) => role === 'person' || Math.floor(++replies * share) > Math.floor((replies - 1) * share),
  );
}
