import { requireEnrolment } from '../consent/signature.ts';
import type { Said } from '../contract/answers/fields.ts';
import type { Domain, Topic } from '../contract/labels.ts';
import { localDay } from '../contract/plain-text.ts';
import type { Audience } from '../gate/audience.ts';
import { quoteAtom, quoteWords, tally } from '../gate/details.ts';
import type { Gate } from '../gate/gate.ts';
import { atomBehind } from '../gate/references.ts';
import { formsCovered, type Rule } from '../gate/rule-cover.ts';
import { type RuleSubject, ruleRow } from '../gate/rules.ts';
import { say } from '../gate/say.ts';
import type { Memory } from '../memory/memory.ts';
import type { Store } from '../store/store.ts';
import { hasLabel } from '../text/labels/bits.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  store: Store;
  memory: Memory;
  gate: Gate;
}

function wordsOrLabel(name: string | undefined, domain: Domain | Topic | undefined): RuleSubject {
  return name === undefined ? { domain: domain as Domain | Topic } : { name };
}

function subjectOf(gate: Gate, person: Audience, { kind, value, aliases, atomId, atoms }: Rule): string[] {
  if (kind === 'name') return [`The name is ${quoteWords(gate, person, [value, ...aliases.map(({ name }) => name)])}.`];
  if (kind === 'domain') return [];
  // The atom that it was made from may be gone while a copy of its words is not.
  const n = gate.memory.atoms.numberOf(atomId ?? '') ?? [...atoms].find(gate.hears(person));
  return [n === undefined ? 'Its statement is no longer stored.' : `It keeps back: ${quoteAtom(gate, person, n)}`];
}

function coveredBy({ memory: { atoms } }: Gate, rule: Rule): number[] {
  const labelled = (n: number): boolean => hasLabel(atoms.columns.labels[n] ?? 0, rule.value as Domain | Topic);
  return atoms.present(atoms.all()).filter(rule.kind === 'domain' ? labelled : (n) => rule.atoms.has(n));
}

export const RULE_HANDLERS: Handlers<'rule add' | 'rule list' | 'rule remove' | 'never-say', Needs> = {
  'rule add': {
    async run({ gate, memory }, { input, audience }) {
      const subject = input.atom ? { atom: memory.atoms.withId(input.atom) } : wordsOrLabel(input.name, input.domain);
      return { ...ruleRow(await gate.rules.add(subject, input.for ?? null, audience.name)), in_force: true };
    },
  },

  'rule list': {
    run({ gate }, { audience }) {
      const rules = gate.rules.all();
      const lists = rules.map(({ kind, value, aliases }) => {
        if (kind !== 'name' || !audience.hearsAll) return { names: [], forms: [] };
        const forms = new Set(formsCovered(value, aliases).map(({ shown }) => shown));
        return { names: [value, ...aliases.map(({ name }) => name)], forms: [...forms] };
      });
      const words = lists.flatMap(({ names, forms }) => [...names, ...forms]).map((text) => ({ text }));
      const said = audience.hearsAll ? say(gate, audience, { verb: 'rule list', atoms: [], words }).words : [];
      const next = (count = 0): Said[] => said.splice(0, count).filter((each) => each !== null);
      return {
        rules: rules.map((rule, at) => {
          const [name = null, ...aliases] = next(lists[at]?.names.length);
          const forms = next(lists[at]?.forms.length);
          const atoms = audience.hearsAll ? gate.rules.countCovered(rule) : null;
          return { ...ruleRow(rule), name, aliases: name && aliases, forms: name && forms, atoms };
        }),
        reach: gate.summary(audience),
      };
    },
  },

  'rule remove': {
    propose({ gate }, { input }) {
      const rule = gate.rules.get(input.ruleId);
      const { id, kind, value, atomId, assistant, addedBy, addedAt } = rule;
      const subject = { name: 'a name', atom: `atom ${atomId}`, domain: value }[kind];
      return {
        summary: [
          `Remove never-say rule ${id}, which ${addedBy} added on ${localDay(addedAt)}.`,
          `It keeps ${subject} from ${assistant ?? 'all assistants'}.`,
        ],
        details: (person) => [
          ...subjectOf(gate, person, rule),
          `It covers ${tally(gate.memory, coveredBy(gate, rule))}.`,
        ],
      };
    },
    run({ gate, store }, { input }) {
      const rule = gate.rules.get(input.ruleId);
      store.write((tx) => gate.rules.remove(tx, rule.id));
      return { ...ruleRow(rule), in_force: false };
    },
  },

  'never-say': {
    async run({ gate, memory, store }, { input, audience }) {
      const { name } = audience;
      requireEnrolment(store);
      const subject = (): RuleSubject =>
        input.line
          ? { atom: memory.atoms.read(atomBehind(gate, audience, input.line)) }
          : wordsOrLabel(input.name, input.topic);
      const rule = await gate.rules.addForAssistant(subject, input.scope === 'all' ? null : name, name);
      return { ...ruleRow(rule), in_force: true };
    },
  },
};
