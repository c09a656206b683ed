// The person's word on many atoms at once.
import { CLI } from '../contract/assistants.ts';
import { DoryError } from '../contract/errors.ts';
import { type Labels, ROLES, TOPICS } from '../contract/labels.ts';
import { counted } from '../contract/plain-text.ts';
import type { Answer } from '../contract/verb-table.ts';
import type { Audience } from '../gate/audience.ts';
import { quoteAtom, tally } from '../gate/details.ts';
import { counts, withholdingsFor } from '../gate/withholdings.ts';
import { type CorrectingParts, correctLabels, currentVersion } from '../ingest/correcting.ts';
import type { Atom } from '../memory/atoms.ts';
import { bitsOf, fromBits } from '../text/labels/bits.ts';
import type { Handlers } from './handler.ts';

const MOST_AT_ONCE = 5000;
const MOST_QUOTED = 5;

/** All of them or none: one id that is wrong changes nothing. */
function atomsNamed({ memory }: CorrectingParts, ids: readonly string[]): Atom[] {
  if (ids.length > MOST_AT_ONCE) throw new DoryError('CLI_USAGE', `Give at most ${MOST_AT_ONCE} atoms at once.`);
  const atoms = ids.map((id) => currentVersion(memory, memory.atoms.withId(id)));
  return [...new Map(atoms.map((atom) => [atom.n, atom])).values()];
}

function labelsOf({ memory }: CorrectingParts, { n }: Atom): Labels {
  return fromBits(memory.atoms.columns.labels[n] ?? 0);
}

function detailsOf({ gate, memory }: CorrectingParts, person: Audience, atoms: readonly Atom[]): string[] {
  const all = atoms.map(({ n }) => n);
  return [
    `That concerns ${tally(memory, all)}${all.length > MOST_QUOTED ? ', among them' : ''}:`,
    ...all.slice(0, MOST_QUOTED).map((n) => quoteAtom(gate, person, n)),
  ];
}

/** Only whoever signed gets the answer that holds this. */
function withheldOf(
  { gate }: CorrectingParts,
  audience: Audience,
  atoms: readonly Atom[],
): Answer<'release'>['withheld'] {
  return counts(atoms.map(({ n }) => n).flatMap(withholdingsFor(gate, audience)));
}

/** Confidentiality goes only where nothing else was in the way, since such an atom is then still to be heard in its project. */
function loosened(needs: CorrectingParts, atom: Atom, assistant: string): Partial<Labels> {
  const { sharing, topics: heard } = needs.gate.permissions.of(assistant);
  const { domain, topics, confidential } = labelsOf(needs, atom);
  const kept = topics.filter((topic) => heard.includes(topic));
  const change: Partial<Labels> = {
    ...(domain === 'personal' && !sharing.includes(domain) && { domain: 'work' }),
    ...(kept.length < topics.length && { topics: kept }),
  };
  return confidential && Object.keys(change).length === 0 ? { confidential: false } : change;
}

export const REVIEW_HANDLERS: Handlers<'release' | 'tighten', CorrectingParts> = {
  release: {
    propose(needs, { input: { ids, for: assistant = CLI } }) {
      const atoms = atomsNamed(needs, ids);
      const terms = needs.gate.permissions.of(assistant);
      if (!terms.sharing.includes('work'))
        throw new DoryError('OPERATION_REFUSED', `${assistant} hears no work memory, so change its sharing instead.`);
      return {
        summary: [
          `Release ${counted(new Set(ids).size, 'atom')} to ${assistant}, by taking off the labels that are in the way.`,
          'That holds for every assistant with the same sharing. Rules, seals and containment stay.',
        ],
        pin: JSON.stringify(terms),
        details: (person) => detailsOf(needs, person, atoms),
      };
    },
    async run(needs, { input: { ids, for: assistant = CLI }, audience }) {
      const atoms = atomsNamed(needs, ids);
      const changes = atoms
        .map((atom) => ({ atom, amendment: loosened(needs, atom, assistant), spreads: 0 }))
        .filter(({ amendment }) => Object.keys(amendment).length > 0);
      await correctLabels(needs, changes);
      return { changed: changes.length, withheld: withheldOf(needs, audience, atoms) };
    },
  },

  tighten: {
    propose(needs, { input }) {
      if (input.as.length === 0) throw new DoryError('CLI_USAGE', 'Give at least one label.');
      const atoms = atomsNamed(needs, input.ids);
      return {
        summary: [
          `Label ${counted(new Set(input.ids).size, 'atom')} as ${input.as.join(', ')}.`,
          'What a person wrote in them takes these labels wherever else it is read.',
        ],
        details: (person) => detailsOf(needs, person, atoms),
      };
    },
    async run(needs, { input, audience }) {
      const added: Partial<Labels> = {
        ...(input.as.includes('personal') && { domain: 'personal' }),
        ...(input.as.includes('confidential') && { confidential: true }),
      };
      const topics = TOPICS.filter((topic) => input.as.includes(topic));
      const bits = bitsOf({ ...added, topics });
      const atoms = atomsNamed(needs, input.ids);
      const changes = atoms.map((atom) => ({
        atom,
        amendment: { ...added, ...(topics.length > 0 && { topics: [...topics, ...labelsOf(needs, atom).topics] }) },
        // Assistants say "All tests pass" and run the same commands in every conversation.
        spreads: ROLES[needs.memory.atoms.columns.role[atom.n] ?? 0] === 'assistant' ? 0 : bits,
      }));
      await correctLabels(needs, changes);
      return { changed: changes.length, withheld: withheldOf(needs, audience, atoms) };
    },
  },
};
