import { standIn } from '../../gate/audience.ts';
import { say } from '../../gate/say.ts';
import type { Handlers } from '../handler.ts';

export const EXPLANATION_HANDLERS: Handlers<'why' | 'scope'> = {
  why: {
    run({ gate, memory }, { input, audience }) {
      const { n, id, labeller } = memory.atoms.withId(input.atomId);
      const subject = standIn(audience, input.for);
      const everyone = audience.hearsAll
        ? gate.permissions.all().map(({ assistant }) => standIn(audience, assistant))
        : [];
      const judged = new Map([standIn(audience, undefined), ...everyone, subject].map((each) => [each.name, each]));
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
      return { ...answer, ...rows.get(n), labelled_by: labeller, ...rules, disclosure_ref: ref };
    },
  },

  scope: {
    run({ gate, memory }, { input, audience }) {
      const subject = standIn(audience, input.for);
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
        sealed_projects: reach.terms.closedProjects.length,
        atoms,
        withheld: audience.hearsAll ? withheld : null,
        reach: gate.summary(audience),
      };
    },
  },
};
