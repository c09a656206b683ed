// The commands and patches in a Codex rollout. Older ones hold a call and its output, and newer ones an item as well.
import { isRecord } from '../../contract/records.ts';
import type { Outcome } from '../../text/actions.ts';
import type { Extent } from '../json-lines.ts';
import { awaitResult, callTurns, isAction, stopAwaiting, takeCall } from './actions.ts';
import { nameOf, type Session, type Turn, textsIn } from './session.ts';
import { parsedInput } from './tool-paths.ts';

type Row = Record<string, unknown>;

const HEADER = /^(?:(?:Chunk ID|Wall time|Exit code|Process \w+|Original token|Total output).*\n)+Output:\n?/;
const EXIT_CODE = /^(?:Exit code:|Process exited with code) (-?\d+)/m;
const REFUSED = /^.{0,40}\b(?:rejected|aborted) by (?:the )?user/;
const FAILED = /^(?:\w+ (?:verification )?failed|failed|execution error)\b/i;
const STATUSES = new Map<unknown, Outcome>([
  ['completed', 'ok'],
  ['failed', 'failed'],
  ['declined', 'refused'],
]);

function resultIn(given: unknown): { outcome: Outcome; output: string } {
  const text = textsIn(given).join('\n');
  const packed = text.startsWith('{') ? parsedInput(text) : null;
  if (isRecord(packed) && isRecord(packed.metadata))
    return { outcome: packed.metadata.exit_code === 0 ? 'ok' : 'failed', output: textsIn(packed.output).join('') };
  const [header = ''] = HEADER.exec(text) ?? [];
  const code = EXIT_CODE.exec(header)?.[1];
  const output = text.slice(header.length);
  if (code !== undefined) return { outcome: code === '0' ? 'ok' : 'failed', output };
  if (header !== '') return { outcome: 'unknown', output };
  return { outcome: REFUSED.test(text) ? 'refused' : FAILED.test(text) ? 'failed' : 'unknown', output };
}

function nameIn(item: Row): unknown {
  return item.type === 'local_shell_call' ? 'local_shell' : item.namespace ? null : item.name;
}

/** For the record of a call or of its output. */
export function pairedTurns(record: Row, thread: Session, path: string, line: Extent, at: unknown): Turn[] {
  const itemOf = (each: Row): Row => (isRecord(each.payload) ? each.payload : each);
  const item = itemOf(record);
  const id = item.call_id;
  if (isAction(nameIn(item))) awaitResult(thread, id, path, line, record);
  if (!nameOf(item.type)?.endsWith('_output')) return [];
  return takeCall(thread, id, path)
    .map(itemOf)
    .filter((call) => call.call_id === id)
    .slice(0, 1)
    .flatMap((call) => {
      const input = call.arguments ?? call.input ?? call.action;
      return callTurns(thread, { id, name: nameIn(call), input, ...resultIn(item.output) }, at);
    });
}

/** For a completed item. What the person ran with `!` is not the assistant's doing. */
export function itemTurns(item: Row, thread: Session, at: unknown): Turn[] {
  const { type, id, status, changes, exit_code: code } = item;
  if ((type !== 'CommandExecution' && type !== 'FileChange') || item.source === 'user_shell') return [];
  stopAwaiting(thread, id);
  const reported = STATUSES.get(status) ?? 'unknown';
  if (type === 'FileChange') {
    const paths = isRecord(changes) ? Object.keys(changes) : [];
    return callTurns(thread, { id, name: 'edit', input: { paths }, outcome: reported }, at);
  }
  const outcome = reported !== 'refused' && typeof code === 'number' ? (code === 0 ? 'ok' : 'failed') : reported;
  const output = textsIn(item.aggregated_output).join('');
  return callTurns(thread, { id, name: 'shell', input: item, outcome, output }, at);
}
