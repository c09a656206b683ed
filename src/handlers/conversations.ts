import { Conversations, furtherOf } from '../continuity/conversations.ts';
import { readAround } from '../continuity/excerpts.ts';
import { withCorrections } from '../gate/capsule.ts';
import { Entities } from '../gate/entities.ts';
import type { Gate } from '../gate/gate.ts';
import { atomBehind, findAtom } from '../gate/references.ts';
import { say } from '../gate/say.ts';
import type { RecallIndex } from '../recall/recall-index.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  index: RecallIndex;
  gate: Gate;
}

export const CONVERSATION_HANDLERS: Handlers<
  'conversation list' | 'conversation show' | 'conversation resume' | 'line open',
  Needs
> = {
  'conversation list': { run: (needs, { input, audience }) => new Conversations(needs, audience).list(input) },

  'conversation show': {
    run: (needs, { input, audience }) => new Conversations(needs, audience).show('conversation show', input),
  },

  'conversation resume': { run: (needs, { input, audience }) => new Conversations(needs, audience).resume(input.id) },

  'line open': {
    run(needs, { input, audience }) {
      const { gate } = needs;
      const ref = input.ref.trim();
      const entities = new Entities(needs, audience);
      const entity = entities.find(ref);
      if (entity) return entities.open(entity, 'line open');

      const conversations = new Conversations(needs, audience);
      if (Conversations.isLink(ref) || (!findAtom(gate, audience, ref) && conversations.named(ref)))
        return conversations.show('line open', { id: ref });

      const n = atomBehind(gate, audience, ref);
      const { timeline } = conversations;
      const { reach } = timeline.survey;
      const excerpt = readAround(timeline, n, input);
      const successor = gate.memory.supersession.successor(n, reach) ?? n;
      const atoms = withCorrections(gate.memory, [...new Set([...excerpt.atoms, successor])], reach);
      const named = entities.namedIn(n);
      const names = named.map(({ name }) => name);
      const saying = say(gate, audience, { verb: 'line open', atoms, names, handles: true });
      const handle = saying.rows.get(n)?.handle as string;
      return {
        disclosure_ref: saying.ref,
        lines: [...saying.rows.values()],
        opened: { handle, outline: timeline.isInConversation(n) ? `dory://conversation/${handle.slice(1)}` : null },
        further: furtherOf(excerpt, saying),
        entities: named.map((each) => entities.named(each, saying)),
        reach: gate.summary(audience),
      };
    },
  },
};
