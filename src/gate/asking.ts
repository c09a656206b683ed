import { DoryError } from '../contract/errors.ts';
import { localDay } from '../contract/plain-text.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import type { Lane } from '../lanes/connections.ts';
import { locate } from '../lanes/grounding.ts';
import { askPrompt, type Response, responseIn } from '../lanes/prompts.ts';
import { scrubSecrets } from '../text/secrets/scrub.ts';
import { type Audience, theLane } from './audience.ts';
import { inCurrentProject, inTranscripts, withinBudget } from './capsule.ts';
import { type Consulting, consult } from './consult.ts';
import { say } from './say.ts';
import type { Searching } from './searching.ts';

type AskingParts = Searching & Consulting;

/** The person's question. */
interface Asked {
  input: Input<'ask'>;
  audience: Audience;
  cancel: AbortSignal;
}

export const MOST_LINES_SENT = 12;

const LINE_TOKENS = 1500;

/** Distilled facts are passed over: a citation should lead to words that somebody said. */
async function bestLines(parts: AskingParts, { input, audience }: Asked, hearer: Audience): Promise<number[]> {
  const { index, gate, clock } = parts;
  const { memory } = gate;
  const { atoms } = await index.search(
    {
      question: input.question,
      effort: 'high',
      now: clock(),
      limit: MOST_LINES_SENT,
      relevance: 'likely',
      inProject: inCurrentProject(memory, audience),
      inTranscripts: inTranscripts(memory),
    },
    () => gate.atomsFor(hearer),
  );
  const spoken = new Set(atoms.map((n) => memory.derivations.distilledFrom(n)?.n ?? n));
  return withinBudget(memory, [...spoken], LINE_TOKENS);
}

/** What the person is shown. The model's answer is memory text too, and leaves the same way. */
function tellPerson(
  { gate }: AskingParts,
  { input: { question }, audience }: Asked,
  sent: number[],
  { quotes, answer }: Response = { quotes: [], answer: '' },
): Omit<Answer<'ask'>, 'outcome' | 'model' | 'tokens_spent'> {
  const { memory } = gate;
  const atoms = sent.filter(gate.hears(audience));
  const cited = quotes.flatMap((quote) => {
    for (const n of atoms) {
      const { text } = memory.atoms.read(n);
      const span = locate(quote, text);
      if (span) return { n, text: text.slice(span.start, span.end) };
    }
    return [];
  });
  const shown = cited.length > 0 && answer !== '' ? { text: scrubSecrets(answer) } : undefined;
  const { ref, rows, words } = say(gate, audience, { verb: 'ask', atoms, question, words: [shown, ...cited] });
  return {
    answer: words[0] ?? null,
    citations: cited.flatMap(({ n }, at) => {
      const [row, quote] = [rows.get(n), words[at + 1]];
      return row && quote ? { ...row, quote } : [];
    }),
    citations_dropped: quotes.length - cited.length,
    lines: [...rows.values()],
    disclosure_ref: ref,
  };
}

export async function askLane(parts: AskingParts, asked: Asked, lane: Lane): Promise<Answer<'ask'>> {
  const { gate, connections, clock } = parts;
  const { question } = asked.input;
  const cancel = AbortSignal.any([asked.cancel, connections.ended]);
  const spending = { most: Infinity, spent: 0 };
  const atoms = await bestLines(parts, asked, theLane(lane.id));
  if (!gate.reach(theLane(lane.id)).allowsWords(question)) {
    throw new DoryError('OPERATION_REFUSED', 'A never-say rule covers words of the question, so it was not sent.', {
      hint: '`dory recall --reveal` searches without the lane.',
    });
  }
  const reply = await consult(parts, {
    ...{ lane, spending, cancel, source: null },
    delivery: { verb: 'ask', atoms, question },
    prompt: (rows) => askPrompt(question, localDay(clock()), rows),
  });
  const told = reply
    ? tellPerson(parts, asked, [...reply.rows.keys()], responseIn(reply.completion))
    : tellPerson(parts, asked, []);
  const outcome = told.answer !== null ? 'answered' : reply ? 'uncited' : 'nothing_found';
  return { outcome, ...told, model: lane.model, tokens_spent: spending.spent };
}

/** With no lane to write an answer, the person is shown the best matches. */
export async function askWithoutLane(parts: AskingParts, asked: Asked): Promise<Answer<'ask'>> {
  const told = tellPerson(parts, asked, await bestLines(parts, asked, asked.audience));
  return { outcome: 'no_lane', ...told, model: null, tokens_spent: 0 };
}
