import type { EntityRow } from './answers/entities.ts';

/** A link as a sentence. `shown` makes a name safe for where the sentence goes. */
export function linkText(own: EntityRow, link: EntityRow['links'][number], shown: (name: string) => string): string {
  const [from, to] = link.direction === 'out' ? [own, link.entity] : [link.entity, own];
  const verb = link.type === 'mentioned_with' ? 'is mentioned with' : link.type.replace('_', ' ');
  return `${shown(from.name)} ${verb} ${shown(to.name)}${link.status === 'superseded' ? ' (superseded)' : ''}`;
}
