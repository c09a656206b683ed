import type { BlockObjectResponse } from '@notionhq/client';
import type { Problem } from '../../contract/answers/sources.ts';
import { type Message, type Step, Unreadable } from '../message.ts';
import type { NotionApi } from './api.ts';
import { blockText } from './text.ts';

export interface Page {
  id: string;
  title: string;
  properties: string[];
  edited: number;
  author?: string;
  /** It is a journal, or lies in one. */
  contained: boolean;
}

/** A page or a database that another page holds. A page's bookmark lists them. */
export type Child = { page: string; database?: undefined } | { page?: undefined; database: string };

const DEEPEST = 30;
const BLOCKS_A_STEP = 200;
const LONGEST_TITLE = 200;

/** In reading order. A synced block can hold itself, so each block is entered once. */
async function* blocksIn(
  api: NotionApi,
  block_id: string,
  walk: { seen: Set<string>; problems: Problem[] },
  depth = 1,
): AsyncGenerator<BlockObjectResponse> {
  for await (const block of api.all((client, paging) => client.blocks.children.list({ block_id, ...paging }))) {
    if (!('type' in block) || block.in_trash || block.archived || walk.seen.has(block.id)) continue;
    walk.seen.add(block.id);
    yield block;
    if (!block.has_children || ['child_page', 'child_database', 'unsupported'].includes(block.type)) continue;
    if (depth < DEEPEST) yield* blocksIn(api, block.id, walk, depth + 1);
    else walk.problems.push(new Unreadable('too_deep', `Blocks may be nested ${DEEPEST} deep.`).at(null));
  }
}

/** Each block is a message, titled by its page and the headings above it. It is the person's unless another wrote it. */
export async function* readPage(api: NotionApi, page: Page, person: string | undefined): AsyncGenerator<Step> {
  const { id, contained } = page;
  const headings: (string | undefined)[] = [page.title.slice(0, LONGEST_TITLE)];
  const message = (text: string, ref: string, at: number, author: string | undefined): Message => {
    const title = headings.filter(Boolean).join(' > ') || null;
    const role = person && author && author !== person ? 'other' : 'person';
    const identity = JSON.stringify([id, ref, title, role, contained]);
    return {
      text,
      role,
      form: 'document',
      speaker: null,
      at,
      conversation: id,
      ref,
      title,
      place: null,
      contained,
      identity,
    };
  };
  const children: Child[] = [];
  const walk = { seen: new Set<string>(), problems: [] as Problem[] };
  const items: Message[] = [];
  const step = (): Step => ({
    items: items.splice(0),
    problems: walk.problems.splice(0),
    replaces: true,
    bookmark: children,
  });
  const summary = message([page.title, ...page.properties].join('\n'), id, page.edited, page.author);
  if (page.properties.length > 0) items.push(summary);

  for await (const block of blocksIn(api, id, walk)) {
    if (block.type === 'child_page') children.push({ page: block.id });
    if (block.type === 'child_database') children.push({ database: block.id });
    const text = blockText(block);
    const level = Number(/^heading_(\d)$/.exec(block.type)?.[1]);
    if (level) headings.length = level;
    if (level && text.length <= LONGEST_TITLE) headings.push(text);
    else if (text !== '')
      items.push(message(text, block.id, Date.parse(block.last_edited_time) || page.edited, block.created_by?.id));
    if (items.length >= BLOCKS_A_STEP) yield step();
  }
  // A page with nothing but a title, as many rows are, says that title.
  if (walk.seen.size === 0 && page.properties.length === 0) items.push(summary);
  yield step();
}
