import type { KindOf } from '../contract/source-kinds.ts';
import { NOTION_READER } from './notion/notion-reader.ts';
import type { ServiceReader } from './reader.ts';

/** The readers of what lies behind a token. They run on the daemon's own thread, whose `fetch` follows the proxy settings. */
export const SERVICE_READERS: Record<KindOf<'service'>, ServiceReader> = { notion: NOTION_READER };
