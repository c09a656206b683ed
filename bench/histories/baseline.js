import { fts5 } from '../quality/fts5.js';
import { blocksOf, promptOf, textOf } from './sets.js';

const PIECE = 600;

function textsOf(record) {
  if (record.isSidechain) return [];
  return [
    promptOf(record),
    ...blocksOf(record).map((block) => {
      if (block.type === 'tool_result') return block.is_error ? textOf(block.content) : '';
      if (block.type !== 'tool_use') return record.type === 'assistant' ? (block.text ?? '') : '';
      return block.input?.command ?? (/Edit|Write/.test(block.name) ? (block.input?.file_path ?? '') : '');
    }),
  ];
}

/** FTS5 over prompts, replies, commands, edited paths and failures, in pieces. */
export function baseline({ conversations }) {
  const texts = conversations.flatMap(({ records }) => records.flatMap(textsOf));
  const pieces = texts.flatMap((text) => text.match(RegExp(`[^]{1,${PIECE}}`, 'g')) ?? []);
  const { ways, close } = fts5(pieces.map((text) => ({ text })));
  return { ask: (question) => ways[0].rank(question).map(({ text }) => text), close };
}
