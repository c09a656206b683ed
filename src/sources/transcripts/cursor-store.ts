import type { Problem } from '../../contract/answers/sources.ts';
import { isRecord } from '../../contract/records.ts';
import type { Database } from '../../store/sqlite.ts';
import type { ListedFile } from '../listing.ts';
import type { Step, Unreadable } from '../message.ts';
import { callTurns, nameTurns } from './actions.ts';
import { checked, hasTable, headers, parsed, type Row, reading, valueAt } from './cursor-database.ts';
import { placeOf } from './cursor-workspaces.ts';
import { partsOfPrompt } from './prompts.ts';
import {
  messageOf,
  noteDisclosures,
  promptTurn,
  type Reading,
  recordsIn,
  type Session,
  type Turn,
  textsIn,
  timeOf,
} from './session.ts';
import { noteOutput } from './tool-output.ts';
import { notePath, noteToolCall, parsedInput } from './tool-paths.ts';
import { formatProblems, noteUnderstanding } from './unknown-format.ts';

const BUBBLES_A_STEP = 200;
/** A row is replaced, and so renumbered, when Cursor writes it. Only the newest are also measured. */
const MEASURED = 500;

// `:` and `;` are neighbours, so each range is one prefix of the key's index.
const CHATS = `SELECT substr(c.key, 14) AS id, c.rowid AS row, c.rowid || ':' || ifnull(octet_length(c.value), 0) AS version,
    (SELECT count(*) || ':' || ifnull(max(b.rowid), 0) || ':' || total(iif(b.rowid > :old, octet_length(b.value), 0))
      FROM cursorDiskKV b WHERE b.key > 'bubbleId:' || substr(c.key, 14) || ':' AND b.key < 'bubbleId:' || substr(c.key, 14) || ';'
    ) AS bubbles
  FROM cursorDiskKV c WHERE c.key > 'composerData:' AND c.key < 'composerData;'`;

const ANY_BUBBLE = `SELECT 1 FROM cursorDiskKV WHERE key > 'bubbleId:' || :id || ':' AND key < 'bubbleId:' || :id || ';'`;

/** A chat's sub-agents by its version, since a chat's row is large and a store has thousands. */
const delegatesByChat = new Map<string, { version: string; ids: string[] }>();

function delegatesOf({ subagentComposerIds: ids }: Row): string[] {
  return Array.isArray(ids) ? ids.map(String) : [];
}

/** Each chat as a file of its own, `<store>#<id>`. The table that holds Cursor's sign-in is never looked at. */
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

/** Notes what a bubble shows the assistant, and returns it. An older chat holds the whole bubble in its list. */
function bubbleAt(db: Database, chat: string, header: Row, session: Session, problems: Problem[]): Row {
  const value = valueAt(db, `bubbleId:${chat}:${header.bubbleId}`);
  noteDisclosures(session, value || JSON.stringify(header));
  const bubble = { ...header, ...checked(value, problems) };
  if (typeof bubble.type !== 'number') bubble.type = header.type;
  const { toolFormerData: tool, context } = bubble;
  if (isRecord(tool)) for (const input of [tool.rawArgs, tool.params]) noteToolCall(session, input);
  if (isRecord(tool)) noteOutput(session, tool.result);
  for (const { uri } of recordsIn(isRecord(context) && context.fileSelections))
    if (isRecord(uri)) notePath(session, uri.fsPath ?? uri.path);
  return bubble;
}

/** Older bubbles have no time of their own, but a reply notes when it was asked for and when it ended. */
function timingOf({ timingInfo }: Row): number[] {
  const { clientRpcSendTime, clientStartTime, clientSettleTime, clientEndTime } = isRecord(timingInfo)
    ? timingInfo
    : {};
  // Some of these count from the editor's start.
  return [clientRpcSendTime, clientStartTime, clientSettleTime, clientEndTime].flatMap(
    (time) => (typeof time === 'number' && time > 1e12 && timeOf(time)) || [],
  );
}

/** When a prompt was sent, by the first of the replies that follow it and have a time. */
function askedAt(db: Database, chat: string, following: Row[]): number | undefined {
  for (const header of following) {
    const bubble = { ...header, ...parsed(valueAt(db, `bubbleId:${chat}:${header.bubbleId}`)) };
    const time = timingOf(bubble)[0] ?? timeOf(bubble.createdAt);
    if (bubble.type === 1) break;
    if (time) return time;
  }
  return undefined;
}

