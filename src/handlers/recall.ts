import { Conversations } from '../continuity/conversations.ts';
import { waitingText } from '../contract/gate-words.ts';
import { KINDS } from '../contract/labels.ts';
import type { Input } from '../contract/verb-table.ts';
import { type Audience, inPlaceOf } from '../gate/audience.ts';
import { openCursor, sealCursor } from '../gate/cursor.ts';
import type { Gate } from '../gate/gate.ts';
import { say } from '../gate/say.ts';
import { reachWithLabel, recalled } from '../gate/searching.ts';
import type { Memory } from '../memory/memory.ts';
import type { Models } from '../models/models.ts';
import type { Clock } from '../platform/clock.ts';
import { giveWay } from '../platform/pace.ts';
import { matching } from '../recall/matching.ts';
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

/** A search may have to read every text, and lets other requests in after so many. */
const AT_A_TIME = 1000;

function* inOrder(
  needs: Needs,
  audience: Audience,
  { id, conversation, cursor }: Input<'brain list'>,
): Iterable<number> {
  const { atoms } = needs.memory;
  if (id) return yield atoms.numberOf(id) ?? 0;
  const from = cursor ? openCursor(needs.store, 'atoms', cursor) : undefined;
  if (conversation) {
    const turns = new Conversations(needs, audience).find(conversation);
    return yield* turns.slice(Math.max(0, turns.indexOf(from ?? 0)));
  }
  for (let n = from ?? atoms.columns.end; n > 0; n--) yield n;
}

function filterOf(
  { gate, index, memory }: Needs,
  audience: Audience,
  input: Input<'brain list'>,
): (n: number) => boolean {
  const { kind, place } = memory.atoms.columns;
  const reach = reachWithLabel(gate, audience, input.domain);
  const judge = input.withheld && gate.reach(inPlaceOf(audience, input.for));
  const matches = input.text ? matching(index, input.text, reach) : (): boolean => true;
  return (n) =>
    reach.has(n) &&
    (!input.kind || KINDS[kind[n] ?? 0] === input.kind) &&
    (!input.source || memory.places.get(place[n] ?? 0)?.source === input.source) &&
    (!judge || judge.reason(n) === input.withheld) &&
    matches(n);
}

export const RECALL_HANDLERS: Handlers<'recall' | 'brain list', Needs> = {
  recall: {
    async run(needs, { input, audience }) {
      const { atoms, effort, question } = await recalled(needs, audience, input);
      const { ref, rows } = say(needs.gate, audience, {
        verb: 'recall',
        atoms,
        question,
        handles: true,
        verdicts: true,
      });
      const { floor, embedding } = needs.models;
      const notice = floor === 'none' ? { notice: waitingText(embedding) } : {};
      return { disclosure_ref: ref, lines: [...rows.values()], reach: needs.gate.summary(audience), effort, ...notice };
    },
  },

  'brain list': {
    async run(needs, { input, audience }) {
      const { gate, store } = needs;
      const isWanted = filterOf(needs, audience, input);
      const limit = input.limit ?? 20;
      const page: number[] = [];
      let looked = 0;
      for (const n of inOrder(needs, audience, input)) {
        if (isWanted(n) && page.push(n) > limit) break;
        if (++looked % AT_A_TIME === 0) await giveWay();
      }
      const next = page[limit];

      const { ref, rows } = say(gate, audience, {
        verb: 'brain list',
        atoms: page.slice(0, limit),
        question: input.text,
        verdicts: true,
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
