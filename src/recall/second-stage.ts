import { byScore, type Signals } from './fusion.ts';
import type { RecallModels } from './query.ts';
import type { Shortlisted, TextOf } from './shortlist.ts';

const REREAD = 20;
/** How much of the turn before is shown with a line, in characters. */
const CONTEXT = 150;
/** What a logit counts for. The first stage keeps its say, since the model sees no date, project or conversation. */
const LOGIT = 0.1;

/** The lines in the order that the cross-encoder helps to choose; null when it is not there. */
export async function reread(
  lines: readonly Shortlisted[],
  { question, survey }: Signals,
  textOf: TextOf,
  models: RecallModels,
): Promise<Shortlisted[] | null> {
  const { speakers, speaker } = survey.columns;
  const spoken = (n: number, text: string): string => (speaker[n] ? `${speakers[speaker[n]]}: ${text}` : text);
  const head = lines.slice(0, REREAD);
  const passages = head.map(({ n, text }) => {
    const before = survey.before(n);
    const context = textOf(before)?.slice(-CONTEXT);
    return context ? `${spoken(before, context)}\n${spoken(n, text)}` : spoken(n, text);
  });
  const logits = await models.rerank(question.text, passages);
  if (!logits) return null;
  const rescored = head.map((line, position) => {
    // Counted from the lowest, so that no line falls below those that were not read.
    const lead = (logits[position] as number) - Math.min(...logits);
    return { ...line, score: line.score + LOGIT * lead };
  });
  return [...rescored.sort(byScore), ...lines.slice(REREAD)];
}
