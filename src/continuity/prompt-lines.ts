// What bears on a prompt or on a failed command, before any of it is said.
import { FORMS, KINDS, REVIEWS } from '../contract/labels.ts';
import type { Audience } from '../gate/audience.ts';
import { inCurrentProject } from '../gate/capsule.ts';
import { inTime, type Searching } from '../gate/searching.ts';
import type { Memory } from '../memory/memory.ts';
import type { Signals } from '../recall/fusion.ts';
import { candidatesOf } from '../recall/recall-index.ts';
import { relevant } from '../recall/relevance.ts';
import { shortlist } from '../recall/shortlist.ts';
import { oddsOn } from '../text/kinds/bearing.ts';
import { standingOf, whereaboutsFor } from './candidates.ts';
import { earlierFix, type Failure } from './fixes.ts';
import { RelatedWork } from './related-work.ts';
import { earlierConversations } from './stopping-points.ts';
import { Timeline } from './timeline.ts';

/** Enough to leave a few once the conversation's own turns and what it has heard are taken out. */
const CANDIDATES = 24;
/** The odds of stating something that a line needs. Most prompts to a coding assistant only steer it. */
const LEAST_STATING = { prompt: 0.75, other: 0.1 };

function conversationsOf(timeline: Timeline, audience: Audience): Set<number> {
  return new Set(earlierConversations(timeline, audience).map((n) => timeline.columns.conversation[n] as number));
}

/** Makes a test for what states something, in this project or in none. An old request or remark would only be an echo. */
function statementsFor(memory: Memory, audience: Audience): (n: number) => boolean {
  const { kind, form, place, review, bearing } = memory.atoms.columns;
  const whereabouts = whereaboutsFor(memory, audience);
  return (n) => {
    const [its, answer] = [KINDS[kind[n] ?? 0], REVIEWS[review[n] ?? 0]];
    const medium = memory.places.mediumOf(place[n] ?? 0);
    const isKept = medium === 'told' || answer !== 'open' || FORMS[form[n] ?? 0] === 'document';
    const least = LEAST_STATING[medium === 'transcripts' ? 'prompt' : 'other'];
    const states =
      (its !== 'task' || standingOf(memory, n) !== undefined) && (isKept || oddsOn(bearing[n] ?? 0, 'states') > least);
    return states && answer !== 'dismissed' && (answer === 'everywhere' || whereabouts(place[n] ?? 0) !== 'elsewhere');
  };
}

/** Statements that clearly answer the prompt, and then the outcomes of related work. */
export function linesForPrompt(
  { gate, index, clock }: Searching,
  audience: Audience,
  { prompt, question }: { prompt: string; question: string },
  until: number | undefined,
): Promise<number[]> {
  const { memory } = gate;
  const query = {
    ...inTime(until),
    question,
    limit: CANDIDATES,
    relevance: 'clear',
    now: clock(),
    inProject: inCurrentProject(memory, audience),
  } as const;
  const choose = (signals: Signals, byWords: number[]): number[] => {
    const { reach } = signals.survey;
    const timeline = new Timeline(memory, index, reach);
    const states = statementsFor(memory, audience);
    const candidates = candidatesOf(query, signals, byWords).filter(({ n }) => states(n));
    const statements = shortlist(relevant(candidates, 'clear', signals), CANDIDATES, signals, index.textOf).map(
      ({ n }) => n,
    );
    const outcomes = new RelatedWork(timeline, signals, conversationsOf(timeline, audience)).outcomes(
      audience,
      prompt,
      byWords,
    );
    return [...statements.map((n) => memory.supersession.successor(n, reach) ?? n).filter(states), ...outcomes];
  };
  return index.withSignals(query, gate.atomsFor(audience), choose);
}

export function linesForFailure({ gate, index }: Searching, audience: Audience, failure: Failure): number[] {
  const timeline = new Timeline(gate.memory, index, gate.atomsFor(audience));
  return earlierFix(timeline, conversationsOf(timeline, audience), failure, audience.path);
}
