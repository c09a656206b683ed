import {
  CAPSULE_TAG,
  PROJECTION_END,
  PROJECTION_START,
  QUOTATION,
  RULES_END,
  RULES_START,
} from '../contract/capsule-text.ts';
import { withoutSpans } from './spans.ts';

// Clients file a capsule with its angle brackets as they are, as HTML entities or as JSON escapes.
const OPEN = '(?:<|&lt;|\\\\u003c)';
const CAPSULE_START = new RegExp(`${OPEN}${CAPSULE_TAG} disclosure=`, 'gi');
// A quoted line can hold the escaped closing tag, but never at the start of a line.
const CAPSULE_END = new RegExp(`(?:(?:\\n|\\\\n)[ \\t>]{0,16}${OPEN}|<)/${CAPSULE_TAG}(?:>|&gt;|\\\\u003e)`, 'gi');
const RULES = [new RegExp(RULES_START, 'g'), new RegExp(RULES_END, 'g')] as const;
const PROJECTION = [new RegExp(PROJECTION_START, 'g'), new RegExp(PROJECTION_END, 'g')] as const;
// Editors turn spaces into no-break ones.
const QUOTED_LINE = new RegExp(QUOTATION.source.replaceAll(' ', '[ \\u00a0]'));

/** A line of a capsule is often copied without its frame. */
function withoutQuotations(text: string): string {
  if (!QUOTED_LINE.test(text)) return text;
  const lines = text.split('\n');
  return lines.filter((line) => !QUOTED_LINE.test(line)).join('\n');
}

/** Dory never learns from itself: this drops its capsules, their lines, projected blocks and rules block from a text. */
export function withoutOwnOutput(text: string): string {
  const unframed = withoutSpans(withoutSpans(text, ...PROJECTION), CAPSULE_START, CAPSULE_END);
  return withoutQuotations(withoutSpans(unframed, ...RULES));
}
