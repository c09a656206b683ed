import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { systemCode } from '../../contract/errors.ts';
import { isRecord } from '../../contract/records.ts';
import { type Database, openSqlite } from '../../store/sqlite.ts';
import type { ListedFile } from '../listing.ts';
import { type Step, Unreadable } from '../message.ts';
import { folderOf, messageOf, noteDisclosures, recordsIn, type Session, timeOf } from './session.ts';
import { localPath, notePath, noteToolCall } from './tool-paths.ts';

type Row = Record<string, unknown>;

const BUBBLES_A_STEP = 200;
/** A row is replaced, and so renumbered, when Cursor writes it. Only the newest are also measured. */
const MEASURED = 500;

// `:` and `;` are neighbours, so each range is one prefix of the key's index.
const CHATS = `SELECT substr(c.key, 14) AS id, c.rowid AS row, c.rowid || ':' || ifnull(octet_length(c.value), 0) AS version,
    (SELECT count(*) || ':' || ifnull(max(b.rowid), 0) || ':' || total(iif(b.rowid > :old, octet_length(b.value), 0))
      FROM cursorDiskKV b WHERE b.key > 'bubbleId:' || substr(c.key, 14) || ':' AND b.key < 'bubbleId:' || substr(c.key, 14) || ';'
    ) AS bubbles
  FROM cursorDiskKV c WHERE c.key > 'composerData:' AND c.key < 'composerData;'`;

/** A chat's sub-agents by its version, since a chat's row is large and a store has thousands. */
const delegatesByChat = new Map<string, { version: string; ids: string[] }>();

/** Never writes, and never looks at the table that holds Cursor's sign-in. */
function reading<Result>(path: string, work: (db: Database) => Result): Result {
  let db: Database | undefined;
  try {
    db = openSqlite(path, { readonly: true, timeout: 2000 });
    return work(db);
  } catch (error) {
    const code = systemCode(error);
    if (code.startsWith('SQLITE_')) throw new Unreadable('failed', `Cursor's database cannot be read (${code}).`);
    throw error;
  } finally {
    db?.close();
  }
}

function parsed(value: unknown): Row {
  try {
    const row: unknown = JSON.parse(String(value));
    return isRecord(row) ? row : {};
  } catch {
    return {};
  }
}

function valueAt(db: Database, key: string): string {
  return String(db.prepare('SELECT value FROM cursorDiskKV WHERE key = ?').pluck().get(key) ?? '');
}

function delegatesOf({ subagentComposerIds: ids }: Row): string[] {
  return Array.isArray(ids) ? ids.map(String) : [];
}

function hasTable(db: Database, name: string): boolean {
  return db.prepare('SELECT 1 FROM sqlite_schema WHERE name = ?').get(name) !== undefined;
}

/** The index of chats, which only newer versions keep. */
function headers(db: Database, query: string, ...given: string[]): unknown[] {
  return hasTable(db, 'composerHeaders')
    ? db
        .prepare(query)
        .pluck()
        .all(...given)
    : [];
}

/** Each chat as a file of its own, `<store>#<id>`. */
export function listCursorStore(store: string): ListedFile[] {
  return reading(store, (db) => {
    if (!hasTable(db, 'cursorDiskKV')) return [];
    const old = Number(db.prepare('SELECT max(rowid) FROM cursorDiskKV').pluck().get()) - MEASURED;
    const chats = db.prepare(CHATS).all({ old }) as { id: string; row: number; version: string; bubbles: string }[];
    const delegates = new Set(headers(db, 'SELECT composerId FROM composerHeaders WHERE isSubagent'));
    for (const { id, version } of chats) {
      if (delegatesByChat.get(id)?.version !== version)
        delegatesByChat.set(id, { version, ids: delegatesOf(parsed(valueAt(db, `composerData:${id}`))) });
      for (const delegate of delegatesByChat.get(id)?.ids ?? []) delegates.add(delegate);
    }
    return chats
      .filter(({ id }) => !delegates.has(id))
      .map(({ id, row, version, bubbles }) => ({
        path: `${store}#${id}`,
        stamp: `${version}:${bubbles}`,
        modified: row,
      }));
  });
}

const workspaceByChat = new Map<string, string>();

/** Older versions list a workspace's chats in that workspace's own database. */
function workspaceOf(workspaces: string, id: string): string | undefined {
  if (workspaceByChat.has(id)) return workspaceByChat.get(id);
  for (const workspace of readdirSync(workspaces)) {
    try {
      const { allComposers } = reading(join(workspaces, workspace, 'state.vscdb'), (db) =>
        parsed(db.prepare("SELECT value FROM ItemTable WHERE key = 'composer.composerData'").pluck().get()),
      );
      for (const { composerId } of recordsIn(allComposers)) workspaceByChat.set(String(composerId), workspace);
    } catch {}
  }
  return workspaceByChat.get(id);
}

function placeOf(db: Database, store: string, id: string, { workspaceIdentifier }: Row): string | null {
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

/** Notes what a bubble shows the assistant, and returns it. */
function bubbleAt(db: Database, chat: string, { bubbleId }: Row, session: Session): Row {
  const value = valueAt(db, `bubbleId:${chat}:${bubbleId}`);
  noteDisclosures(session, value);
  const bubble = parsed(value);
  const { toolFormerData: tool, context } = bubble;
  if (isRecord(tool)) for (const input of [tool.rawArgs, tool.params]) noteToolCall(session, input);
  for (const { uri } of recordsIn(isRecord(context) && context.fileSelections))
    if (isRecord(uri)) notePath(session, uri.fsPath ?? uri.path);
  return bubble;
}

/** The bubbles in a chat's own list, since abandoned ones linger in the table. No lock is held between steps. */
export function* readCursorChat(store: string, id: string, elsewhere: () => string | null): Generator<Step> {
  const session: Session = { conversation: id };
  const chat = reading(store, (db) => {
    const row = parsed(valueAt(db, `composerData:${id}`));
    Object.assign(session, { place: placeOf(db, store, id, row) ?? elsewhere(), since: timeOf(row.createdAt) });
    for (const delegate of delegatesOf(row)) {
      const { fullConversationHeadersOnly: theirs } = parsed(valueAt(db, `composerData:${delegate}`));
      for (const header of recordsIn(theirs)) bubbleAt(db, delegate, header, session);
    }
    return row;
  });
  const listed = recordsIn(chat.fullConversationHeadersOnly ?? chat.conversation);
  let at = session.since;
  while (listed.length > 0) {
    yield reading(store, (db) => {
      const step: Step = { items: [], problems: [] };
      for (const header of listed.splice(0, BUBBLES_A_STEP)) {
        const { type, text, createdAt, isThought } = { ...header, ...bubbleAt(db, id, header, session) };
        at = timeOf(createdAt) ?? at;
        if (typeof text !== 'string' || isThought || (type !== 1 && type !== 2)) continue;
        try {
          const role = type === 1 ? 'person' : 'assistant';
          const message = messageOf('cursor', session, { role, text, at, ref: header.bubbleId, revises: true });
          if (message) step.items.push(message);
        } catch (error) {
          step.problems.push((error as Unreadable).at(null));
        }
      }
      return step;
    });
  }
}
