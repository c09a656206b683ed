import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';

/** The folder that the records name. It is replaced by a real repository. */
const RECORDED_FOLDER = '/home/dev/cli';

export function startOf({ records }) {
  return records.find(({ timestamp }) => timestamp).timestamp;
}

/** Choices were made on the first history alone. */
export function readHistories(data) {
  const folder = join(data, 'histories');
  const names = readdirSync(folder).flatMap((file) => /^(.+)\.jsonl\.gz$/.exec(file)?.[1] ?? []);
  return names.sort().map((name, position) => ({
    name,
    heldOut: position > 0,
    labels: JSON.parse(readFileSync(join(folder, `${name}.labels.json`), 'utf8')),
    conversations: gunzipSync(readFileSync(join(folder, `${name}.jsonl.gz`)))
      .toString()
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
      .sort((first, second) => Date.parse(startOf(first)) - Date.parse(startOf(second))),
  }));
}

/** Writes a history as Claude Code's transcripts, and returns the repository in which they were held. */
export function writeHistory(scratch, { conversations }, project = 'cli') {
  const repository = scratch.path(project);
  mkdirSync(repository, { recursive: true });
  execFileSync('git', ['init', '--quiet'], { cwd: repository, env: scratch.env });
  for (const { session, records } of conversations) {
    const lines = records.map((record) => `${JSON.stringify(record).replaceAll(RECORDED_FOLDER, repository)}\n`);
    scratch.write(`.claude/projects/${project}/${session}.jsonl`, lines.join(''));
  }
  return repository;
}

export function blocksOf({ message }) {
  const content = message?.content ?? [];
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

export function textOf(content) {
  return typeof content === 'string' ? content : (content ?? []).map((block) => block.text ?? '').join('\n');
}

/** The text of a record under the user's role that is neither a tool's result nor one of the client's marked notices. */
export function promptOf(record) {
  if (record.type !== 'user' || record.isMeta || record.isCompactSummary || record.isSidechain) return '';
  const text = textOf(blocksOf(record).filter(({ type }) => type === 'text')).trim();
  return 'toolUseResult' in record || /^(?:<[a-z-]+>|\[Request interrupted)/.test(text) ? '' : text;
}

export const squeezed = (text) => text.toLowerCase().replace(/\s+/g, '');
