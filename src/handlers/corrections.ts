import { DoryError } from '../contract/errors.ts';
import { ROLES } from '../contract/labels.ts';
import { counted, plainJson } from '../contract/plain-text.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import type { Services } from '../daemon/services.ts';
import type { Atom } from '../memory/atoms.ts';
import type { Correction, Overrides } from '../memory/corrections.ts';
import { PERSONAL, topicBits } from '../text/labels/bits.ts';
import type { Handlers } from './handler.ts';
import { looserLabels } from './status.ts';

type Outcome = Answer<'correct'>;

const [PERSON, ASSISTANT] = [ROLES.indexOf('person'), ROLES.indexOf('assistant')];

function outcome(atom: Atom, change: Outcome['change'], correction: Partial<Correction>): Outcome {
  const { ruleId = null, replacementId = null } = correction;
  const undo = change === 'undone' ? null : ['dory', 'correct', '--undo', atom.id];
  return { atom_id: atom.id, change, rule_id: ruleId, replacement_id: replacementId, undo };
}

function labelOverrides({ domain, topics }: Input<'correct'>): Partial<Overrides> {
  return { ...(domain && { domain }), ...(topics && { topics: topicBits(topics) }) };
}

function lastCorrection({ memory }: Services, atom: Atom): Correction {
  const correction = memory.corrections.latest(atom);
  if (correction) return correction;
  throw new DoryError('NOT_FOUND', 'That atom has no correction or sever to undo.');
}

function undo(services: Services, atom: Atom): Outcome {
  const { store, memory, gate, standing } = services;
  const correction = lastCorrection(services, atom);
  store.write(() => {
    const replacement = memory.atoms.numberOf(correction.replacementId ?? '');
    if (replacement) {
      memory.corrections.override(replacement, { retired: 1 });
      standing.tasks.replace(replacement, atom.n);
    }
    if (correction.ruleId) gate.rules.remove(correction.ruleId);
    memory.corrections.override(atom.n, JSON.parse(correction.before) as Overrides);
    memory.corrections.remove(correction);
  });
  return outcome(atom, 'undone', correction);
}

/** The same statement elsewhere takes what is stricter about the correction, and nothing that is looser. */
async function relabel({ store, memory }: Services, atom: Atom, input: Input<'correct'>): Promise<Outcome> {
  const strict = (input.domain === 'personal' ? PERSONAL : 0) | topicBits(input.topics ?? []);
  const holders = strict === 0 ? [] : await memory.atoms.holding(atom.text);
  store.write(() => {
    for (const n of holders) if (n !== atom.n) memory.atoms.tighten(n, strict);
    const before = memory.corrections.override(atom.n, labelOverrides(input));
    memory.corrections.record(atom, before, { ruleId: null, replacementId: null }, strict);
  });
  return outcome(atom, 'relabelled', {});
}

/**
 * The new words keep the old ones' speaker, origin and labels, so that rewording escapes no rule and no erasure.
 * They are dated now, belong to no file, and are the person's where they were an assistant's.
 */
function reword({ store, memory, intake, standing, clock }: Services, atom: Atom, input: Input<'correct'>): number {
  const run = intake.runs.begin('correction', atom.source);
  intake.runs.count(run, 1, 1);
  const n = intake.reword(atom.n, input.text as string, run.n);
  store
    .sql(`UPDATE atoms SET file = NULL, said_at = ?, labeller = NULL, part = 0, message = n, retired = 0,
      speaker = iif(role = ${ASSISTANT}, NULL, speaker), role = iif(role = ${ASSISTANT}, ${PERSON}, role) WHERE n = ?`)
    .run(clock(), n);
  memory.atoms.tighten(n, memory.atoms.columns.labels[atom.n] ?? 0);
  // The person's word on the old statement's topics must not hide a topic in the new one.
  memory.corrections.override(n, { topics: null, ...labelOverrides(input) });
  standing.tasks.replace(atom.n, n);
  return n;
}

/** Retires an atom under a rule, and with `--text` puts new words in its place. */
async function sever(services: Services, atom: Atom, by: string, input?: Input<'correct'>): Promise<Outcome> {
  const { memory, gate, labelling } = services;
  let replacement: number | undefined;
  await gate.rules.add({ atom, except: input?.text }, null, by, (rule) => {
    replacement = input && reword(services, atom, input);
    const replacementId = replacement ? memory.atoms.read(replacement).id : null;
    memory.corrections.record(atom, memory.corrections.override(atom.n, { retired: 1 }), {
      ruleId: rule.id,
      replacementId,
    });
  });
  const correction = lastCorrection(services, atom);
  if (replacement) await labelling.labelNow([replacement]);
  return outcome(atom, replacement ? 'replaced' : 'severed', correction);
}

export const CORRECTION_HANDLERS: Handlers<'sever' | 'correct' | 'relabel'> = {
  sever: {
    run(services, { input, audience }) {
      const atom = services.memory.atoms.withId(input.atomId);
      const last = services.memory.corrections.latest(atom);
      // A second sever would need a second undo.
      const stands = last && !last.replacementId && services.gate.rules.all().some(({ id }) => id === last.ruleId);
      return stands ? outcome(atom, 'severed', last) : sever(services, atom, audience.name);
    },
  },

  correct: {
    propose(services, { input }) {
      const { domain, topics, text } = input;
      if (Boolean(domain ?? topics ?? text) === Boolean(input.undo)) {
        throw new DoryError('CLI_USAGE', 'Give --domain, --topics or --text; or --undo alone.');
      }
      const atom = services.memory.atoms.withId(input.atomId);
      if (input.undo) {
        const pin = String(lastCorrection(services, atom).n);
        return { summary: [`Take back the last correction or sever of atom ${atom.id}.`], pin };
      }
      const changes = [
        text && `Its statement becomes: ${plainJson(text)}`,
        domain && `Its domain becomes ${domain}.`,
        topics && `Its sensitive topics become: ${topics.join(', ') || 'none'}.`,
      ];
      return {
        summary: [
          `Correct atom ${atom.id}, which \`dory why --reveal\` shows.`,
          ...changes.filter((line) => typeof line === 'string'),
        ],
      };
    },
    run(services, { input, audience }) {
      const atom = services.memory.atoms.withId(input.atomId);
      if (input.undo) return undo(services, atom);
      return input.text ? sever(services, atom, audience.name, input) : relabel(services, atom, input);
    },
  },

  relabel: {
    propose: (services) => ({
      summary: ["Accept the current classifier's labels where they are looser. Your own corrections stay."],
      preview: [`That concerns ${counted(looserLabels(services), 'atom')}.`],
    }),
    run({ store, memory }) {
      const { changes } = store.sql('UPDATE atoms SET labels = judged WHERE labels <> judged AND due = 0').run();
      memory.atoms.refreshAll();
      return { loosened: changes };
    },
  },
};
