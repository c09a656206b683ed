import type { EntityName, EntityRow } from './answers/entities.ts';
import { quoted } from './capsule-text.ts';

/** A link as a sentence. `shown` makes a name safe for where the sentence goes. */
export function linkText(own: EntityRow, link: EntityRow['links'][number], shown: (name: string) => string): string {
  const [from, to] = link.direction === 'out' ? [own, link.entity] : [link.entity, own];
  const verb = link.type === 'mentioned_with' ? 'is mentioned with' : link.type.replace('_', ' ');
  return `${shown(from.name)} ${verb} ${shown(to.name)}${link.status === 'superseded' ? ' (superseded)' : ''}`;
}

function introduced({ name, type, entity_id }: EntityName): string {
  return `${quoted(name)} (${type}, dory://entity/${entity_id})`;
}

/** What an assistant reads about an opened entity, or about those that an opened line names. */
export function entityNotes({ entity, entities = [] }: { entity?: EntityRow; entities?: EntityName[] }): string[] {
  if (!entity) return entities.length > 0 ? [`It names ${entities.map(introduced).join(', ')}.`] : [];
  const aliases = entity.aliases.length > 0 ? `, also called ${entity.aliases.map(quoted).join(', ')}` : '';
  const links = entity.links.map((link) => `Link: ${linkText(entity, link, quoted)}.`);
  return [`Entity: ${introduced(entity)}${aliases}.`, ...links];
}
