import { DoryError } from '../contract/errors.ts';
import { localDay, plainJson } from '../contract/plain-text.ts';
import type { Answer } from '../contract/verb-table.ts';
import type { Services } from '../daemon/services.ts';
import { type Audience, theLane } from '../gate/audience.ts';
import { inCurrentProject, withinBudget } from '../gate/capsule.ts';
import { consult } from '../gate/consult.ts';
import { say } from '../gate/say.ts';
import type { Lane } from '../lanes/connections.ts';
import { locate } from '../lanes/grounding.ts';
import { askPrompt, type Response, responseIn } from '../lanes/prompts.ts';
import { scrubSecrets } from '../text/secrets/scrub.ts';
import type { Call, Handlers } from './handler.ts';

const MOST_LINES = 12;
const LINE_TOKENS = 1500;

/** Distilled facts are passed over: a citation should lead to words that somebody said. */
async function bestLines(services: Services, { input, audience }: Call<'ask'>, hearer: Audience): Promise<number[]> {
  const { index, gate, memory, clock } = services;
  const { atoms } = await index.search(
    {
      question: input.question,
      effort: 'high',
      now: clock(),
      limit: MOST_LINES,
      relevance: 'likely',
      inProject: inCurrentProject(memory, audience),
    },
    () => gate.atomsFor(hearer),
  );
  const spoken = new Set(atoms.map((n) => memory.derivations.distilledFrom(n)?.n ?? n));
  return withinBudget(memory, [...spoken], LINE_TOKENS);
}

/** What the person is shown. The model's answer is memory text too, and leaves the same way. */
function tellPerson(
  { gate, memory }: Services,
  { input: { question }, audience }: Call<'ask'>,
  sent: number[],
  { quotes, answer }: Response = { quotes: [], answer: '' },
): Omit<Answer<'ask'>, 'outcome' | 'model' | 'tokens_spent'> {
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

async function askLane(services: Services, call: Call<'ask'>, lane: Lane): Promise<Answer<'ask'>> {
  const { gate, connections, clock } = services;
  const { question } = call.input;
  const cancel = AbortSignal.any([call.cancel, connections.ended]);
  const allowance = { most: Infinity, spent: 0 };
  const atoms = await bestLines(services, call, theLane(lane.id));
  if (!gate.reach(theLane(lane.id)).allowsWords(question)) {
    throw new DoryError('OPERATION_REFUSED', 'A never-say rule covers words of the question, so it was not sent.', {
      hint: '`dory recall --reveal` searches without the lane.',
    });
  }
  const reply = await consult(services, {
    ...{ lane, allowance, cancel, source: null },
    delivery: { verb: 'ask', atoms, question },
    prompt: (rows) => askPrompt(question, localDay(clock()), rows),
  });
  const told = reply
    ? tellPerson(services, call, [...reply.rows.keys()], responseIn(reply.completion))
    : tellPerson(services, call, []);
  const outcome = told.answer !== null ? 'answered' : reply ? 'uncited' : 'nothing_found';
  return { outcome, ...told, model: lane.model, tokens_spent: allowance.spent };
}

export const ASK_HANDLERS: Handlers<'ask'> = {
  ask: {
    propose({ connections }, { input }) {
      const lane = connections.find();
      const how = lane
        ? `It goes to ${plainJson(lane.model)} at ${lane.url}, with up to ${MOST_LINES} statements that the lane may hear, and is paid from the lane's budget.`
        : 'No language model is connected, so the best matches are shown, with nothing withheld.';
      return { summary: [`Answer: ${plainJson(input.question)}`, how], pin: lane?.id ?? null };
    },
    async run(services, call) {
      const lane = services.connections.find();
      if (lane) return services.laneWork.track('ask', askLane(services, call, lane));
      const told = tellPerson(services, call, await bestLines(services, call, call.audience));
      return { outcome: 'no_lane', ...told, model: null, tokens_spent: 0 };
    },
  },
};
