import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { saySheet } from '../continuity/sheet.ts';
import { QUOTATION } from '../contract/capsule-text.ts';
import type { Projected } from '../contract/verbs/projections.ts';
import { type Audience, audienceOf } from '../gate/audience.ts';
import type { Gate } from '../gate/gate.ts';
import { atomIdsOf } from '../gate/ledger.ts';
import { realPath } from '../platform/repository.ts';
import { digest } from '../text/statement.ts';
import { AIDER } from './aider.ts';
import { exclude } from './git-exclude.ts';
import { isTracked } from './git-tracked.ts';
import type { Layout, ProjectedPage, Written } from './layout.ts';
import { WORKSPACE } from './workspace.ts';

export interface Projection {
  id: string;
  client: Projected;
  folder: string;
  /** The assistant whose reach it has. */
  reader: string;
  /** 1 if Dory wrote the client's config too. */
  configured: number;
}

interface FileRow {
  name: string;
  created: number;
  disclosure: string;
  digest: string;
  wording: string;
}

export const LAYOUTS: Record<Projected, Layout> = { aider: AIDER, workspace: WORKSPACE, openclaw: WORKSPACE };

export function readerOf({ reader, folder }: Projection): Audience {
  return audienceOf({ assistant: reader, signs: [], route: 'projection', folder, conversation: null });
}

export function isThere({ folder }: Pick<Projection, 'folder'>): boolean {
  return existsSync(folder) && realPath(folder) === folder;
}

export function filesOf({ store }: Gate, { id }: Projection): FileRow[] {
  return store.sql<FileRow>('SELECT * FROM projected_files WHERE projection = ?').all(id);
}

export function writtenOf(files: FileRow[], name: string): Written {
  const row = files.find((file) => file.name === name);
  return { created: Boolean(row?.created), wording: JSON.parse(row?.wording ?? '[]') };
}

/** Whether a file holds a line that its reader may no longer hear. */
export function saysTooMuch(gate: Gate, projection: Projection): boolean {
  const hears = gate.hears(readerOf(projection));
  return filesOf(gate, projection)
    .flatMap(({ disclosure }) => gate.ledger.withRef(disclosure) ?? [])
    .flatMap(atomIdsOf)
    .some((id) => !hears(gate.memory.atoms.numberOf(id) ?? 0));
}

/** Rewrites one file, on record, unless it already says this. One that git tracks only loses Dory's text. */
export function updateFile(gate: Gate, projection: Projection, page: ProjectedPage): 'current' | 'foreign' | 'tracked' {
  const { id, client, folder } = projection;
  const { name } = page;
  const layout = LAYOUTS[client];
  const path = join(folder, name);
  const found = layout.read(path);
  if (found === null) return 'foreign';
  const files = filesOf(gate, projection);
  if (isTracked(path)) {
    layout.empty(path, writtenOf(files, name));
    return 'tracked';
  }
  const row = files.find((each) => each.name === name);
  const created = Boolean(row?.created) || !existsSync(path);
  if (layout.hide) layout.hide(path);
  else if (created) exclude(id, folder, name);
  if (row?.digest === digest(found ?? '', page)) return 'current';

  layout.write(path, writtenOf(files, name), () =>
    gate.store.write(() => {
      const capsule = saySheet(gate, readerOf(projection), page.sheet, { verb: 'projection' });
      const text = layout.text(page, capsule);
      const wording = JSON.stringify(text.split('\n').filter((line) => line !== '' && !QUOTATION.test(line)));
      gate.store
        .sql('INSERT OR REPLACE INTO projected_files VALUES (?, ?, ?, ?, ?, ?)')
        .run(id, name, Number(created), capsule.disclosure_ref, digest(text, page), wording);
      return text;
    }),
  );
  return 'current';
}
