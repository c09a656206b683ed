import { ATOMS_SCHEMA } from './format-1/atoms.ts';
import { CONTINUITY_SCHEMA } from './format-1/continuity.ts';
import { GATE_SCHEMA } from './format-1/gate.ts';
import { IMPORTS_SCHEMA } from './format-1/imports.ts';
import { INDEX_SCHEMA } from './format-1/indexes.ts';
import { INTENTS_SCHEMA } from './format-1/intents.ts';
import { LANES_SCHEMA } from './format-1/lanes.ts';
import { LEDGER_SCHEMA } from './format-1/ledger.ts';
import { OPERATIONS_SCHEMA } from './format-1/operations.ts';
import { PROJECTIONS_SCHEMA } from './format-1/projections.ts';
import { REMOTE_SCHEMA } from './format-1/remote.ts';
import { SANDBOXES_SCHEMA } from './format-1/sandboxes.ts';
import { SOURCES_SCHEMA } from './format-1/sources.ts';
import { FORMAT_2 } from './format-2.ts';
import { FORMAT_3 } from './format-3.ts';

// `n` is a row's number inside the store and never leaves the daemon; `id` is random and may.
// Times are milliseconds since 1970.
const FIRST = [
  'CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;',
  SOURCES_SCHEMA,
  ATOMS_SCHEMA,
  GATE_SCHEMA,
  LEDGER_SCHEMA,
  PROJECTIONS_SCHEMA,
  INTENTS_SCHEMA,
  LANES_SCHEMA,
  CONTINUITY_SCHEMA,
  IMPORTS_SCHEMA,
  OPERATIONS_SCHEMA,
  REMOTE_SCHEMA,
  SANDBOXES_SCHEMA,
  INDEX_SCHEMA,
].join('');

/** A store's format is the number of these that it has run. A released one never changes: add the next. */
export const MIGRATIONS: readonly string[] = [FIRST, FORMAT_2, FORMAT_3];

/** The table that a rebuild of the keyword index fills. It follows erasures only while that runs, so no copy may keep it. */
export const NEXT_POSTINGS = 'postings_next';
