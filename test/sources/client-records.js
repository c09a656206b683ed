// Transcripts as each client writes them, from one list of turns: { prompt }, { reply }, { call } or { output }.
import { join } from 'node:path';
import { openSqlite } from '../../src/store/sqlite.ts';
import { PASSPHRASE } from '../support/enrolment.js';
import { refusal } from '../support/in-process.js';

export const AT = '2026-03-02T09:30:00.000Z';
export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

function claudeCode({ id, cwd, at }, { prompt, reply, call, output }, ref) {
  const stamps = { uuid: ref, sessionId: id, cwd, timestamp: at };
  if (prompt) return { type: 'user', message: { role: 'user', content: prompt }, ...stamps };
  if (output)
    return { type: 'user', message: { role: 'user', content: [{ type: 'tool_result', content: output }] }, ...stamps };
  const block = reply ? { type: 'text', text: reply } : { type: 'tool_use', input: call };
  return { type: 'assistant', message: { role: 'assistant', content: [block] }, ...stamps };
}

function codex({ at }, { prompt, reply, call, output }, ref) {
  const record = (type, payload) => ({ timestamp: at, type, payload });
  if (call) return record('response_item', { type: 'function_call', arguments: JSON.stringify(call) });
  if (output) return record('response_item', { type: 'function_call_output', output });
  const [type, part] = prompt ? ['UserMessage', 'text'] : ['AgentMessage', 'Text'];
  return record('event_msg', {
    type: 'item_completed',
    item: { type, id: ref, content: [{ type: part, text: prompt ?? reply }] },
  });
}

function geminiCli({ at }, { prompt, reply, call, output }, ref) {
  const stamps = { id: ref, timestamp: at };
  if (prompt)
    return { ...stamps, type: 'user', content: [{ text: prompt }, { text: '<hook_context>Hooked.</hook_context>' }] };
  if (output) return { ...stamps, type: 'user', content: [{ functionResponse: { response: { output } } }] };
  return { ...stamps, type: 'gemini', content: reply ?? '', toolCalls: call && [{ args: call }] };
}

function cursor(_session, { prompt, reply, call, output }) {
  if (output) return { type: 'turn_ended' };
  const text = prompt ? `<user_info>Injected.</user_info>\n<user_query>\n${prompt}\n</user_query>` : reply;
  const content = [call ? { type: 'tool_use', input: call } : { type: 'text', text }];
  return { role: prompt ? 'user' : 'assistant', message: { content } };
}

const CLIENTS = {
  'claude-code': { record: claudeCode, path: ({ id }) => `projects/p/${id}.jsonl` },
  codex: {
    record: codex,
    path: ({ id }) => `sessions/2026/03/02/rollout-2026-03-02T09-30-00-${id}.jsonl`,
    header: ({ id, cwd, at }) => ({
      timestamp: at,
      type: 'session_meta',
      payload: { id, cwd, timestamp: at, source: 'cli' },
    }),
  },
  'gemini-cli': {
    record: geminiCli,
    path: ({ id }) => `tmp/${id}/chats/session-2026-03-02T09-30-${id.slice(0, 8)}.jsonl`,
    header: ({ id, at }) => ({ sessionId: id, startTime: at, kind: 'main' }),
  },
  cursor: {
    record: cursor,
    path: ({ id, cwd }) => `projects/${cwd.slice(1).replace(/[^a-z0-9]+/gi, '-')}/agent-transcripts/${id}/${id}.jsonl`,
  },
};
export const KINDS = Object.keys(CLIENTS);

/** A conversation's files, by their paths in the client's folder. The transcript is the last. */
export function filesOf(kind, given, turns) {
  const session = { cwd: '/gone/shop', at: AT, ...given };
  const { record, path, header } = CLIENTS[kind];
  const records = turns.map((turn, at) => record(session, turn, turn.ref ?? `${session.id}.${at}`));
  return [
    ...(kind === 'gemini-cli' ? [[`tmp/${session.id}/.project_root`, session.cwd]] : []),
    [path(session), jsonLines([...(header ? [header(session)] : []), ...records])],
  ];
}

/** Writes a conversation below `<home>/<kind>`, and returns its transcript's path. */
export function hold(dory, kind, session, turns) {
  return filesOf(kind, session, turns)
    .map(([path, text]) => dory.write(join(kind, path), text))
    .at(-1);
}

/** Cursor's database, left open as the editor leaves it. */
export function cursorDatabase(path) {
  const db = openSqlite(path);
  db.exec(`PRAGMA journal_mode = WAL; CREATE TABLE ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
    CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)`);
  const put = (key, value) => db.prepare('INSERT INTO cursorDiskKV VALUES (?, ?)').run(key, JSON.stringify(value));
  const chat = (id, bubbles, more) => {
    for (const [at, bubble] of bubbles.entries()) put(`bubbleId:${id}:b${at}`, bubble);
    const fullConversationHeadersOnly = bubbles.map(({ type }, at) => ({ bubbleId: `b${at}`, type }));
    put(`composerData:${id}`, { createdAt: Date.parse(AT), fullConversationHeadersOnly, ...more });
  };
  return { db, put, chat };
}

/** Asks a hosted daemon as the person would, with no process spawned. */
export function personOf(dory) {
  const cli = dory.as('cli', { route: 'cli' });
  const approved = async (verb, input, secret) => {
    const { code, message, details } = await refusal(cli.ask(verb, input));
    if (code !== 'HUMAN_ACTION_REQUIRED') throw new Error(`${verb} was refused: ${message}`);
    const proof = { intents: [details.intent], passphrase: PASSPHRASE, ...(secret && { secrets: [secret] }) };
    return (await cli.ask('approver sign', proof)).approved[0].answer;
  };
  const idle = () => cli.ask('wait memory', { until: 'idle', timeout: 120 });
  const list = async (ask, input) =>
    (await idle()) && (await ask('brain list', { limit: 1000, ...input })).atoms.reverse();
  return {
    cli,
    approved,
    idle,
    all: () => list(approved, { reveal: true }),
    heard: async () => (await list((verb, input) => cli.ask(verb, input))).map(({ text }) => text),
    status: async (id) =>
      (await idle()) && (await cli.ask('source status', {})).sources.find(({ source_id }) => source_id === id),
    connect: (kind, input) =>
      approved('source connect', {
        ...{ kind, path: dory.path(kind), domain: 'work' },
        ...(kind === 'cursor' && { editorStore: dory.path('editor/globalStorage/state.vscdb') }),
        ...input,
      }),
  };
}
