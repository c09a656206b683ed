import type { Domain, Effort, Topic } from '../contract/labels.ts';
import type { Input } from '../contract/verb-table.ts';
import type { AtomSet } from '../memory/atom-set.ts';
import type { Clock } from '../platform/clock.ts';
import type { Query } from '../recall/query.ts';
import type { RecallIndex } from '../recall/recall-index.ts';
import { ACTION } from '../recall/work/exchanges.ts';
import { hasLabel } from '../text/labels/bits.ts';
import { scrubSecrets } from '../text/secrets/scrub.ts';
import type { Audience } from './audience.ts';
import { inCurrentProject, inTranscripts, RECALL_TOKENS, withCorrections, withinBudget } from './capsule.ts';
import type { Gate } from './gate.ts';

export interface Searching {
  gate: Gate;
  index: RecallIndex;
  clock: Clock;
}

/** The time to rank, record and reply. */
const RANKING_MS = 70;

const talkIn = new WeakMap<AtomSet, AtomSet>();

/** A command that merely resembles a prompt would steer the assistant, so actions are said only when asked for. */
function withoutActions({ memory }: Gate, reach: AtomSet): AtomSet {
  const talk = talkIn.get(reach) ?? reach.filter((n) => memory.atoms.columns.form[n] !== ACTION);
  talkIn.set(reach, talk.size === reach.size ? reach : talk);
  return talkIn.get(reach) as AtomSet;
}

/** The effort of a search whose answer is due by `until`. */
export function inTime(until: number | undefined): Pick<Query, 'effort' | 'embeddedBy'> {
  return { effort: 'medium', embeddedBy: until && until - RANKING_MS };
}

export async function searchInTime(
  { gate, index, clock }: Searching,
  audience: Audience,
  asked: Pick<Query, 'question' | 'limit' | 'relevance'>,
  until: number | undefined,
): Promise<number[]> {
  const query = { ...asked, ...inTime(until), now: clock(), inProject: inCurrentProject(gate.memory, audience) };
  const reach = (): AtomSet => withoutActions(gate, gate.atomsFor(audience));
  return (await index.search(query, reach)).atoms;
}

/** More than the default budget can hold. */
const MOST_LINES = 30;

export function reachWithLabel(gate: Gate, audience: Audience, label: Domain | Topic | undefined): AtomSet {
  const reach = gate.atomsFor(audience);
  return label ? reach.filter((n) => hasLabel(gate.memory.atoms.columns.labels[n] ?? 0, label)) : reach;
}

/** The atoms that answer a question, before they are said. */
export async function recalled(
  { gate, index, clock }: Searching,
  audience: Audience,
  input: Input<'recall'>,
): Promise<{ atoms: number[]; effort: Effort; question: string }> {
  const { memory } = gate;
  const question = scrubSecrets(input.question);
  const limit = input.limit ?? (input.maxTokens ? 100 : MOST_LINES);
  const { atoms, effort } = await index.search(
    {
      question,
      effort: input.effort ?? 'medium',
      now: input.now ? Date.parse(input.now) : clock(),
      limit,
      relevance: input.limit ? 'any' : 'likely',
      inProject: inCurrentProject(memory, audience),
      inTranscripts: inTranscripts(memory),
    },
    () => reachWithLabel(gate, audience, input.domain),
  );
  const reach = gate.atomsFor(audience);
  const ranked = withCorrections(
    memory,
    atoms.filter((n) => reach.has(n)),
    reach,
  ).slice(0, limit);
  const budget = input.maxTokens ?? (input.limit ? undefined : RECALL_TOKENS);
  const chosen = budget ? withinBudget(memory, ranked, budget) : ranked;
  return { atoms: chosen, effort, question };
}
