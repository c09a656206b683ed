import { anyoneRuns, DoryError } from '../contract/errors.ts';
import { ENTITY_TYPES, LINK_TYPES } from '../contract/labels.ts';
import { Entities, spellingsOf } from '../gate/entities.ts';
import type { Gate } from '../gate/gate.ts';
import { say } from '../gate/say.ts';
import type { RecallIndex } from '../recall/recall-index.ts';
import { nameKey } from '../text/names.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  index: RecallIndex;
  gate: Gate;
}

function countsOf(types: readonly string[], things: readonly { type: string }[]): Record<string, number> {
  return Object.fromEntries(types.map((type) => [type, things.filter((thing) => thing.type === type).length]));
}

export const ENTITY_HANDLERS: Handlers<'entity list' | 'entity show' | 'graph census', Needs> = {
  'entity list': {
    run(needs, { input: { type, text = '', limit = 50 }, audience }) {
      const entities = new Entities(needs, audience);
      const matching = entities.graph.entities.filter(
        (entity) =>
          entity.type === (type ?? entity.type) && spellingsOf(entity).some(({ key }) => key.includes(nameKey(text))),
      );
      const page = matching.slice(0, limit);
      const saying = say(needs.gate, audience, { verb: 'entity list', atoms: [], names: page.flatMap(spellingsOf) });
      return {
        disclosure_ref: saying.ref,
        entities: page.map((entity) => entities.withAliases(entity, saying)),
        more: matching.length > limit,
        reach: needs.gate.summary(audience),
      };
    },
  },

  'entity show': {
    run(needs, { input, audience }) {
      const entities = new Entities(needs, audience);
      const entity = entities.find(input.entity.trim());
      if (entity) return entities.open(entity, 'entity show');
      throw new DoryError('NOT_FOUND', 'That names nothing.', { remediation: [anyoneRuns('read', 'entity', 'list')] });
    },
  },

  'graph census': {
    run(needs, { audience }) {
      const { entities, edges } = new Entities(needs, audience).graph;
      return {
        entities: countsOf(ENTITY_TYPES, entities),
        links: countsOf(LINK_TYPES, edges),
        aliases: entities.reduce((sum, { aliases }) => sum + aliases.length, 0),
        reach: needs.gate.summary(audience),
      };
    },
  },
};
