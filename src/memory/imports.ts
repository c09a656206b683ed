import { ROLES } from '../contract/labels.ts';
import type { ImportFormat } from '../contract/verbs/imports.ts';
import type { Core } from '../daemon/services.ts';
import type { Draft } from '../ingest/drafts.ts';
import type { Source } from './sources.ts';

export interface Imported {
  format: ImportFormat;
  account: string | null;
}

interface Held {
  n: number;
  source: string;
  place: number;
  conversation: number;
  /** It is mail, and the person has now said which addresses are theirs. */
  recast: number;
}

export function importOf({ store }: Core, source: string): Imported | undefined {
  return store.sql<Imported>('SELECT format, account FROM imports WHERE source = ?').get(source);
}

export function noteImport({ store }: Core, source: string, { format, account }: Imported): void {
  store.sql('INSERT OR REPLACE INTO imports VALUES (?, ?, ?)').run(source, format, account);
}

/** The imports that this one may be a newer export of, and that still hold something. */
export function earlierExports(core: Core, { format, account }: Imported): (Source & { sameAccount: boolean })[] {
  if (format === 'messages') return [];
  return core.store
    .sql<{ source: string; sameAccount: number }>(`SELECT source, account = :account AS sameAccount FROM imports
      WHERE format = :format AND (format = 'mail' OR ifnull(account = :account, 1))
        AND EXISTS (SELECT 1 FROM places WHERE places.source = imports.source)`)
    .all({ format, account })
    .map(({ source, sameAccount }) => ({ ...core.memory.sources.get(source), sameAccount: Boolean(sameAccount) }));
}

/**
 * Whether an earlier import holds this passage: one from the same path, or an export of the same kind. The atom then
 * moves to this import with its id, labels and corrections, so the settings that were approved for a file govern
 * all that it holds. Call inside a transaction.
 */
export function takeOver(
  { store, memory }: Core,
  source: Source,
  file: number | null,
  draft: Draft,
  origin: string,
): boolean {
  const role = ROLES.indexOf(draft.role);
  const held = store
    .sql<Held>(`SELECT a.n, p.source, a.place, a.conversation,
        own.format = 'mail' AND own.account NOT NULL AND a.role <> :role AS recast
      FROM passages t CROSS JOIN atoms a ON a.n = t.atom CROSS JOIN places p ON p.n = a.place
      CROSS JOIN sources s ON s.id = p.source LEFT JOIN imports its ON its.source = s.id LEFT JOIN imports own ON own.source = :id
      WHERE t.origin = :origin AND s.kind = 'import' AND (s.path = :path OR (its.format = own.format AND own.format <> 'messages'))`)
    .all({ origin, role, id: source.id, path: source.path });
  for (const atom of held) {
    if (atom.source === source.id && !atom.recast) continue;
    const { n, conversation, recast } = atom;
    store
      .sql(`UPDATE atoms SET place = :place, file = iif(file IS NULL, NULL, :file), role = iif(:recast, :role, role),
        inherited = inherited | :inherited WHERE n = :n`)
      .run({ n, file, role, recast, place: memory.places.at(source, draft.place), inherited: draft.inherited });
    store.sql('UPDATE OR IGNORE conversations SET source = ? WHERE n = ?').run(source.id, conversation);
    memory.atoms.refresh(n);
    memory.places.dropIfEmpty(atom.place);
  }
  return held.length > 0;
}
