import { standingOf, whereaboutsFor } from '../continuity/candidates.ts';
import { type Suggestion, suggestionsIn } from '../continuity/suggestions.ts';
import { anyoneRuns, DoryError } from '../contract/errors.ts';
import { KINDS, type Kind, REVIEWS, type Review, ROLES } from '../contract/labels.ts';
import { counted } from '../contract/plain-text.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import type { Audience } from '../gate/audience.ts';
import { quoteAtom } from '../gate/details.ts';
import type { Gate } from '../gate/gate.ts';
import { say } from '../gate/say.ts';
import { currentVersion } from '../ingest/correcting.ts';
import { READY } from '../memory/atom-columns.ts';
import type { Atom } from '../memory/atoms.ts';
import type { Memory } from '../memory/memory.ts';
import { canBeProject } from '../platform/repository.ts';
import type { Store } from '../store/store.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  store: Store;
  memory: Memory;
  gate: Gate;
}

/** Every one is shown to the person before they approve. */
const MOST_AT_ONCE = 50;

function kindAsStanding({ atoms }: Memory, n: number): Kind {
  const kind = KINDS[atoms.columns.kind[n] ?? 0] as Kind;
  return kind === 'task' || kind === 'remark' ? 'preference' : kind;
}

async function listed(
  { memory, gate }: Needs,
  audience: Audience,
  { state, all }: Input<'suggestion list'>,
): Promise<Suggestion[]> {
  const { columns } = memory.atoms;
  const whereabouts = whereaboutsFor(memory, audience);
  const isAnywhere = all || audience.path === '' || !canBeProject(audience.path);
  const scope = (n: number): boolean =>
    isAnywhere ||
    whereabouts(columns.place[n] ?? 0) !== 'elsewhere' ||
    REVIEWS[columns.review[n] ?? 0] === 'everywhere';
  if ((state ?? 'open') === 'open') return suggestionsIn(memory, () => gate.atomsFor(audience), scope);
  const reach = gate.atomsFor(audience);
  const isWanted = (n: number): boolean =>
    state === 'dismissed'
      ? REVIEWS[columns.review[n] ?? 0] === state
      : standingOf(memory, n) !== undefined && memory.supersession.successor(n, reach) === undefined;
  return Array.from({ length: columns.end }, (_, n) => n)
    .filter((n) => reach.has(n) && isWanted(n) && scope(n))
    .sort((a, b) => (columns.recency(b) || 0) - (columns.recency(a) || 0) || b - a)
    .map((atom) => ({ atom, repeats: [], isCorrection: false }));
}

/** All of them or none: one id that is wrong changes nothing. */
function atomsNamed({ memory }: Needs, ids: readonly string[]): Atom[] {
  if (ids.length > MOST_AT_ONCE) throw new DoryError('CLI_USAGE', `Give at most ${MOST_AT_ONCE} ids at once.`);
  const atoms = ids.map((id) => {
    if (memory.atoms.numberOf(id) !== undefined) return currentVersion(memory, memory.atoms.withId(id));
    throw new DoryError('NOT_FOUND', `No suggestion has the id ${id}.`, {
      remediation: [anyoneRuns('read', 'suggestion', 'list')],
    });
  });
  return [...new Map(atoms.map((atom) => [atom.n, atom])).values()];
}

function acceptable(needs: Needs, ids: readonly string[]): Atom[] {
  const atoms = atomsNamed(needs, ids);
  const stranger = atoms.find(({ n }) => ROLES[needs.memory.atoms.columns.role[n] ?? 0] !== 'person');
  if (!stranger) return atoms;
  throw new DoryError('OPERATION_REFUSED', `Atom ${stranger.id} is not in your own words.`, {
    hint: '`dory remember` keeps a statement as yours.',
  });
}

/** The same words, typed again in the project, would take the place of what is dismissed. */
function withCopies({ memory }: Needs, named: readonly Atom[]): number[] {
  const { atoms, places } = memory;
  const keyOf = (n: number): string =>
    `${places.get(atoms.columns.place[n] ?? 0)?.project}\n${atoms.read(n).statement}`;
  const keys = new Set(named.map(({ n }) => keyOf(n)));
  const isCopy = (n: number): boolean =>
    atoms.columns.state[n] === READY && standingOf(memory, n) === 'sure' && keys.has(keyOf(n));
  return [...named.map(({ n }) => n), ...Array.from({ length: atoms.columns.end }, (_, n) => n).filter(isCopy)];
}

function answered(needs: Needs, atoms: readonly Atom[], review: Review): Answer<'suggestion accept'> {
  const { store, memory } = needs;
  store.write((tx) => {
    for (const n of review === 'dismissed' ? withCopies(needs, atoms) : atoms.map(({ n }) => n)) {
      memory.transitions.relabel(tx, n, { review });
      // What was accepted keeps its kind under a later classifier.
      if (review !== 'dismissed') memory.transitions.relabel(tx, n, { overrides: { kind: kindAsStanding(memory, n) } });
    }
  });
  return { review, ids: atoms.map(({ id }) => id) };
}

export const SUGGESTION_HANDLERS: Handlers<'suggestion list' | 'suggestion accept' | 'suggestion dismiss', Needs> = {
  'suggestion list': {
    async run(needs, { input, audience }) {
      const { gate, memory } = needs;
      const all = await listed(needs, audience, input);
      const page = all.slice(0, input.limit ?? 20);
      const { ref, rows } = say(gate, audience, {
        verb: 'suggestion list',
        atoms: page.map(({ atom }) => atom),
        verdicts: true,
        grounds: page.flatMap(({ repeats }) => repeats),
      });
      const suggestions = page.flatMap(({ atom, repeats, isCorrection }) => {
        const row = rows.get(atom);
        const review = REVIEWS[memory.atoms.columns.review[atom] ?? 0] as Review;
        const found = { review, conversations: 1 + repeats.length, correction: isCorrection };
        return row ? { id: row.atom_id, ...row, kind: kindAsStanding(memory, atom), ...found } : [];
      });
      const state = input.state ?? 'open';
      return { disclosure_ref: ref, state, suggestions, more: all.length > page.length, reach: gate.summary(audience) };
    },
  },

  'suggestion accept': {
    propose(needs, { input }) {
      const atoms = acceptable(needs, input.ids);
      const where = input.everywhere ? 'every project' : 'the project where each was said';
      return {
        summary: [
          `Tell assistants ${counted(atoms.length, 'statement')} of yours unasked, in ${where}: ${atoms.map(({ id }) => id).join(', ')}.`,
          'Each is said only to those who may hear it already.',
        ],
        details: (person) => atoms.map(({ n, id }) => `${id} says: ${quoteAtom(needs.gate, person, n)}`),
      };
    },
    run: (needs, { input }) =>
      answered(needs, acceptable(needs, input.ids), input.everywhere ? 'everywhere' : 'accepted'),
  },

  'suggestion dismiss': { run: (needs, { input }) => answered(needs, atomsNamed(needs, input.ids), 'dismissed') },
};
