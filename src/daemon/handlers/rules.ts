import { requireEnrolment } from '../../consent/signature.ts';
import { DoryError } from '../../contract/errors.ts';
import type { Domain, Topic } from '../../contract/labels.ts';
import { localDay } from '../../contract/plain-text.ts';
import { type RuleSubject, ruleRow } from '../../gate/rules.ts';
import { say } from '../../gate/say.ts';
import { DAY } from '../../platform/clock.ts';
import type { Handlers } from '../handler.ts';
import { servedLine } from '../served-line.ts';

const DAILY_ALLOWANCE = 3;

function wordsOrLabel(name: string | undefined, domain: Domain | Topic | undefined): RuleSubject {
  return name === undefined ? { domain: domain as Domain | Topic } : { name };
}

export const RULE_HANDLERS: Handlers<'rule add' | 'rule list' | 'rule remove' | 'never-say'> = {
  'rule add': {
    run({ gate, memory }, { input, audience }) {
      const subject = input.atom ? { atom: memory.atoms.withId(input.atom) } : wordsOrLabel(input.name, input.domain);
      return { ...ruleRow(gate.rules.add(subject, input.for ?? null, audience.name)), in_force: true };
    },
  },

  'rule list': {
    run({ gate }, { audience }) {
      const rules = gate.rules.all();
      const names = rules.map(({ kind, value }) => (kind === 'name' ? { text: value } : undefined));
      const words = audience.hearsAll ? say(gate, audience, { verb: 'rule list', atoms: [], words: names }).words : [];
      return {
        rules: rules.map((rule, at) => ({ ...ruleRow(rule), name: words[at] ?? null })),
        reach: gate.summary(audience),
      };
    },
  },

  'rule remove': {
    propose({ gate }, { input }) {
      const { id, kind, value, atomId, assistant, addedBy, addedAt } = gate.rules.get(input.ruleId);
      const subject = { name: 'a name (`dory rule list --reveal` shows it)', atom: `atom ${atomId}`, domain: value }[
        kind
      ];
      return {
        summary: [
          `Remove never-say rule ${id}, which ${addedBy} added on ${localDay(addedAt)}.`,
          `It keeps ${subject} from ${assistant ?? 'all assistants'}.`,
        ],
      };
    },
    run({ gate }, { input }) {
      const rule = gate.rules.get(input.ruleId);
      gate.rules.remove(rule.id);
      return { ...ruleRow(rule), in_force: false };
    },
  },

  'never-say': {
    run(core, { input, audience }) {
      const { gate, memory, store } = core;
      requireEnrolment(store);
      const now = core.clock();
      const uses = store
        .sql<number>('SELECT at FROM never_say_uses WHERE assistant = ? AND at > ? ORDER BY at')
        .pluck();
      const [first = now, ...rest] = uses.all(audience.name, now - DAY);
      if (rest.length + 1 >= DAILY_ALLOWANCE) {
        throw new DoryError('RATE_LIMITED', `An assistant may add ${DAILY_ALLOWANCE} never-say rules a day.`, {
          retry_after_ms: first + DAY - now,
          hint: 'The person can add more with `dory rule add`.',
        });
      }
      const subject = input.line
        ? { atom: memory.atoms.read(servedLine(core, audience, input.line)) }
        : wordsOrLabel(input.name, input.topic);
      return store.write(() => {
        store.sql('INSERT INTO never_say_uses VALUES (?, ?)').run(audience.name, now);
        const rule = gate.rules.add(subject, input.scope === 'all' ? null : audience.name, audience.name);
        return { ...ruleRow(rule), in_force: true };
      });
    },
  },
};
