import { z } from 'zod';
import { ENTITY_TYPES, LINK_TYPES } from '../labels.ts';
import { count, reach, said, words } from './fields.ts';

export const entityName = z.object({ entity_id: z.string(), type: words(ENTITY_TYPES), name: said });
export type EntityName = z.infer<typeof entityName>;

const listed = entityName.extend({ aliases: z.array(said) });

export const entity = listed.extend({
  links: z.array(
    z.object({
      type: words(LINK_TYPES),
      direction: z.enum(['out', 'in']).describe('out: this entity works on, lives in or uses the other'),
      status: words(['current', 'superseded']),
      entity: entityName,
    }),
  ),
});
export type EntityRow = z.infer<typeof entity>;

export const ENTITY_ANSWERS = {
  'dory-cli-entities/1': z.object({
    disclosure_ref: z.string(),
    entities: z.array(listed),
    more: z.boolean().describe('Whether --limit left some out'),
    reach,
  }),
  'dory-cli-census/1': z.object({
    entities: z.record(z.string(), count).describe('By type'),
    links: z.record(z.string(), count).describe('By type'),
    aliases: count,
    reach,
  }),
};
