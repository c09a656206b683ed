import type { PageObjectResponse } from '@notionhq/client';
import { isRecord } from '../../contract/records.ts';
import type { NotionApi } from './api.ts';
import type { Child, Page } from './page.ts';
import { pageProperties, pageTitle, plain } from './text.ts';

export interface Workspace {
  /** The id of the token's owner. */
  person?: string;
  pages: Map<string, Page>;
  /** The pages and databases that were seen or asked about. */
  asked: Set<string>;
  /** Whether Notion's limit on results may have kept pages out of sight. */
  isCut: boolean;
}

/** A page, database, data source or block, as far as it tells what lies in a journal. */
interface Node {
  title: string;
  parent: Parent | null;
}
type Parent = { type: string; id: string };

const DEEPEST = 50;
const DATA_SOURCES = { property: 'object', value: 'data_source' } as const;

function parentOf(parent: unknown): Parent | null {
  const id = isRecord(parent) ? parent[String(parent.type)] : null;
  return isRecord(parent) && typeof id === 'string' ? { type: String(parent.type), id } : null;
}

function isLivePage(result: { object: string } | null): result is PageObjectResponse {
  const page = result as PageObjectResponse | null;
  return page?.object === 'page' && isRecord(page.properties) && !page.in_trash && !page.archived;
}

class Survey {
  readonly pages = new Map<string, Page>();
  readonly asked = new Set<string>();
  isCut = false;
  readonly #nodes = new Map<string, Node | null>();
  readonly #queried = new Set<string>();

  constructor(readonly api: NotionApi) {}

  /** A search may give a bare id, which is then asked about. */
  async take(result: { object: string; id: string }): Promise<void> {
    if (result.object === 'data_source') await this.#query(result.id);
    else if ('properties' in result) this.#add(result.id, result);
    else await this.look({ page: result.id });
  }

  /** A search that is cut short is made again from its other end, and is whole if the two meet. */
  async search(): Promise<void> {
    const seen = new Set<string>();
    const from = async (direction: 'ascending' | 'descending', filter?: typeof DATA_SOURCES): Promise<boolean> => {
      const sort = { timestamp: 'last_edited_time', direction } as const;
      let isWhole = true;
      const results = this.api.all(
        (client, paging) => client.search({ sort, filter, ...paging }),
        () => {
          isWhole = false;
        },
      );
      for await (const result of results) {
        if (direction === 'ascending' && seen.has(result.id)) return true;
        seen.add(result.id);
        await this.take(result);
      }
      return isWhole;
    };
    if ((await from('descending')) || (await from('ascending'))) return;
    this.isCut = true;
    await from('descending', DATA_SOURCES);
  }

  async look({ page, database }: Child): Promise<void> {
    if (this.asked.has(page ?? database)) return;
    if (page !== undefined)
      return this.#add(page, await this.api.ask((client) => client.pages.retrieve({ page_id: page })));
    this.asked.add(database);
    const found = await this.api.ask((client) => client.databases.retrieve({ database_id: database }));
    for (const { id } of found && 'data_sources' in found ? found.data_sources : []) await this.#query(id);
  }

  /** The titles from a page up to the top of what the token sees. */
  async titlesAbove(id: string): Promise<string[]> {
    const titles: string[] = [];
    for (let node = this.#nodes.get(id); node && titles.length < DEEPEST; node = await this.#node(node.parent))
      titles.push(node.title);
    return titles;
  }

  #add(id: string, page: { object: string } | null): void {
    this.asked.add(id);
    if (!isLivePage(page)) return;
    const title = pageTitle(page);
    this.#nodes.set(id, { title, parent: parentOf(page.parent) });
    const edited = Date.parse(page.last_edited_time) || 0;
    this.pages.set(id, {
      id,
      title,
      properties: pageProperties(page),
      edited,
      author: page.created_by?.id,
      contained: false,
    });
  }

  async #query(data_source_id: string): Promise<void> {
    if (this.#queried.has(data_source_id)) return;
    this.#queried.add(data_source_id);
    const sorts = [{ timestamp: 'created_time', direction: 'ascending' } as const];
    // A query that is cut short is taken up again from the time at which its last row was made.
    for (let since: string | undefined, last: string | undefined; ; since = last) {
      const filter = since ? ({ timestamp: 'created_time', created_time: { on_or_after: since } } as const) : undefined;
      let isWhole = true;
      const rows = this.api.all(
        (client, paging) => client.dataSources.query({ data_source_id, sorts, filter, ...paging }),
        () => {
          isWhole = false;
        },
      );
      for await (const row of rows) {
        if ('created_time' in row) last = row.created_time;
        await this.take(row);
      }
      if (isWhole) return;
      if (!last || (since && last <= since)) break;
    }
    this.isCut = true;
  }

  async #node(parent: Parent | null): Promise<Node | null> {
    if (!parent) return null;
    const { type, id } = parent;
    if (!this.#nodes.has(id)) {
      const found = await this.api.ask<object>((client) => {
        if (type === 'data_source_id') return client.dataSources.retrieve({ data_source_id: id });
        if (type === 'database_id') return client.databases.retrieve({ database_id: id });
        return type === 'page_id' ? client.pages.retrieve({ page_id: id }) : client.blocks.retrieve({ block_id: id });
      });
      const node = found as PageObjectResponse | null;
      const title = isLivePage(node) ? pageTitle(node) : plain((found as { title?: unknown } | null)?.title);
      this.#nodes.set(id, found && { title, parent: parentOf((found as { parent?: unknown }).parent) });
    }
    return this.#nodes.get(id) ?? null;
  }
}

/**
 * Every page that the token opens. Notion's search lags and leaves some out, so each `known` one that it does not give
 * is asked about by id: only that answer counts as a deletion.
 */
export async function surveyWorkspace(
  api: NotionApi,
  known: Child[],
  isJournal: (title: string) => boolean,
): Promise<Workspace> {
  const { person } = await api.whoAmI();
  const survey = new Survey(api);
  await survey.search();
  for (const child of known) await survey.look(child);
  for (const page of survey.pages.values()) page.contained = (await survey.titlesAbove(page.id)).some(isJournal);
  return { person, pages: survey.pages, asked: survey.asked, isCut: survey.isCut };
}
