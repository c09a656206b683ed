import type { BlockObjectResponse, PageObjectResponse } from '@notionhq/client';
import { isRecord } from '../../contract/records.ts';

type Property = PageObjectResponse['properties'][string];

export function plain(rich: unknown): string {
  return Array.isArray(rich)
    ? rich
        .map((part) => (isRecord(part) ? (part.plain_text ?? '') : ''))
        .join('')
        .trim()
    : '';
}

/** Notion adds kinds of block, so any that has text or a caption counts. */
export function blockText(block: BlockObjectResponse): string {
  const content = (block as Record<string, unknown>)[block.type];
  if (!isRecord(content)) return '';
  if (Array.isArray(content.cells)) return content.cells.map(plain).filter(Boolean).join(' | ');
  const text = plain(content.rich_text) || plain(content.caption);
  return block.type === 'to_do' && text !== '' ? `[${content.checked ? 'x' : ' '}] ${text}` : text;
}

/** What the person typed or chose. People, relations and computed values are left out. */
function entered(property: Property): string | number | null | undefined {
  switch (property.type) {
    case 'rich_text':
      return plain(property.rich_text);
    case 'select':
      return property.select?.name;
    case 'status':
      return property.status?.name;
    case 'multi_select':
      return property.multi_select.map(({ name }) => name).join(', ');
    case 'date':
      return [property.date?.start, property.date?.end].filter(Boolean).join(' to ');
    case 'number':
      return property.number;
    case 'checkbox':
      return property.checkbox ? 'yes' : null;
    case 'url':
      return property.url;
    default:
      return null;
  }
}

export function pageTitle({ properties }: PageObjectResponse): string {
  return plain(Object.values(properties).find((property) => property.type === 'title')?.title);
}

/** A database row's properties, a line each. */
export function pageProperties({ properties }: PageObjectResponse): string[] {
  return Object.entries(properties)
    .map(([name, property]) => [name, String(entered(property) ?? '')])
    .flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
}
