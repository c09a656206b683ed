import { waitingText } from '../contract/gate-words.ts';
import { KINDS } from '../contract/labels.ts';
import { inPlaceOf } from '../gate/audience.ts';
import { openCursor, sealCursor } from '../gate/cursor.ts';
import type { Gate } from '../gate/gate.ts';
import { say } from '../gate/say.ts';
import { reachWithLabel, recalled } from '../gate/searching.ts';
import type { Memory } from '../memory/memory.ts';
import type { Models } from '../models/models.ts';
import type { Clock } from '../platform/clock.ts';
import type { RecallIndex } from '../recall/recall-index.ts';
import type { Store } from '../store/store.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  clock: Clock;
  store: Store;
  memory: Memory;
  index: RecallIndex;
  gate: Gate;
  models: Models;
}

export const RECALL_HANDLERS: Handlers<'recall' | 'brain list', Needs> = {
  recall: {
    async run(needs, { input, audience }) {
      const { atoms, effort, question } = await recalled(needs, audience, input);
      const { ref, rows } = say(needs.gate, audience, { verb: 'recall', atoms, question, handles: true });
      const { floor, embedding } = needs.models;
      const notice = floor === 'none' ? { notice: waitingText(embedding) } : {};
      return { disclosure_ref: ref, lines: [...rows.values()], reach: needs.gate.summary(audience), effort, ...notice };
    },
  },

  'brain list': {
    run(needs, { input, audience }) {
      const { gate, store, index, memory } = needs;
      const { kind, place } = memory.atoms.columns;
      const isWanted = (n: number): boolean =>
        (!input.kind || KINDS[kind[n] ?? 0] === input.kind) &&
        (!input.source || memory.places.get(place[n] ?? 0)?.source === input.source);
      const reach = reachWithLabel(needs.gate, audience, input.domain);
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
};
