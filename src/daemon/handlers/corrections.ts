import { DoryError } from '../../contract/errors.ts';
import type { Domain } from '../../contract/labels.ts';
import { counted, plainJson } from '../../contract/plain-text.ts';
import type { Answer, Input } from '../../contract/verb-table.ts';
import type { Audience } from '../../gate/audience.ts';
import type { Atom } from '../../memory/atoms.ts';
import { PERSONAL, topicBits } from '../../memory/label-bits.ts';
import type { Handlers } from '../handler.ts';
import type { Services } from '../services.ts';
import { looserLabels } from '../status.ts';
import { tell } from '../tell.ts';

/** What a correction can change on an atom's row. */
interface Overrides {
  domain: Domain | null;
  topics: number | null;
  retired: number;
}

interface Correction {
  n: number;
  before: string;
  replacementId: string | null;
  ruleId: string | null;
}

type Outcome = Pick<Answer<'correct'>, 'change' | 'rule_id' | 'replacement_id'>;

/** Returns the overrides as they were. */
function override({ store, memory }: Services, n: number, changes: Partial<Overrides>): Overrides {
  const before = store.sql<Overrides>('SELECT domain, topics, retired FROM atoms WHERE n = ?').get(n) as Overrides;
  store
    .sql('UPDATE atoms SET domain = :domain, topics = :topics, retired = :retired WHERE n = :n')
    .run({ ...before, ...changes, n });
  memory.atoms.refresh(n);
  return before;
}

function labelOverrides({ domain, topics }: Input<'correct'>): Partial<Overrides> {
  return { ...(domain && { domain }), ...(topics && { topics: topicBits(topics) }) };
}

function record({ store }: Services, atom: Atom, before: Overrides, outcome: Outcome, labels = 0): Answer<'correct'> {
  store
    .sql(
      'INSERT INTO corrections (atom_id, statement, labels, before, replacement_id, rule_id) VALUES (?, ?, ?, ?, ?, ?)',
    )
    .run(atom.id, atom.statement, labels, JSON.stringify(before), outcome.replacement_id, outcome.rule_id);
  return { atom_id: atom.id, ...outcome, undo: ['dory', 'correct', '--undo', atom.id] };
}

function lastCorrection({ store }: Services, atom: Atom): Correction {
  const correction = store
    .sql<Correction>(`SELECT n, before, replacement_id AS replacementId, rule_id AS ruleId FROM corrections
      WHERE statement = ? AND atom_id = ? ORDER BY n DESC`)
    .get(atom.statement, atom.id);
  if (correction) return correction;
  throw new DoryError('NOT_FOUND', 'That atom has no correction or sever to undo.');
}

function undo(services: Services, atom: Atom): Answer<'correct'> {
  const { n, before, replacementId, ruleId } = lastCorrection(services, atom);
  const replacement = services.memory.atoms.numberOf(replacementId ?? '');
  if (replacement) override(services, replacement, { retired: 1 });
  if (ruleId) services.gate.rules.remove(ruleId);
  override(services, atom.n, JSON.parse(before) as Overrides);
  services.store.sql('DELETE FROM corrections WHERE n = ?').run(n);
  return { atom_id: atom.id, change: 'undone', rule_id: ruleId, replacement_id: replacementId, undo: null };
}

/** The same statement elsewhere takes what is stricter about the correction, and nothing that is looser. */
function relabel(services: Services, atom: Atom, input: Input<'correct'>): Answer<'correct'> {
  const { store, memory } = services;
  const strict = (input.domain === 'personal' ? PERSONAL : 0) | topicBits(input.topics ?? []);
  for (const twin of memory.atoms.withStatement(atom.statement).filter((n) => n !== atom.n)) {
    store.sql('UPDATE atoms SET inherited = inherited | ? WHERE n = ?').run(strict, twin);
    memory.atoms.refresh(twin);
  }
  const before = override(services, atom.n, labelOverrides(input));
  return record(services, atom, before, { change: 'relabelled', rule_id: null, replacement_id: null }, strict);
}

/** The new statement keeps the old one's place and labels, so that rewording loosens nothing by the way. */
function replace(
  services: Services,
  atom: Atom,
  input: Input<'correct'>,
  audience: Audience,
): [Answer<'correct'>, number[]] {
  const { memory, gate } = services;
  const text = input.text as string;
  const place = memory.places.get(memory.atoms.columns.place[atom.n] ?? 0);
  const rule = gate.rules.add({ atom, except: text }, null, audience.name);
  const { added } = tell(services, {
    text,
    source: memory.sources.get(atom.source),
    place: place?.path || null,
    inherited: memory.atoms.columns.labels[atom.n] ?? 0,
  });
  for (const n of added) override(services, n, labelOverrides(input));
  const before = override(services, atom.n, { retired: 1 });
  const replacement_id = memory.atoms.read(added[0] ?? 0).id;
  return [record(services, atom, before, { change: 'replaced', rule_id: rule.id, replacement_id }), added];
}

export const CORRECTION_HANDLERS: Handlers<'sever' | 'correct' | 'relabel'> = {
  sever: {
    run: (services, { input, audience }) =>
      services.store.write(() => {
        const atom = services.memory.atoms.withId(input.atomId);
        const rule = services.gate.rules.add({ atom }, null, audience.name);
        const before = override(services, atom.n, { retired: 1 });
        return record(services, atom, before, { change: 'severed', rule_id: rule.id, replacement_id: null });
      }),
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
    async run(services, { input, audience }) {
      const atom = services.memory.atoms.withId(input.atomId);
      if (!input.text)
        return services.store.write(() => (input.undo ? undo(services, atom) : relabel(services, atom, input)));
      const [answer, added] = services.store.write(() => replace(services, atom, input, audience));
      await services.labelling.labelNow(added);
      return answer;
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
