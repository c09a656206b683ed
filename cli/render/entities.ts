import type { ENTITY_ANSWERS, EntityRow } from '../../src/contract/answers/entities.ts';
import { linkText } from '../../src/contract/capsule-text.ts';
import { facts, paragraphs, type Renderers, reachLine, table } from './layout.ts';

export function entityFacts(entity: EntityRow): string {
  return facts([
    ['Name', entity.name],
    ['Type', entity.type],
    ['Id', entity.entity_id],
    ['Aliases', entity.aliases.join(', ')],
    ...entity.links.map((link, at): [string, string] => [at === 0 ? 'Links' : '', linkText(entity, link, String)]),
  ]);
}

export const ENTITY_RENDERERS: Renderers<keyof typeof ENTITY_ANSWERS> = {
  'dory-cli-entities/1': ({ entities, more, reach }) =>
    paragraphs(
      entities.length > 0
        ? table(
            ['ENTITY', 'TYPE', 'NAME'],
            entities.map(({ entity_id, type, name, aliases }) => [
              entity_id,
              type,
              aliases.length > 0 ? `${name} (also ${aliases.join(', ')})` : name,
            ]),
          )
        : 'No entities.',
      more && 'There are more: raise --limit, or give --type or --text.',
      reachLine(reach),
    ),

  'dory-cli-census/1': ({ entities, links, aliases, reach }) =>
    paragraphs(
      table(['ENTITIES', 'COUNT'], [...Object.entries(entities), ['their aliases', aliases]]),
      table(['LINKS', 'COUNT'], Object.entries(links)),
      reachLine(reach),
    ),
};
