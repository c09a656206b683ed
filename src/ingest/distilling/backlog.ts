import { FORMS, KINDS, ROLES } from '../../contract/labels.ts';
import { type Audience, theLane } from '../../gate/audience.ts';
import type { Gate } from '../../gate/gate.ts';
import { hearsMore } from '../../gate/sharing.ts';
import { mostTokens } from '../../lanes/budget.ts';
import type { Lane } from '../../lanes/connections.ts';
import { distilPrompt } from '../../lanes/prompts.ts';

export interface Estimate {
  statements: number;
  /** False when the figures count every atom, at a usual size. */
  exact: boolean;
  likely: number;
  /** What the calls could cost at worst, rounded up so that one more prompt seldom changes what is approved. */
  most: number;
  /** What one short call reserves. */
  least: number;
}

const [ASSISTANT, REMARK] = [ROLES.indexOf('assistant'), KINDS.indexOf('remark')];
const FEWEST_TERMS = 3;
const MOST_FAILURES = 3;
/** Of English prose, stopwords and punctuation included. */
const BYTES_A_TERM = 12;
const USUAL_TERMS = 25;
const LIKELY_REPLY_TOKENS = 60;
/** For a long statement, or for retries, in a backlog too short to average them out. */
const SPARE_CALLS = 3;

/**
 * What people said and no lane has distilled, the most promising first. Assistants' words are left out, since they
 * may be Dory's own. A reverted run's statements are due again only for another lane.
 */
export function backlogOf(gate: Gate, lane: Lane): number[] {
  const { store, memory } = gate;
  const reach = gate.atomsFor(theLane(lane.id));
  const tried = store.sql<[number, number]>(`SELECT atom, sum(iif(answered, ${MOST_FAILURES}, 1)) FROM distilled
    CROSS JOIN runs ON runs.n = run WHERE origin = ? OR (answered AND NOT reverted) GROUP BY atom`);
  const failures = new Map(tried.raw().all(lane.id));
  const { end, role, form, kind, length, saidAt } = memory.atoms.columns;
  const rank = new Uint8Array(end);
  const atoms: number[] = [];
  for (let n = 1; n < end; n++) {
    const failed = failures.get(n) ?? 0;
    // A paste or a stranger's document names no speaker, so a model would take its "I" for the person.
    if (ROLES[role[n] ?? 0] === 'other' && FORMS[form[n] ?? 0] !== 'words') continue;
    if (role[n] === ASSISTANT || (length[n] ?? 0) < FEWEST_TERMS || failed >= MOST_FAILURES || !reach.has(n)) continue;
    rank[n] = failed * 2 + Number(kind[n] === REMARK);
    atoms.push(n);
  }
  return atoms.sort((a, b) => (rank[a] ?? 0) - (rank[b] ?? 0) || (saidAt[b] || 0) - (saidAt[a] || 0) || b - a);
}

function roundedUp(tokens: number): number {
  const step = 10 ** Math.floor(Math.log10(tokens));
  return Math.ceil(tokens / step) * step;
}

/**
 * Any caller can ask for an estimate. Where the lane hears more than the caller, an exact count would show what each
 * rule that the caller adds has matched, and a size would show that of a withheld statement. So it then rests only
 * on the number of atoms, which `status` gives anyone.
 */
export function estimate(gate: Gate, lane: Lane, caller: Audience, limit: number | undefined): Estimate {
  const { memory } = gate;
  const held = memory.atoms.count;
  const exact =
    !hearsMore(gate.summary(theLane(lane.id)), gate.summary(caller)) &&
    gate.reach(caller).terms.rules.every(({ assistant }) => assistant === null);
  const atoms = exact ? backlogOf(gate, lane).slice(0, limit) : [];
  const statements = exact ? atoms.length : Math.min(held, limit ?? held);
  const terms = exact
    ? atoms.reduce((sum, n) => sum + (memory.atoms.columns.length[n] ?? 0), 0)
    : statements * USUAL_TERMS;
  const bytes = terms * BYTES_A_TERM;
  const prompt = distilPrompt([]);
  const least = mostTokens(prompt, lane);
  return {
    statements,
    exact,
    likely: Math.round((statements * prompt.system.length + bytes) / 4) + statements * LIKELY_REPLY_TOKENS,
    most: roundedUp((statements + SPARE_CALLS) * (least + 100) + bytes),
    least,
  };
}
