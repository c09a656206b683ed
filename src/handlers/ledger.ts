import { DoryError } from '../contract/errors.ts';
import type { Answer } from '../contract/verb-table.ts';
import { inPlaceOf } from '../gate/audience.ts';
import { openCursor, sealCursor } from '../gate/cursor.ts';
import type { Gate } from '../gate/gate.ts';
import { atomIdsOf, type LedgerProblem } from '../gate/ledger.ts';
import type { LedgerEntry } from '../gate/ledger-chain.ts';
import { say } from '../gate/say.ts';
import type { Memory } from '../memory/memory.ts';
import { iso } from '../platform/clock.ts';
import type { Store } from '../store/store.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  store: Store;
  memory: Memory;
  gate: Gate;
}

function deliveryOf({ ref, at, assistant, route, verb }: LedgerEntry): NonNullable<Answer<'explain'>['delivery']> {
  return { ref, at: iso(at), assistant, route, verb };
}

function describe({ problem, from, to }: LedgerProblem): string {
  const entries = from === to ? `entry ${from}` : `entries ${from} to ${to}`;
  return {
    edit: `${entries} was edited`,
    gap: `there is a gap at ${entries}`,
    cut_tail: `its tail was cut at ${entries}`,
    head_lost: `its head was lost at ${entries}, so a cut there would not show`,
  }[problem];
}

export const LEDGER_HANDLERS: Handlers<'explain' | 'ledger list' | 'ledger verify', Needs> = {
  explain: {
    run({ gate, memory }, { input, audience }) {
      const reach = gate.summary(audience);
      const [entry] = input.ref
        ? [gate.ledger.withRef(input.ref)]
        : gate.ledger.latest({ assistant: input.for, only: 'answers' }, 1);
      if (!entry && input.ref) throw new DoryError('NOT_FOUND', 'No disclosure has that ref.');
      if (!entry) return { delivery: null, question: null, lines: [], disclosure_ref: null, reach };

      const atoms = atomIdsOf(entry).flatMap((id) => memory.atoms.numberOf(id) ?? []);
      const { ref, rows, words } = say(gate, audience, {
        verb: 'explain',
        atoms,
        words: [gate.ledger.question(entry.seq)],
      });
      const recipient = gate.reach(inPlaceOf(audience, entry.assistant));
      const lines = [...rows].map(([n, row]) => ({ ...row, ...recipient.verdict(n) }));
      return { delivery: deliveryOf(entry), question: words[0] ?? null, lines, disclosure_ref: ref, reach };
    },
  },

  'ledger list': {
    run({ gate, memory, store }, { input, audience }) {
      const limit = input.limit ?? 20;
      const before = input.cursor ? openCursor(store, 'ledger', input.cursor) : undefined;
      const only = input.answers ? 'answers' : input.assistants ? 'assistants' : undefined;
      const found = gate.ledger.latest({ assistant: input.for, before, only }, limit + 1);
      const page = found.slice(0, limit);
      // Only a reveal says any words here, so that listing the ledger does not lengthen it.
      const questions = page.map(({ seq }) => gate.ledger.question(seq));
      const words = audience.hearsAll
        ? say(gate, audience, { verb: 'ledger list', atoms: [], words: questions }).words
        : [];
      const hears = gate.hears(audience);
      const visible = (id: string): boolean => audience.hearsAll || hears(memory.atoms.numberOf(id) ?? 0);
      return {
        entries: page.map((entry, at) => ({
          ...deliveryOf(entry),
          atom_ids: atomIdsOf(entry).filter(visible),
          question: words[at] ?? null,
        })),
        next_cursor: found.length > limit ? sealCursor(store, 'ledger', (page.at(-1) as LedgerEntry).seq) : null,
        reach: gate.summary(audience),
      };
    },
  },

  'ledger verify': {
    async run({ gate }) {
      const { entries, epochs, lost, problems } = await gate.ledger.verify();
      if (problems.length === 0) return { ok: true, entries, epochs, lost_in_restores: lost };
      throw new DoryError(
        'LEDGER_BROKEN',
        `The ledger does not verify: ${problems.slice(0, 3).map(describe).join('; ')}.`,
        {
          details: { entries, problems: problems.slice(0, 100) },
        },
      );
    },
  },
};
