import { literal } from '../text/literal.ts';
import { withoutOwnOutput } from '../text/own-output.ts';
import { scrubSecrets } from '../text/secrets/scrub.ts';
import { sentencesOf } from '../text/sentences.ts';
import { statementOf } from '../text/statement.ts';
import { indexTerms } from '../text/terms.ts';
import type { QuotedFact } from './prompts.ts';

export type Flaw = 'unquoted' | 'unsupported' | 'redundant';

const LONGEST_FACT = 300;
/** In bytes, so that it asks for two or three words of any script. */
const SHORTEST_QUOTE = 12;
/** What a retelling in the third person adds. */
const RETELLING = indexTerms('person user speaker said says');
const NEGATION = /\b(not|no|never|none|neither|nor|cannot|without|stopped)\b|n['’]t\b/i;
/** Numbers, addresses, paths, commands and capitalised names: what an invention cannot do without. */
const PARTICULAR = /[\d/\\@|`$]|\p{L}[.:]\p{L}|\p{Lu}/u;

/** Where a text holds the quote, whatever the case, the spacing or the style of quotation marks. */
export function locate(quote: string, text: string): { start: number; end: number } | undefined {
  const words = quote.replace(/^["“”'‘’…\s.]{1,8}|["“”'‘’…\s.]{1,8}$/g, '');
  if (words === '' || words.length > text.length) return undefined;
  if (Buffer.byteLength(words) < SHORTEST_QUOTE && statementOf(words) !== statementOf(text)) return undefined;
  const pattern = literal(words)
    .replace(/["“”'‘’]/g, `["“”'‘’]`)
    .replace(/\s+/g, '\\s+');
  const found = new RegExp(pattern, 'iu').exec(text);
  return found ? { start: found.index, end: found.index + found[0].length } : undefined;
}

/** The whole sentences that a span touches, so that a quote cannot leave out the "not" before it. */
function sentencesAround(text: string, { start, end }: { start: number; end: number }): string {
  let at = 0;
  return sentencesOf(text)
    .filter((sentence) => {
      at += sentence.length;
      return at > start && at - sentence.length < end;
    })
    .join('');
}

/** A check of words, not of meaning: it stops what is invented, and can pass what is rearranged. A question states nothing. */
function follows(fact: string, quote: string, context: string, known: string): boolean {
  const held = new Set([...indexTerms(known), ...indexTerms(known.toLowerCase()), ...RETELLING]);
  const quoted = new Set(indexTerms(quote));
  const terms = indexTerms(fact).filter((term) => !RETELLING.includes(term));
  const particulars = fact.split(/\s+/).filter((word) => PARTICULAR.test(word));
  return (
    !/[?？]\s*$/.test(context) &&
    terms.some((term) => quoted.has(term)) &&
    terms.filter((term) => held.has(term)).length * 2 >= terms.length &&
    indexTerms(particulars.join(' ').toLowerCase()).every((term) => held.has(term)) &&
    NEGATION.test(fact) === NEGATION.test(context)
  );
}

/** The claim with the evidence's own spelling of its quote, or why it is dropped. `heading` is the speaker and date. */
export function ground({ quote, fact }: QuotedFact, evidence: string, heading: string): QuotedFact | Flaw {
  const span = locate(quote, evidence);
  if (!span) return 'unquoted';
  if (statementOf(fact) === statementOf(evidence)) return 'redundant';
  const clean = fact.length <= LONGEST_FACT && !/[\p{Cc}]/u.test(fact) && scrubSecrets(withoutOwnOutput(fact)) === fact;
  if (!clean || !follows(fact, quote, sentencesAround(evidence, span), `${heading}\n${evidence}`)) return 'unsupported';
  return { quote: evidence.slice(span.start, span.end), fact };
}