function turnOf({ type, text, isThought }: Row): Turn | null {
  if (typeof text !== 'string' || isThought) return null;
  if (type === 1) return text === '' ? null : promptTurn(partsOfPrompt('cursor', text));
  return type === 2 ? { role: 'assistant', text } : null;
}

function namesOf({ createdOnBranch, name }: Row, session: Session, at: unknown): Turn[] {
  return [...nameTurns(session, 'branch', createdOnBranch, at), ...nameTurns(session, 'title', name, at)];
}

/** The call in a bubble, once it has ended. Cursor leaves out an exit code of zero, and at times any other. */
function workIn({ toolFormerData: tool, bubbleId }: Row, session: Session, at: unknown): Turn[] {
  if (!isRecord(tool) || tool.status === 'loading') return [];
  const [given, params, result] = [tool.rawArgs, tool.params, tool.result].map((each) => {
    const value = parsedInput(each);
    return isRecord(value) ? value : {};
  }) as [Row, Row, Row];
  const code = result.exitCodeV2 ?? result.exitCode;
  const isRefused = tool.userDecision === 'rejected' || tool.status === 'cancelled' || result.rejected === true;
  const ended = tool.status === 'error' || (code ?? 0) !== 0 ? 'failed' : code === 0 ? 'ok' : 'unknown';
  const call = { id: `${bubbleId} call`, name: tool.name, input: { ...given, ...params } };
  const output = textsIn(result.output).join('');
  return callTurns(session, { ...call, outcome: isRefused ? 'refused' : ended, output }, at);
}

/** The bubbles in a chat's own list, since abandoned ones linger in the table. No lock is held between steps. */
export function* readCursorChat(
  store: string,
  id: string,
  how: Reading,
  elsewhere: () => string | null,
): Generator<Step> {
  const session: Session = { conversation: id };
  const problems: Problem[] = [];
  const chat = reading(store, (db) => {
    const row = checked(valueAt(db, `composerData:${id}`), problems);
    // Bubbles that no list names mean that Cursor has moved the list.
    if (Object.keys(row).length > 0 && !Array.isArray(row.fullConversationHeadersOnly ?? row.conversation))
      session.puzzling = db.prepare(ANY_BUBBLE).get({ id }) !== undefined;
    Object.assign(session, { place: placeOf(db, store, id, row) ?? elsewhere(), since: timeOf(row.createdAt) });
    const delegates = new Set(delegatesOf(row));
    for (const delegate of delegates) {
      const theirs = parsed(valueAt(db, `composerData:${delegate}`));
      for (const further of delegatesOf(theirs)) delegates.add(further);
      for (const header of recordsIn(theirs.fullConversationHeadersOnly))
        noteOutput(session, bubbleAt(db, delegate, header, session, problems).text);
    }
    return row;
  });
  const listed = recordsIn(chat.fullConversationHeadersOnly ?? chat.conversation);
  let at = session.since;
  for (let from = 0; from < listed.length; from += BUBBLES_A_STEP) {
    yield reading(store, (db) => {
      const step: Step = { items: [], problems: [] };
      for (const [index, header] of listed.slice(from, from + BUBBLES_A_STEP).entries()) {
        const bubble = bubbleAt(db, id, header, session, step.problems);
        const next = from + index + 1;
        const timed = (): number | undefined =>
          bubble.type === 1 ? askedAt(db, id, listed.slice(next, next + BUBBLES_A_STEP)) : timingOf(bubble).at(-1);
        at = timeOf(bubble.createdAt) ?? timed() ?? at;
        const turn = turnOf(bubble);
        noteUnderstanding(session, turn ? [turn] : [], bubble.type === 2 || bubble.text === '' ? null : bubble);
        try {
          const said = turn ? [{ ...turn, at, ref: header.bubbleId, revises: true }] : [];
          const named = bubble.type === 2 ? namesOf(chat, session, at) : [];
          for (const each of [...named, ...said, ...workIn(bubble, session, at)])
            step.items.push(...[messageOf(how, session, each) ?? []].flat());
        } catch (error) {
          step.problems.push((error as Unreadable).at(null));
        }
      }
      return step;
    });
  }
  problems.push(...formatProblems(session));
  if (problems.length > 0) yield { items: [], problems };
}
