import { anyoneRuns, DoryError } from '../contract/errors.ts';
import { ENTITY_TYPES, LINK_TYPES } from '../contract/labels.ts';
import { Entities, spellingsOf } from '../gate/entities.ts';
import { say } from '../gate/say.ts';
import { nameKey } from '../text/names.ts';
import type { Handlers } from './handler.ts';

function countsOf(types: readonly string[], things: readonly { type: string }[]): Record<string, number> {
  return Object.fromEntries(types.map((type) => [type, things.filter((thing) => thing.type === type).length]));
}

export const ENTITY_HANDLERS: Handlers<'entity list' | 'entity show' | 'graph census'> = {
  'entity list': {
    run(core, { input: { type, text = '', limit = 50 }, audience }) {
      const entities = new Entities(core, audience);
      const matching = entities.graph.entities.filter(
        (entity) =>
          entity.type === (type ?? entity.type) && spellingsOf(entity).some(({ key }) => key.includes(nameKey(text))),
      );
      const page = matching.slice(0, limit);
      const saying = say(core.gate, audience, { verb: 'entity list', atoms: [], names: page.flatMap(spellingsOf) });
      return {
        disclosure_ref: saying.ref,
        entities: page.map((entity) => entities.withAliases(entity, saying)),
        more: matching.length > limit,
        reach: core.gate.summary(audience),
      };
    },
  },

  'entity show': {
    run(core, { input, audience }) {
      const entities = new Entities(core, audience);
      const entity = entities.find(input.entity.trim());
      if (entity) return entities.open(entity, 'entity show');
      throw new DoryError('NOT_FOUND', 'That names nothing.', { remediation: [anyoneRuns('read', 'entity', 'list')] });
    },
  },

  'graph census': {
    run(core, { audience }) {
      const { entities, edges } = new Entities(core, audience).graph;
      return {
        entities: countsOf(ENTITY_TYPES, entities),
        links: countsOf(LINK_TYPES, edges),
        aliases: entities.reduce((sum, { aliases }) => sum + aliases.length, 0),
        reach: core.gate.summary(audience),
      };
    },
  },
};
