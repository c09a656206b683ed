import { requireEnrolment } from '../consent/signature.ts';
import { DoryError } from '../contract/errors.ts';
import type { Domain, Topic } from '../contract/labels.ts';
import { localDay } from '../contract/plain-text.ts';
import type { Core } from '../daemon/services.ts';
import { type RuleSubject, ruleRow } from '../gate/rules.ts';
import { say } from '../gate/say.ts';
import { atomBehind } from '../gate/served-line.ts';
import { DAY } from '../platform/clock.ts';
import type { Handlers } from './handler.ts';

const DAILY_ALLOWANCE = 3;

function wordsOrLabel(name: string | undefined, domain: Domain | Topic | undefined): RuleSubject {
  return name === undefined ? { domain: domain as Domain | Topic } : { name };
}

function requireAllowance({ store, clock }: Core, assistant: string): void {
  const now = clock();
  const uses = store.sql<number>('SELECT at FROM never_say_uses WHERE assistant = ? AND at > ? ORDER BY at').pluck();
  const oldest = uses.all(assistant, now - DAY).at(-DAILY_ALLOWANCE);
  if (oldest === undefined) return;
  throw new DoryError('RATE_LIMITED', `An assistant may add ${DAILY_ALLOWANCE} never-say rules a day.`, {
    retry_after_ms: oldest + DAY - now,
    hint: 'The person can add more: dory rule add --name "<words>"',
  });
}

export const RULE_HANDLERS: Handlers<'rule add' | 'rule list' | 'rule remove' | 'never-say'> = {
  'rule add': {
    async run({ gate, memory }, { input, audience }) {
      const subject = input.atom ? { atom: memory.atoms.withId(input.atom) } : wordsOrLabel(input.name, input.domain);
      return { ...ruleRow(await gate.rules.add(subject, input.for ?? null, audience.name)), in_force: true };
    },
  },

  'rule list': {
    run({ gate }, { audience }) {
      const rules = gate.rules.all();
      const names = rules.map(({ kind, value, aliases }) =>
        kind === 'name' ? [value, ...aliases.map(({ name }) => name)] : [],
      );
      const words = names.flat().map((text) => ({ text }));
      const said = audience.hearsAll ? say(gate, audience, { verb: 'rule list', atoms: [], words }).words : [];
      return {
        rules: rules.map((rule, at) => {
          const [name = null, ...aliases] = said.splice(0, names[at]?.length);
          return { ...ruleRow(rule), name, aliases: name && aliases.filter((alias) => alias !== null) };
        }),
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
    async run(core, { input, audience }) {
      const { gate, memory, store } = core;
      const { name } = audience;
      requireEnrolment(store);
      requireAllowance(core, name);
      const subject = input.line
        ? { atom: memory.atoms.read(atomBehind(core, audience, input.line)) }
        : wordsOrLabel(input.name, input.topic);
      const rule = await gate.rules.add(subject, input.scope === 'all' ? null : name, name, ({ addedAt }) => {
        // Asked again, for calls that were made together.
        requireAllowance(core, name);
        store.sql('INSERT INTO never_say_uses VALUES (?, ?)').run(name, addedAt);
      });
      return { ...ruleRow(rule), in_force: true };
    },
  },
};
