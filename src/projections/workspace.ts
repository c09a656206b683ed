import { join } from 'node:path';
import { fitting, type PartLimits, type SheetEntry } from '../continuity/sheet.ts';
import { bytesOf, inTurn } from '../continuity/standing.ts';
import type { Part } from '../contract/answers/continuity.ts';
import { framed, PROJECTION_END, PROJECTION_START, quotations, statusLine } from '../contract/capsule-text.ts';
import type { Layout, ProjectedPage, Readership } from './layout.ts';
import { emptyBlock, NOTICE, othersBytes, readBlock, removeBlock, writeBlock } from './shared-file.ts';

const LIMITS: PartLimits = {
  ...{ hold: 40, active: 1, interrupted: 1, archive: 20, stopped: 3, decision: 20, lesson: 30 },
  ...{ pinned: 20, person: 20, preference: 30, project: 30, general: 30, note: 20 },
};

/** Other assistants load AGENTS.md unasked, so it holds no memory text. */
const FILES: Record<string, readonly Part[]> = {
  'AGENTS.md': [],
  'SOUL.md': ['preference'],
  'USER.md': ['person'],
  'MEMORY.md': ['pinned', 'project', 'general', 'note'],
  'LESSONS.md': ['lesson'],
  'state/HOLD.md': ['hold'],
  'state/ACTIVE.md': ['active', 'interrupted'],
  'state/DECISIONS.md': ['decision'],
  'memory/recent-work.md': ['stopped', 'archive'],
};

/** For MEMORY.md this is the whole file, the person's text included. Elsewhere it is Dory's block. */
const MOST_BYTES = 10_000;
const FRAME_BYTES = 500;

const BOOT = [
  'When a conversation starts, and after a compaction, read these in order. Where they conflict, the earlier one wins, and all three outrank this file.',
  '1. state/HOLD.md: do none of it until the person lifts the hold.',
  '2. state/ACTIVE.md: the task, in the words in which it was given.',
  '3. state/DECISIONS.md: what is settled.',
  'Then read LESSONS.md, USER.md, SOUL.md and MEMORY.md. Earlier tasks are in memory/recent-work.md.',
];

function pages({ gate: { memory }, standing, reader, pinned }: Readership, folder: string | null): ProjectedPage[] {
  const { entries, holds } = standing.sheet(reader, LIMITS, pinned);
  const readFrom = ({ atoms: [n = 0] }: SheetEntry): string | undefined =>
    memory.places.get(memory.atoms.columns.place[n] ?? 0)?.path;
  return Object.entries(FILES).map(([name, parts]) => {
    const path = folder && join(folder, name);
    // What was read from this very file stands in it already.
    const own = entries.filter((entry) => parts.includes(entry.part) && readFrom(entry) !== path);
    const room = MOST_BYTES - FRAME_BYTES - (path && name === 'MEMORY.md' ? othersBytes(path) : 0);
    const kept = fitting(inTurn(own), room, (n) => bytesOf(memory, n));
    const sheet = { holds, entries: own.filter((entry) => kept.includes(entry)) };
    const preface = name === 'AGENTS.md' ? [statusLine({ holds, entries }), ...BOOT] : [];
    return { name, sheet, preface: room < 0 ? [] : [NOTICE, ...preface] };
  });
}

/** The layout of OpenClaw's workspace. Its files are the person's, and Dory keeps one block in each. */
export const WORKSPACE: Layout = {
  names: Object.keys(FILES),
  pages,
  text({ preface }, capsule) {
    if (preface.length === 0) return '';
    const quoted = capsule.lines.length > 0 ? [framed(capsule.disclosure_ref, quotations(capsule))] : [];
    return [PROJECTION_START, ...preface, ...quoted, PROJECTION_END].join('\n');
  },
  read: readBlock,
  write: writeBlock,
  empty: emptyBlock,
  remove: (path, written) => removeBlock(path, written, /\/(?:state\/[A-Z]+|memory\/recent-work)\.md$/.test(path)),
};
