import { type Domain, type Effort, KINDS, type Topic } from '../contract/labels.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import type { Core } from '../daemon/services.ts';
import { type Audience, inPlaceOf } from '../gate/audience.ts';
import { DEFAULT_TOKENS, inCurrentProject, withCorrections, withinBudget } from '../gate/capsule.ts';
import { openCursor, sealCursor } from '../gate/cursor.ts';
import { Entities } from '../gate/entities.ts';
import { type Delivery, say } from '../gate/say.ts';
import { atomBehind } from '../gate/served-line.ts';
import type { AtomSet } from '../memory/atom-set.ts';
import { hasLabel } from '../text/labels/bits.ts';
import { scrubSecrets } from '../text/secrets/scrub.ts';
import type { Handlers } from './handler.ts';

/** More than the default budget can hold. */
const MOST_LINES = 30;

function reachOf({ gate, memory }: Core, audience: Audience, label: Domain | Topic | undefined): AtomSet {
  const reach = gate.atomsFor(audience);
  return label ? reach.filter((n) => hasLabel(memory.atoms.columns.labels[n] ?? 0, label)) : reach;
}

export function sayCapsule({ gate }: Core, audience: Audience, delivery: Delivery): Answer<'recall'> {
  const { ref, rows } = say(gate, audience, { ...delivery, handles: true });
  return { disclosure_ref: ref, lines: [...rows.values()], reach: gate.summary(audience) };
}

/** The atoms that answer a question, before they are said. */
export async function recalled(
  core: Core,
  audience: Audience,
  input: Input<'recall'>,
): Promise<{ atoms: number[]; effort: Effort; question: string }> {
  const { memory, index, clock } = core;
  const question = scrubSecrets(input.question);
  const limit = input.limit ?? (input.maxTokens ? 100 : MOST_LINES);
  const { atoms, effort } = await index.search(
    {
      question,
      effort: input.effort ?? 'medium',
      now: input.now ? Date.parse(input.now) : clock(),
      limit,
      relevance: input.limit ? 'any' : 'likely',
      inProject: inCurrentProject(memory, audience),
    },
    () => reachOf(core, audience, input.domain),
  );
  const reach = core.gate.atomsFor(audience);
  const ranked = withCorrections(
    memory,
    atoms.filter((n) => reach.has(n)),
    reach,
  ).slice(0, limit);
  const budget = input.maxTokens ?? (input.limit ? undefined : DEFAULT_TOKENS);
  const chosen = budget ? withinBudget(memory, ranked, budget) : ranked;
  return { atoms: chosen, effort, question };
}

export const RECALL_HANDLERS: Handlers<'recall' | 'brain list' | 'line open'> = {
  recall: {
    async run(core, { input, audience }) {
      const { atoms, effort, question } = await recalled(core, audience, input);
      return { ...sayCapsule(core, audience, { verb: 'recall', atoms, question }), effort };
    },
  },

  'brain list': {
    run(core, { input, audience }) {
      const { gate, store, index, memory } = core;
      const { kind, place } = memory.atoms.columns;
      const isWanted = (n: number): boolean =>
        (!input.kind || KINDS[kind[n] ?? 0] === input.kind) &&
        (!input.source || memory.places.get(place[n] ?? 0)?.source === input.source);
      const reach = reachOf(core, audience, input.domain);
      const listed = input.text ? index.containing(input.text, reach) : reach;
      const only = input.id ? (memory.atoms.numberOf(input.id) ?? 0) : undefined;
      const limit = input.limit ?? 20;
      const page: number[] = [];
      let n = only ?? (input.cursor ? openCursor(store, 'atoms', input.cursor) : memory.atoms.columns.end);
      for (; n >= (only ?? 1) && page.length <= limit; n--) if (listed.has(n) && isWanted(n)) page.push(n);
      const next = page[limit];

      const { ref, rows } = say(gate, audience, {
        verb: 'brain list',
        atoms: page.slice(0, limit),
        question: input.text,
      });
      const judge = input.for || audience.hearsAll ? gate.reach(inPlaceOf(audience, input.for)) : undefined;
      return {
        disclosure_ref: ref,
        atoms: [...rows].map(([atom, row]) => ({ ...row, ...judge?.verdict(atom) })),
        next_cursor: next === undefined ? null : sealCursor(store, 'atoms', next),
        for: judge ? inPlaceOf(audience, input.for).name : null,
        reach: gate.summary(audience),
      };
    },
  },

  'line open': {
    run(core, { input, audience }) {
      const { gate, memory } = core;
      const entities = new Entities(core, audience);
      const entity = entities.find(input.ref.trim());
      if (entity) return entities.open(entity, 'line open');

      const n = atomBehind(core, audience, input.ref);
      const reach = gate.atomsFor(audience);
      const atoms = withCorrections(memory, [n, memory.supersession.successor(n, reach) ?? n], reach);
      const named = entities.graph.entities.filter((each) => each.atoms.includes(n));
      const names = named.map(({ name }) => name);
      const saying = say(gate, audience, { verb: 'line open', atoms: [...new Set(atoms)], names, handles: true });
      return {
        disclosure_ref: saying.ref,
        lines: [...saying.rows.values()],
        entities: named.map((each) => entities.named(each, saying)),
        reach: gate.summary(audience),
      };
    },
  },
};
