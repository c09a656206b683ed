import type { Standing } from '../continuity/standing.ts';
import { DoryError } from '../contract/errors.ts';
import { counted, plainJson } from '../contract/plain-text.ts';
import type { Answer } from '../contract/verb-table.ts';
import type { Gate } from '../gate/gate.ts';
import {
  correctLabels,
  currentVersion,
  lastChange,
  requireLastChange,
  sever,
  type Undoable,
  undo,
} from '../ingest/correcting.ts';
import type { Labelling } from '../ingest/labelling.ts';
import { type Atom, SEVERED } from '../memory/atoms.ts';
import type { Correction } from '../memory/corrections.ts';
import type { Memory } from '../memory/memory.ts';
import type { Clock } from '../platform/clock.ts';
import type { Store } from '../store/store.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  clock: Clock;
  store: Store;
  memory: Memory;
  gate: Gate;
  standing: Standing;
  labelling: Labelling;
}

function answerOf(atom: Atom, change: Answer<'correct'>['change'], correction?: Correction): Answer<'correct'> {
  const { ruleId = null, replacementId = null } = correction ?? {};
  return {
    atom_id: atom.id,
    change,
    rule_id: ruleId,
    replacement_id: replacementId,
    undo: ['dory', 'correct', '--undo', atom.id],
    still: null,
  };
}

/** An undo takes back one change, which may not be all that keeps the atom from being said. */
function undone(needs: Needs, change: Undoable): Answer<'correct'> {
  const { memory, gate } = needs;
  undo(needs, change);
  const { n } = currentVersion(memory, change.atom);
  const isRuled = gate.rules.all().some((rule) => rule.atoms.has(n));
  const still = memory.atoms.isRetiredFor(n, SEVERED) ? 'severed' : isRuled ? 'never_say' : null;
  const answer = answerOf(change.atom, 'undone', change.correction);
  return { ...answer, still, undo: still === 'severed' && lastChange(memory, change.atom) ? answer.undo : null };
}

export const CORRECTION_HANDLERS: Handlers<'sever' | 'correct' | 'relabel', Needs> = {
  sever: {
    async run(needs, { input, audience }) {
      const atom = currentVersion(needs.memory, needs.memory.atoms.withId(input.atomId));
      return answerOf(atom, 'severed', await sever(needs, atom, audience.name));
    },
  },

  correct: {
    propose(needs, { input }) {
      const { domain, topics, text } = input;
      if (Boolean(domain ?? topics ?? text) === Boolean(input.undo)) {
        throw new DoryError('CLI_USAGE', 'Give --domain, --topics or --text; or --undo alone.');
      }
      const atom = needs.memory.atoms[input.undo ? 'latestWithId' : 'withId'](input.atomId);
      if (input.undo) {
        const pin = String(requireLastChange(needs.memory, atom).correction.n);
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
    async run(needs, { input, audience }) {
      const { memory } = needs;
      if (input.undo) return undone(needs, requireLastChange(memory, memory.atoms.latestWithId(input.atomId)));
      const atom = currentVersion(memory, memory.atoms.withId(input.atomId));
      if (input.text) return answerOf(atom, 'replaced', await sever(needs, atom, audience.name, input));
      await correctLabels(needs, atom, input);
      return answerOf(atom, 'relabelled');
    },
  },

  relabel: {
    propose: ({ memory }) => ({
      summary: ["Accept the current classifier's labels where they are looser. Your own corrections stay."],
      preview: [`That concerns ${counted(memory.labelQueue.looser, 'atom')}.`],
    }),
    run: ({ store, memory }) => ({ loosened: store.write((tx) => memory.transitions.acceptLooserLabels(tx)) }),
  },
};
