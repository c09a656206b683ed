import { gapOf } from './actions.ts';
import { withoutSpans } from './spans.ts';

const FENCE = /^[ \t]{0,12}(?:```|~~~)[^\n`]{0,200}$/gm;
/** A longer block in a reply is more likely a file's contents than something that the reply depends on. */
const SHORT = { lines: 12, characters: 500 };

export function withoutCode(reply: string, instead?: (block: string) => string): string {
  return withoutSpans(reply, FENCE, new RegExp(FENCE), instead);
}

/** A reply with a mark in the place of each long block of code. */
export function withShortCode(reply: string): string {
  return withoutCode(reply, (block) => {
    const code = block.trim().split('\n').slice(1, -1);
    return code.length <= SHORT.lines && block.length <= SHORT.characters ? block : gapOf(code.join('\n'));
  });
}

export function codeIn(reply: string): string[] {
  const blocks: string[] = [];
  withoutCode(reply, (block) => `${blocks.push(block.trim())}`);
  return blocks;
}
