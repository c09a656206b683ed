import type { Standing } from '../continuity/standing.ts';
import { DoryError } from '../contract/errors.ts';
import { plainJson } from '../contract/plain-text.ts';
import type { Answer } from '../contract/verb-table.ts';
import type { Audience } from '../gate/audience.ts';
import { quoteAtom, tally } from '../gate/details.ts';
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
import { bitsOf, fromBits } from '../text/labels/bits.ts';
import { marksOf } from '../text/marks.ts';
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

function labelsText({ atoms }: Memory, n: number): string {
  const { domain, topics, confidential } = fromBits(atoms.columns.labels[n] ?? 0);
  return [domain, ...topics, ...(confidential ? ['confidential'] : [])].join(', ');
}

function undoingOf({ memory, gate }: Needs, person: Audience, { replacementId, ruleId, before }: Correction): string {
  const replacement = memory.atoms.numberOf(replacementId ?? '');
  if (replacement) return `It may be said again, in the place of: ${quoteAtom(gate, person, replacement)}`;
  if (ruleId) return 'It may be said again, wherever it was read.';
  const topics = before.topics === null ? 'what Dory found' : fromBits(before.topics).topics.join(', ') || 'none';
  const confidence = before.confidential === null ? 'what Dory found' : before.confidential ? 'yes' : 'no';
  return `Its domain goes back to ${before.domain ?? 'what Dory found'}, and its topics to ${topics}. Confidential: ${confidence}. Its kind: ${before.kind ?? 'what Dory found'}.`;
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
      const { domain, topics, confidential, kind, text } = input;
      if (((domain ?? topics ?? confidential ?? kind ?? text) !== undefined) === Boolean(input.undo)) {
        throw new DoryError(
          'CLI_USAGE',
          'Give --domain, --topics, --[no-]confidential, --kind or --text; or --undo alone.',
        );
      }
      const atom = needs.memory.atoms[input.undo ? 'latestWithId' : 'withId'](input.atomId);
      const says = (person: Audience): string[] => [
        `It says: ${quoteAtom(needs.gate, person, atom.n)}`,
        `It is labelled ${labelsText(needs.memory, atom.n)} now.`,
      ];
      if (input.undo) {
        const { correction } = requireLastChange(needs.memory, atom);
        return {
          summary: [`Take back the last correction or sever of atom ${atom.id}.`],
          pin: String(correction.n),
          details: (person) => [...says(person), undoingOf(needs, person, correction)],
        };
      }
      const changes = [
        text && `Its statement becomes: ${plainJson(text)}`,
        kind && `Its kind becomes ${kind}.`,
        domain && `Its domain becomes ${domain}.`,
        topics && `Its sensitive topics become: ${topics.join(', ') || 'none'}.`,
        confidential !== undefined &&
          (confidential ? 'It is kept to its own project.' : 'It may be said in other projects too.'),
      ];
      return {
        summary: [`Correct atom ${atom.id}.`, ...changes.filter((line) => typeof line === 'string')],
        details: says,
      };
    },
    async run(needs, { input, audience }) {
      const { memory } = needs;
      if (input.undo) return undone(needs, requireLastChange(memory, memory.atoms.latestWithId(input.atomId)));
      const atom = currentVersion(memory, memory.atoms.withId(input.atomId));
      if (input.text) return answerOf(atom, 'replaced', await sever(needs, atom, audience.name, input));
      await correctLabels(needs, [{ atom, amendment: input, spreads: bitsOf(input), marks: marksOf(atom.text) }]);
      return answerOf(atom, 'relabelled');
    },
  },

  relabel: {
    propose: ({ memory }) => ({
      summary: ["Accept the current classifier's labels where they are looser. Your own corrections stay."],
      details: () => [`That loosens the labels of ${tally(memory, memory.labelQueue.looserAtoms())}.`],
    }),
    run: ({ store, memory }) => ({ loosened: store.write((tx) => memory.transitions.acceptLooserLabels(tx)) }),
  },
};
