// The tool calls in a transcript of Claude Code, each taken up when its result comes.
import { isRecord } from '../../contract/records.ts';
import type { Outcome } from '../../text/actions.ts';
import type { Extent } from '../json-lines.ts';
import { actionTurns, awaitResult, callTurns, isAction, nameTurns, takeCall } from './actions.ts';
import { nameOf, recordsIn, type Session, type Turn, textsIn } from './session.ts';

type Row = Record<string, unknown>;

const REFUSED =
  /^(?:The user doesn['’]t want to|Permission (?:for this tool use|to use \w+).* denied|\[Request interrupted)/;
const PLAN = 'ExitPlanMode';

function blocksOf({ message }: Row, type: string): Row[] {
  return recordsIn(isRecord(message) && message.content).filter((block) => block.type === type);
}

function resultTurns(result: Row, { timestamp: at }: Row, session: Session, path: string): Turn[] {
  const id = result.tool_use_id;
  const calls = takeCall(session, id, path).flatMap((record) => blocksOf(record, 'tool_use'));
  const { name, input } = calls.find((call) => call.id === id) ?? {};
  const output = textsIn(result.content).join('\n');
  // The client turned the call down itself, so nothing was run.
  if (result.is_error && output.startsWith('<tool_use_error>')) return [];
  const outcome: Outcome = !result.is_error ? 'ok' : REFUSED.test(output) ? 'refused' : 'failed';
  if (name !== PLAN) return callTurns(session, { id, name, input, outcome, output }, at);
  const [text] = textsIn(isRecord(input) && outcome === 'ok' && input.plan);
  return text ? [{ role: 'assistant', text, isWork: true, ref: id, at, identity: `${id} ${session.place}` }] : [];
}

/** The actions that a record ends or tells of. `at` is the time of the last record that had one. */
export function workTurns(record: Row, session: Session, path: string, line: Extent, at: unknown): Turn[] {
  for (const { id, name } of blocksOf(record, 'tool_use'))
    if (isAction(name) || name === PLAN) awaitResult(session, id, path, line, record);
  const url = record.type === 'pr-link' && nameOf(record.prUrl);
  const isNamed = record.type === 'custom-title' || (record.type === 'ai-title' && !session.renamed);
  session.renamed ||= record.type === 'custom-title' || undefined;
  return [
    ...(record.type === 'assistant' && !record.isSidechain ? nameTurns(session, 'branch', record.gitBranch, at) : []),
    ...(isNamed ? nameTurns(session, 'title', record.customTitle ?? record.aiTitle, at) : []),
    ...(url ? actionTurns(session, [{ act: 'pull request', url }], at) : []),
    ...blocksOf(record, 'tool_result').flatMap((result) => resultTurns(result, record, session, path)),
  ];
}
