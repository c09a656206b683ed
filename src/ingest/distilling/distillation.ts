import type { AtomRow } from '../../contract/answers/fields.ts';
import { DoryError } from '../../contract/errors.ts';
import type { Answer } from '../../contract/verb-table.ts';
import { theLane } from '../../gate/audience.ts';
import { type Consulting, consult } from '../../gate/consult.ts';
import type { Spending } from '../../lanes/budget.ts';
import type { Lane } from '../../lanes/connections.ts';
import { ground } from '../../lanes/grounding.ts';
import { claimsIn, distilPrompt, type QuotedFact } from '../../lanes/prompts.ts';
import type { NewAtom } from '../../memory/changes.ts';
import type { Memory } from '../../memory/memory.ts';
import type { Run } from '../../memory/runs.ts';
import type { Store, Transaction } from '../../store/store.ts';
import { passageOf } from '../../text/passages.ts';
import { digest, statementOf } from '../../text/statement.ts';
import type { Labelling } from '../labelling.ts';

type Tally = Pick<Answer<'improve'>, 'read' | 'failed' | 'facts' | 'dropped'>;

export interface DistillingParts extends Consulting {
  store: Store;
  memory: Memory;
  labelling: Labelling;
}

/** Whom a distilled fact is attributed to. Its role is an assistant's, since a model wrote it. */
const DISTILLED = 'distilled';
/** Failures that may be the fault of one statement. So many in a row are the lane's. */
const PASSING = ['LANE_REPLY_MALFORMED', 'LANE_TIMED_OUT'];
const MOST_IN_A_ROW = 3;

export function emptyTally(): Tally {
  return { read: 0, failed: 0, facts: 0, dropped: { unquoted: 0, unsupported: 0, redundant: 0 } };
}

/** Adds a model's fact with the place, date and labels of its evidence. */
function addFact(tx: Transaction, memory: Memory, evidence: number, { fact, quote }: QuotedFact, run: Run): number {
  const { atoms, transitions, corrections, derivations } = memory;
  const { place, saidAt, labels } = atoms.columns;
  const { id, source } = atoms.read(evidence);
  const atom: NewAtom = {
    ...passageOf(fact, null),
    ...{ kind: 'fact', role: 'assistant', form: 'words', speaker: DISTILLED },
    ...{ title: null, ref: null, part: 0, message: null, file: null, domain: null },
    conversation: transitions.conversation(tx, source, null),
    origin: digest(id, fact),
    place: place[evidence] ?? 0,
    saidAt: saidAt[evidence] || null,
    inherited: (labels[evidence] ?? 0) | corrections.labelsFor(fact),
  };
  const n = transitions.add(tx, atom, run.n);
  derivations.distil(tx, n, evidence, quote);
  return n;
}

/**
 * One approved pass over a backlog. A call carries one atom and nothing else, so a fact can owe nothing to an atom
 * that its hearer may not hear, now or under a later rule, and words planted in one source reach no other.
 */
export class Distillation {
  readonly tally: Tally = emptyTally();
  readonly run: Run;
  /** What ended it early. */
  obstacle: unknown;
  #lastFailure: DoryError | undefined;
  #inARow = 0;
  #workers = 0;

  constructor(
    private readonly parts: DistillingParts,
    private readonly lane: Lane,
    private readonly spending: Spending,
    private readonly cancel: AbortSignal,
  ) {
    this.run = parts.store.write((tx) => parts.memory.runs.begin(tx, 'distillation', lane.id));
  }

  async workThrough(backlog: readonly number[], parallel: number): Promise<void> {
    const queue = backlog.toReversed();
    await Promise.all(Array.from({ length: parallel }, () => this.#work(queue)));
    if (this.tally.read === 0) this.obstacle ??= this.#lastFailure;
  }

  async #work(queue: number[]): Promise<void> {
    this.#workers++;
    for (let n = queue.pop(); n !== undefined && !this.obstacle; n = queue.pop()) {
      try {
        await this.#distil(n);
      } catch (error) {
        // The others' reservations may be all that is in the way, so the last worker decides.
        if (error instanceof DoryError && error.code === 'BUDGET_EXHAUSTED' && this.#workers > 1) {
          queue.push(n);
          break;
        }
        this.obstacle ??= error;
      }
    }
    this.#workers--;
  }

  async #distil(n: number): Promise<void> {
    const { parts, lane, spending, cancel } = this;
    const { store, memory, labelling } = parts;
    const source = memory.places.get(memory.atoms.columns.place[n] ?? 0)?.source ?? null;
    try {
      const delivery = { verb: 'improve', atoms: [n] };
      const reply = await consult(parts, { lane, spending, cancel, delivery, source, prompt: distilPrompt });
      const row = reply?.rows.get(n);
      if (!reply || !row) return;
      const claims = claimsIn(reply.completion);
      this.#inARow = 0;
      await labelling.labelNow(store.write((tx) => this.#keep(tx, n, row, claims)));
    } catch (error) {
      if (!(error instanceof DoryError) || !PASSING.includes(error.code)) throw error;
      store.write((tx) => memory.derivations.markDistilled(tx, n, this.run.n, false));
      this.tally.failed++;
      this.#lastFailure = error;
      if (++this.#inARow >= MOST_IN_A_ROW) throw error;
    }
  }

  #keep(tx: Transaction, n: number, row: AtomRow, claims: QuotedFact[]): number[] {
    const { parts, run, tally } = this;
    const { gate, memory } = parts;
    if (memory.runs.withId(run.id).reverted) throw new DoryError('LANE_INTERRUPTED', 'The run was reverted.');
    // It may have been severed or erased while the model read it.
    if (!gate.hears(theLane(this.lane.id))(n)) return [];
    const seen = new Set<string>();
    const added: number[] = [];
    for (const claim of claims) {
      const grounded = ground(claim, row.text, `${row.speaker ?? ''} ${row.said_at?.slice(0, 10) ?? ''}`);
      if (typeof grounded === 'string') tally.dropped[grounded]++;
      else if (seen.has(statementOf(claim.fact)) || memory.forgotten.leftOf(claim.fact) !== claim.fact)
        tally.dropped.redundant++;
      else {
        seen.add(statementOf(claim.fact));
        added.push(addFact(tx, memory, n, grounded, run));
      }
    }
    memory.derivations.markDistilled(tx, n, run.n, true);
    memory.runs.count(tx, run, 1, added.length);
    tally.read++;
    tally.facts += added.length;
    return added;
  }
}
