import { once } from 'node:events';
import type { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const PARENT_CHECK_MS = 2000;

/** Serves until the client closes either end, or dies while something else keeps the pipe open. */
export async function serveWhileWanted(create: () => McpServer): Promise<void> {
  const handle = serveStdio(create);
  const parent = process.ppid;
  const orphaned = setInterval(() => process.ppid !== parent && process.stdin.destroy(), PARENT_CHECK_MS);
  // The transport pauses its input when it gives up, as after a failed write, and a paused input never ends.
  await Promise.race(['end', 'close', 'pause'].map((event) => once(process.stdin, event))).catch(() => {});
  clearInterval(orphaned);
  await handle.close();
}
