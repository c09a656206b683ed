import { inPlaceOf } from '../gate/audience.ts';
import type { Gate } from '../gate/gate.ts';
import { say } from '../gate/say.ts';
import type { AtomSet } from '../memory/atom-set.ts';
import type { Memory } from '../memory/memory.ts';
import type { RecallIndex } from '../recall/recall-index.ts';
import { type Scores, scoresOf } from '../text/scores.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  memory: Memory;
  index: RecallIndex;
  gate: Gate;
}

const MOST_PREDECESSORS = 50;

/** A statement that the reach holds more than once is less unique. */
function scoresIn({ memory, index }: Needs, n: number, reach: AtomSet): Scores {
  const scores = scoresOf(memory.atoms.columns.worth[n] ?? 0);
  if (scores.uniqueness === 0) return scores;
  const { text, statement } = memory.atoms.read(n);
  const { end, length } = memory.atoms.columns;
  const alike = index.containing(text, reach);
  for (let other = 1; other < end; other++) {
    if (other === n || !alike.has(other) || length[other] !== length[n]) continue;
    if (memory.atoms.read(other).statement === statement) return { ...scores, uniqueness: scores.uniqueness - 1 };
  }
  return scores;
}

export const EXPLANATION_HANDLERS: Handlers<'why' | 'scope', Needs> = {
  why: {
    run(needs, { input, audience }) {
      const { gate, memory } = needs;
      const { n, id, labeller } = memory.atoms.withId(input.atomId);
      const subject = inPlaceOf(audience, input.for);
      const everyone = audience.hearsAll
        ? gate.permissions.all().map(({ assistant }) => inPlaceOf(audience, assistant))
        : [];
      const judged = new Map([inPlaceOf(audience, undefined), ...everyone, subject].map((each) => [each.name, each]));
      const answer = {
        atom_id: id,
        for: subject.name,
        ...gate.reach(subject).verdict(n),
        verdicts: [...judged].map(([assistant, each]) => ({ assistant, ...gate.reach(each).verdict(n) })),
        reach: gate.summary(audience),
      };
      if (!gate.hears(audience)(n)) return { ...answer, disclosure_ref: null };

      const { ref, rows } = say(gate, audience, { verb: 'why', atoms: [n] });
      const covering = gate.rules.all().filter((rule) => rule.atoms.has(n));
      const rules = audience.hearsAll ? { rule_ids: covering.map((rule) => rule.id) } : {};
      const reach = gate.atomsFor(audience);
      const idOf = (atom: number): string => memory.atoms.read(atom).id;
      const successor = memory.supersession.successor(n, reach);
      const history = {
        superseded_by: successor === undefined ? null : idOf(successor),
        supersedes: memory.supersession.predecessors(n, reach).slice(0, MOST_PREDECESSORS).map(idOf),
      };
      return {
        ...answer,
        ...rows.get(n),
        scores: scoresIn(needs, n, reach),
        ...history,
        labelled_by: labeller,
        ...rules,
        disclosure_ref: ref,
      };
    },
  },

  scope: {
    run({ gate, memory }, { input, audience }) {
      const subject = inPlaceOf(audience, input.for);
      const reach = gate.reach(subject);
      // A count beyond the caller's own reach would tell it what each rule that it adds has matched.
      const visible = gate.atomsFor(audience);
      const withheld: Record<string, number> = {};
      let atoms = 0;
      for (let n = 1; n < memory.atoms.columns.end; n++) {
        if (!visible.has(n)) continue;
        const reason = reach.reason(n);
        if (reason) withheld[reason] = (withheld[reason] ?? 0) + 1;
        else atoms++;
      }
      return {
        assistant: subject.name,
        sharing: reach.domains,
        topics: reach.topics,
        rules: reach.terms.rules.length,
        sealed_projects: reach.terms.seclusion.closed,
        atoms,
        withheld: audience.hearsAll ? withheld : null,
        reach: gate.summary(audience),
      };
    },
  },
};
