import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isRecord } from '../../contract/records.ts';
import type { Database } from '../../store/sqlite.ts';
import { listedFile } from '../listing.ts';
import { headers, parsed, type Row, reading } from './cursor-database.ts';
import { folderOf, recordsIn } from './session.ts';
import { localPath } from './tool-paths.ts';

const workspaceByChat = new Map<string, string>();
/** Of the workspaces' databases as they were last read: there are hundreds, and thousands of chats. */
const stamps = new Map<string, string>();

/** Older versions list a workspace's chats in that workspace's own database. */
function workspaceOf(workspaces: string, id: string): string | undefined {
  for (const workspace of workspaceByChat.has(id) ? [] : readdirSync(workspaces)) {
    const path = join(workspaces, workspace, 'state.vscdb');
    try {
      const stamp = `${listedFile(path)?.stamp} ${listedFile(`${path}-wal`)?.stamp}`;
      if (stamps.get(path) === stamp) continue;
      const { allComposers } = reading(path, (db) =>
        parsed(db.prepare("SELECT value FROM ItemTable WHERE key = 'composer.composerData'").pluck().get()),
      );
      stamps.set(path, stamp);
      for (const { composerId } of recordsIn(allComposers)) workspaceByChat.set(String(composerId), workspace);
    } catch {}
  }
  return workspaceByChat.get(id);
}

/** The folder that a chat was held in, from wherever this version of Cursor notes it. */
export function placeOf(db: Database, store: string, id: string, { workspaceIdentifier }: Row): string | null {
  const uri = isRecord(workspaceIdentifier) ? workspaceIdentifier.uri : null;
  if (isRecord(uri)) return folderOf(uri.fsPath ?? uri.path);
  const workspaces = join(store, '../../workspaceStorage');
  try {
    const [indexed] = headers(db, 'SELECT workspaceId FROM composerHeaders WHERE composerId = ?', id);
    const workspace = basename(String(indexed ?? workspaceOf(workspaces, id)));
    return folderOf(localPath(parsed(readFileSync(join(workspaces, workspace, 'workspace.json'))).folder));
  } catch {
    return null;
  }
}
