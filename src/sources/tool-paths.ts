import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { isRecord } from '../contract/records.ts';
import { realPath } from '../platform/repository.ts';
import { readJsonLines } from './json-lines.ts';
import { listTranscripts } from './listing.ts';

const PATH_INPUTS = ['file_path', 'notebook_path', 'path'];
const SHELL_WORD = /"([^"]{1,1000})"|'([^']{1,1000})'|((?:\\ |[^\s"'|&;<>()=]){1,1000})/g;
const LONGEST_COMMAND = 10_000;

/** What a tool call names. Each word of a shell command may be a path; one with a wildcard stands for its folder. */
function namedBy(input: Record<string, unknown>): string[] {
  const command = typeof input.command === 'string' ? input.command.slice(0, LONGEST_COMMAND) : '';
  const words = [...command.matchAll(SHELL_WORD)].map(
    ([, double, single, bare]) => double ?? single ?? bare?.replaceAll('\\ ', ' '),
  );
  return [...PATH_INPUTS.map((key) => input[key]), ...words]
    .filter((word) => typeof word === 'string')
    .map((word) => word.replace(/^(~|\$HOME)(?=\/|$)/, homedir()).split(/[*?[]/)[0] as string);
}

function collect(transcript: string, into: Set<string>): void {
  const message = ({ type, message, cwd }: Record<string, unknown>): null => {
    const blocks = type === 'assistant' && isRecord(message) && Array.isArray(message.content) ? message.content : [];
    for (const block of blocks) {
      if (!isRecord(block) || block.type !== 'tool_use' || !isRecord(block.input)) continue;
      for (const name of namedBy(block.input)) into.add(resolve(typeof cwd === 'string' ? cwd : '/', name));
    }
    return null;
  };
  Array.from(readJsonLines(transcript, null, { message, growing: true }));
}

/** The files and folders that the tools of a Claude Code conversation, or of its sub-agents, were pointed at. */
export function pathsTouchedIn(root: string, conversation: string): string[] {
  const named = new Set<string>();
  for (const { path } of listTranscripts(root).files) {
    if (basename(path, '.jsonl') !== conversation) continue;
    const subagents = join(path.replace(/\.jsonl$/, ''), 'subagents');
    const transcripts = existsSync(subagents) ? readdirSync(subagents).filter((name) => name.endsWith('.jsonl')) : [];
    for (const transcript of [path, ...transcripts.map((name) => join(subagents, name))]) collect(transcript, named);
  }
  return [...named].filter((path) => existsSync(path)).map(realPath);
}
