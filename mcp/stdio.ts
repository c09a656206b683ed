import { once } from 'node:events';
import type { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const PARENT_CHECK_MS = 2000;

/** Serves until the client closes its end, or dies while something else keeps the pipe open. */
export async function serveWhileWanted(create: () => McpServer): Promise<void> {
  const handle = serveStdio(create);
  const parent = process.ppid;
  const orphaned = setInterval(() => process.ppid !== parent && process.stdin.destroy(), PARENT_CHECK_MS);
  await Promise.race([once(process.stdin, 'end'), once(process.stdin, 'close')]).catch(() => {});
  clearInterval(orphaned);
  await handle.close();
}
