import { MINUTE } from '../../platform/clock.ts';
import type { Step } from '../message.ts';
import type { ServiceConnection, ServiceReader } from '../reader.ts';
import { NOTION_URL, NotionApi, notionAddress } from './api.ts';
import { type Child, type Page, readPage } from './page.ts';
import { surveyWorkspace, type Workspace } from './workspace.ts';

/** Notion rounds its times to the minute, so a page that was edited this recently is read once more later. */
const SETTLING_MS = 2 * MINUTE;

const CUT = {
  line: null,
  cause: 'too_large',
  message:
    'Notion gives 10,000 results for a request, so some pages may be missing. Those read before are kept. Share fewer pages with each connection.',
};

function connect(address: string, token: string | undefined, cancel: AbortSignal): ServiceConnection {
  const api = new NotionApi(address, token, cancel);
  let workspace: Workspace | undefined;
  let foundMore = false;

  async function* steps(page: Page, { person, asked }: Workspace): AsyncGenerator<Step> {
    for await (const step of readPage(api, page, person)) {
      foundMore ||= (step.bookmark as Child[]).some((child) => !asked.has(child.page ?? child.database));
      yield step;
    }
  }

  return {
    async list(known, isJournal, now) {
      const children = known.flatMap(({ path, bookmark }): Child[] => [
        { page: path },
        ...((bookmark as Child[] | null) ?? []),
      ]);
      workspace = await surveyWorkspace(api, children, isJournal);
      const files = [...workspace.pages.values()].map(({ id, edited, contained }) => ({
        path: id,
        stamp: `${edited}:${edited < now - SETTLING_MS}:${contained}`,
        modified: edited,
      }));
      return { files, closed: [], ...(workspace.isCut && { trouble: CUT }) };
    },
    read(id) {
      const page = workspace?.pages.get(id);
      return workspace && page ? steps(page, workspace) : null;
    },
    foundMore() {
      const found = foundMore;
      [foundMore, workspace] = [false, undefined];
      return found;
    },
  };
}

export const NOTION_READER: ServiceReader = {
  url: NOTION_URL,
  pollMs: 15 * MINUTE,
  address: notionAddress,
  workspaceOf: async (address, token, cancel) => (await new NotionApi(address, token, cancel).whoAmI()).workspace,
  connect,
};
