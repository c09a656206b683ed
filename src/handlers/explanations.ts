import { standingOf } from '../continuity/candidates.ts';
import { KINDS, type Kind } from '../contract/labels.ts';
import type { Answer } from '../contract/verb-table.ts';
import { inPlaceOf } from '../gate/audience.ts';
import type { Gate } from '../gate/gate.ts';
import { say } from '../gate/say.ts';
import { lastChange } from '../ingest/correcting.ts';
import type { AtomSet } from '../memory/atom-set.ts';
import type { Atom } from '../memory/atoms.ts';
import type { Memory } from '../memory/memory.ts';
import { versionsAfter, versionsBefore } from '../memory/versions.ts';
import type { RecallIndex } from '../recall/recall-index.ts';
import { oddsOn } from '../text/kinds/bearing.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  memory: Memory;
  index: RecallIndex;
  gate: Gate;
}

const MOST_PREDECESSORS = 50;

const IMPACT: Record<Kind, number> = { remark: 0, fact: 1, task: 1, preference: 2, decision: 2, lesson: 2 };

/** Each from 0 to 3. Only atoms in reach can move them. */
function scoresIn({ memory, index }: Needs, n: number, reach: AtomSet): NonNullable<Answer<'why'>['scores']> {
  const { kind, bearing } = memory.atoms.columns;
  const its = KINDS[kind[n] ?? 0] as Kind;
  if (its === 'remark') return { longevity: 0, reuse: 0, impact: 0, uniqueness: 0 };
  const stands = standingOf(memory, n) !== undefined;
  const copies = index.containing(memory.atoms.read(n).text, reach).size;
  return {
    longevity: Math.round(3 * oddsOn(bearing[n] ?? 0, 'states')),
    reuse: Math.round(3 * oddsOn(bearing[n] ?? 0, 'lasting')),
    impact: IMPACT[its] + Number(stands),
    uniqueness: Math.max(0, 4 - Math.max(1, copies)),
  };
}

function versionsOf(memory: Memory, atom: Atom): Pick<Answer<'why'>, 'earlier_version' | 'later_version' | 'undoable'> {
  const change = lastChange(memory, atom)?.correction;
  return {
    earlier_version: versionsBefore(memory, atom)[0]?.atom.id ?? null,
    later_version: versionsAfter(memory, atom).at(-1)?.id ?? null,
    undoable: change ? (change.replacementId ? 'words' : change.ruleId ? 'sever' : 'labels') : null,
  };
}

export const EXPLANATION_HANDLERS: Handlers<'why' | 'scope', Needs> = {
  why: {
    run(needs, { input, audience }) {
      const { gate, memory } = needs;
      const atom = memory.atoms.withId(input.atomId);
      const { n, id, labeller } = atom;
      const subject = inPlaceOf(audience, input.for);
      const everyone = audience.hearsAll
        ? gate.assistants().map(({ assistant }) => inPlaceOf(audience, assistant))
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

      const { ref, rows } = say(gate, audience, { verb: 'why', atoms: [n], verdicts: true });
      const covering = gate.rules.all().filter((rule) => rule.atoms.has(n));
      const rules = audience.hearsAll ? { rule_ids: covering.map((rule) => rule.id), ...versionsOf(memory, atom) } : {};
      const reach = gate.atomsFor(audience);
      const idOf = (other: number): string => memory.atoms.read(other).id;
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
