import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Message } from './message.ts';
import { activeEntries, listedEntries, WORKSPACE_AGENT, WORKSPACE_TITLES } from './workspace-entries.ts';

/** Any of these marks a folder as a workspace. AGENTS.md and MEMORY.md do not: many a repository has one. */
const MARKERS = ['SOUL.md', 'state/ACTIVE.md', 'state/HOLD.md', 'state/DECISIONS.md', 'state/active.md'];

type Reading = (blocks: Message[]) => Message[];

/** The files that a workspace's agent writes, by their paths within it. The others are the person's documents. */
const AGENTS_FILES: readonly (readonly [RegExp, Reading])[] = [
  [/\/state\/active\.md$/i, activeEntries],
  [/\/state\/holds?\.md$/i, (blocks) => listedEntries(blocks, { kind: 'task', title: WORKSPACE_TITLES.hold })],
  [/\/state\/decisions\.md$/i, (blocks) => listedEntries(blocks, { kind: 'decision' })],
  [/\/lessons\.md$/i, (blocks) => listedEntries(blocks, { kind: 'lesson' })],
  [/\/(?:(?:memory|user|soul)\.md|state\/[^/]+|memory\/(?:[^/]+\/){0,3}[^/]+)$/i, (blocks) => blocks],
];

function isWorkspace(folder: string): boolean {
  return MARKERS.some((marker) => existsSync(join(folder, marker)));
}

function withPlainSpaces(block: Message): Message {
  return { ...block, text: block.text.replaceAll('\u00a0', ' ') };
}

/**
 * A document's blocks, read as a workspace's if the document lies in one. What its agent wrote stays an assistant's
 * words, even where it says that it quotes the person.
 */
export function inWorkspace(path: string, blocks: Message[]): Message[] {
  for (const [pattern, read] of AGENTS_FILES) {
    const found = pattern.exec(path);
    if (!found || !isWorkspace(path.slice(0, found.index))) continue;
    return read(blocks.map(withPlainSpaces)).map((entry) => ({
      ...entry,
      role: 'assistant',
      speaker: WORKSPACE_AGENT,
    }));
  }
  return blocks;
}
