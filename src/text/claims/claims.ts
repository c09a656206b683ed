import type { Role } from '../../contract/labels.ts';
import type { Sentence } from '../sentences.ts';
import type { Claim } from './claim.ts';
import { type Clause, clausesOf } from './clauses.ts';
import { lifeClaims } from './life-claims.ts';
import { stanceClaims } from './stance-claims.ts';
import { toolClaims } from './tool-claims.ts';
import { valueClaims } from './value-claims.ts';

/** A longer clause says too much for a pattern to be sure of it. */
const LONGEST_CLAUSE = 200;
const OF_THE_USER = /^(?:the )?user(?:('s)| (is|has)\b| (\w+?)s\b)?/i;

/** An assistant's "I" is no one, and its "the user" is the person's "I". */
function inThePersonsVoice(clause: Clause): Clause[] {
  if (/^(?:I|my)\b/.test(clause.text)) return [];
  const text = clause.text.replace(OF_THE_USER, (_, owns?: string, auxiliary?: string, verb?: string) =>
    owns ? 'my' : `I ${verb ?? { is: 'am', has: 'have' }[auxiliary ?? ''] ?? ''}`.trim(),
  );
  return [{ ...clause, text }];
}

/** What a passage claims. Its own words decide, and nothing else. */
export function claimsOf(prose: readonly Sentence[], role: Role): Claim[] {
  return prose
    .flatMap(clausesOf)
    .filter(({ text }) => text.length <= LONGEST_CLAUSE)
    .flatMap((clause) => (role === 'assistant' ? inThePersonsVoice(clause) : clause))
    .flatMap((clause) => [toolClaims, lifeClaims, valueClaims, stanceClaims].flatMap((read) => read(clause)));
}
