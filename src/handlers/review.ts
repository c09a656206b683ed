// The person's word on many atoms at once.
import { createHash } from 'node:crypto';
import { CLI } from '../contract/assistants.ts';
import { DoryError } from '../contract/errors.ts';
import { counted } from '../contract/plain-text.ts';
import type { Answer } from '../contract/verb-table.ts';
import type { Audience } from '../gate/audience.ts';
import { quoteAtom, tally } from '../gate/details.ts';
import { counts, withholdingsFor } from '../gate/withholdings.ts';
import { type CorrectingParts, copiesOf, correctLabels, type Relabelled } from '../ingest/correcting.ts';
import { atomsNamed, releasing, tightening } from '../ingest/reviewing.ts';
import type { Atom } from '../memory/atoms.ts';
import type { Handlers } from './handler.ts';

const MOST_QUOTED = 5;

function detailsOf({ gate, memory }: CorrectingParts, person: Audience, changes: readonly Relabelled[]): string[] {
  const all = changes.map(({ atom }) => atom.n);
  return [
    `That changes ${tally(memory, all)}${all.length > MOST_QUOTED ? ', among them:' : all.length > 0 ? ':' : '.'}`,
    ...all.slice(0, MOST_QUOTED).map((n) => quoteAtom(gate, person, n)),
  ];
}

/** Only whoever signed gets this answer. */
async function carriedOut(
  needs: CorrectingParts,
  audience: Audience,
  atoms: readonly Atom[],
  { changes, ruled = 0 }: { changes: Relabelled[]; ruled?: number },
): Promise<Answer<'release'>> {
  const copies = await correctLabels(needs, changes);
  const present = needs.memory.atoms.present(atoms.map(({ n }) => n));
  const withheld = counts(present.flatMap(withholdingsFor(needs.gate, audience)));
  return { atoms: present.length, changed: changes.length, copies, ruled, withheld };
}

export const REVIEW_HANDLERS: Handlers<'release' | 'tighten', CorrectingParts> = {
  release: {
    async propose(needs, { input: { ids, for: assistant = CLI }, audience }) {
      const atoms = await atomsNamed(needs.memory, ids);
      if (!needs.gate.permissions.of(assistant).sharing.includes('work'))
        throw new DoryError('OPERATION_REFUSED', `${assistant} hears no work memory, so change its sharing instead.`);
      const { changes, ruled } = releasing(needs.gate, audience, atoms, assistant);
      const { labels } = needs.memory.atoms.columns;
      const exactly = changes.map(({ atom, amendment }) => [atom.id, labels[atom.n], amendment]);
      return {
        summary: [
          `Release ${counted(atoms.length, 'atom')} to ${assistant}, by taking off the labels that are in the way.`,
          'Labels hold for all assistants, so others may then hear more too. Rules, seals and containment stay.',
        ],
        pin: createHash('sha256').update(JSON.stringify(exactly)).digest('hex'),
        details: (person) => [
          ...detailsOf(needs, person, changes),
          ...(ruled > 0 ? [`A never-say rule names a label of ${counted(ruled, 'atom')}, so that label stays.`] : []),
        ],
      };
    },
    async run(needs, { input: { ids, for: assistant = CLI }, audience }) {
      const atoms = await atomsNamed(needs.memory, ids);
      return carriedOut(needs, audience, atoms, releasing(needs.gate, audience, atoms, assistant));
    },
  },

  tighten: {
    async propose(needs, { input }) {
      if (input.as.length === 0) throw new DoryError('CLI_USAGE', 'Give at least one label.');
      const atoms = await atomsNamed(needs.memory, input.ids);
      return {
        summary: [
          `Label ${counted(atoms.length, 'atom')} as ${input.as.join(', ')}.`,
          'What a person wrote in them takes these labels wherever else it is read.',
        ],
        async details(person) {
          const changes = tightening(needs.memory, atoms, input.as);
          const { size } = await copiesOf(needs.memory, changes);
          const copies = size > 0 ? [`The same words stand in ${counted(size, 'atom')} elsewhere.`] : [];
          return [...detailsOf(needs, person, changes), ...copies];
        },
      };
    },
    async run(needs, { input, audience }) {
      const atoms = await atomsNamed(needs.memory, input.ids);
      return carriedOut(needs, audience, atoms, { changes: tightening(needs.memory, atoms, input.as) });
    },
  },
};
