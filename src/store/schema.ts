import { INDEX_SCHEMA } from './index-schema.ts';

// `n` is a row's number inside the store and never leaves the daemon; `id` is random and may.
// Times are milliseconds since 1970.
const FIRST = `
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;

CREATE TABLE sources (
  id TEXT PRIMARY KEY,
  kind TEXT NOT NULL,
  path TEXT NOT NULL,
  domain TEXT,
  contained INTEGER NOT NULL,
  watched INTEGER NOT NULL,
  state TEXT NOT NULL,
  added_at INTEGER NOT NULL,
  skips TEXT NOT NULL -- JSON: the projects whose conversations it leaves out
) STRICT;

CREATE TABLE files (
  n INTEGER PRIMARY KEY AUTOINCREMENT,
  source TEXT NOT NULL REFERENCES sources,
  path TEXT NOT NULL,
  stamp TEXT, -- its size and times when it was last read to the end
  bookmark TEXT, -- JSON: how far it has been read
  problems TEXT NOT NULL DEFAULT '[]',
  UNIQUE (source, path)
) STRICT;

-- Where words were said: a document, or the folder that a conversation was held in.
CREATE TABLE places (
  n INTEGER PRIMARY KEY AUTOINCREMENT,
  source TEXT NOT NULL REFERENCES sources,
  path TEXT NOT NULL,
  project TEXT,
  repository INTEGER NOT NULL,
  contained INTEGER NOT NULL, -- by where it lies; its source may contain it too
  UNIQUE (source, path)
) STRICT;

CREATE TABLE conversations (
  n INTEGER PRIMARY KEY AUTOINCREMENT,
  source TEXT NOT NULL REFERENCES sources,
  name TEXT, -- null for a message that stands alone
  UNIQUE (source, name)
) STRICT;

CREATE TABLE atoms (
  n INTEGER PRIMARY KEY AUTOINCREMENT,
  place INTEGER NOT NULL REFERENCES places,
  conversation INTEGER NOT NULL REFERENCES conversations,
  file INTEGER,
  part INTEGER NOT NULL, -- its position among the passages of its message
  message INTEGER NOT NULL, -- the n of the message's first atom
  role INTEGER NOT NULL,
  speaker TEXT,
  said_at INTEGER,
  length INTEGER NOT NULL,
  kind INTEGER NOT NULL,
  labels INTEGER NOT NULL DEFAULT 0, -- every bit that a labeller has set, until the person accepts fewer
  judged INTEGER NOT NULL DEFAULT 0, -- the latest labeller's own view
  inherited INTEGER NOT NULL, -- bits that come from outside its text
  domain TEXT, -- the person's word, which overrides the above
  topics INTEGER, -- the same
  labeller TEXT, -- the version that last judged it; null until one has
  due INTEGER NOT NULL DEFAULT 1, -- 1: to be labelled; 2: to be relabelled
  retired INTEGER NOT NULL DEFAULT 0 -- 1: no longer said; 2: being erased
) STRICT;
CREATE INDEX atoms_by_conversation ON atoms (conversation);
CREATE INDEX atoms_by_place ON atoms (place);
CREATE INDEX atoms_by_file ON atoms (file);
CREATE INDEX atoms_erasing ON atoms (n) WHERE retired = 2;
CREATE INDEX atoms_due ON atoms (due, role = 2, said_at DESC) WHERE due > 0;
CREATE INDEX atoms_due_by_conversation ON atoms (conversation, due, role = 2) WHERE due > 0;

-- Apart from atoms, so that a start reads no text.
CREATE TABLE passages (
  atom INTEGER PRIMARY KEY REFERENCES atoms ON DELETE CASCADE,
  id TEXT NOT NULL UNIQUE,
  origin TEXT NOT NULL, -- digest of the text with its conversation and message
  statement TEXT NOT NULL, -- digest of the words alone
  ref TEXT,
  title TEXT,
  text TEXT NOT NULL
) STRICT;
CREATE INDEX passages_by_origin ON passages (origin);

CREATE TABLE derivations (
  atom INTEGER NOT NULL REFERENCES atoms ON DELETE CASCADE,
  evidence INTEGER NOT NULL REFERENCES atoms ON DELETE CASCADE,
  relation TEXT NOT NULL,
  PRIMARY KEY (evidence, atom)
) STRICT, WITHOUT ROWID;
CREATE INDEX derivations_by_atom ON derivations (atom);

CREATE TABLE corrections (
  n INTEGER PRIMARY KEY,
  atom_id TEXT NOT NULL,
  marks TEXT NOT NULL, -- digests of the statement and its sentences
  labels INTEGER NOT NULL, -- bits that the same statement takes wherever it is read later
  before TEXT NOT NULL, -- JSON: what an undo restores
  replacement_id TEXT,
  rule_id TEXT
) STRICT;
CREATE INDEX corrections_stricter ON corrections (labels) WHERE labels <> 0;

CREATE TABLE forgotten (digest TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

CREATE TABLE sharing (assistant TEXT PRIMARY KEY, domains TEXT NOT NULL, topics TEXT NOT NULL) STRICT;
CREATE TABLE seals (project TEXT PRIMARY KEY) STRICT;

CREATE TABLE rules (
  id TEXT PRIMARY KEY,
  kind TEXT NOT NULL,
  value TEXT NOT NULL,
  atom_id TEXT,
  assistant TEXT,
  added_by TEXT NOT NULL,
  added_at INTEGER NOT NULL
) STRICT;
CREATE TABLE rule_matches (
  rule TEXT NOT NULL REFERENCES rules ON DELETE CASCADE,
  atom INTEGER NOT NULL REFERENCES atoms ON DELETE CASCADE,
  PRIMARY KEY (rule, atom)
) STRICT, WITHOUT ROWID;
CREATE INDEX rule_matches_by_atom ON rule_matches (atom);
CREATE TABLE never_say_uses (assistant TEXT NOT NULL, at INTEGER NOT NULL) STRICT;

CREATE TABLE ledger (
  seq INTEGER PRIMARY KEY,
  ref TEXT NOT NULL UNIQUE,
  at INTEGER NOT NULL,
  assistant TEXT NOT NULL,
  route TEXT NOT NULL,
  verb TEXT NOT NULL,
  conversation TEXT,
  labels INTEGER NOT NULL, -- the strictest of what was said
  atom_ids TEXT NOT NULL,
  previous TEXT NOT NULL,
  mac TEXT NOT NULL
) STRICT;
CREATE INDEX ledger_by_conversation ON ledger (conversation) WHERE conversation IS NOT NULL;
CREATE TABLE questions (seq INTEGER PRIMARY KEY, asker TEXT NOT NULL, text TEXT NOT NULL) STRICT;
CREATE TABLE handles (
  assistant TEXT NOT NULL,
  handle TEXT NOT NULL,
  atom_id TEXT NOT NULL,
  PRIMARY KEY (assistant, handle)
) STRICT, WITHOUT ROWID;

CREATE TABLE projections (
  id TEXT PRIMARY KEY,
  client TEXT NOT NULL,
  folder TEXT NOT NULL,
  configured INTEGER NOT NULL,
  disclosure TEXT,
  digest TEXT,
  UNIQUE (client, folder)
) STRICT;

CREATE TABLE intents (
  id TEXT PRIMARY KEY,
  verb TEXT NOT NULL,
  effect TEXT NOT NULL,
  change TEXT, -- JSON; cleared once the intent is settled
  nonce TEXT NOT NULL,
  state TEXT NOT NULL,
  failure TEXT,
  filed_at INTEGER NOT NULL,
  expires_at INTEGER NOT NULL
) STRICT;
${INDEX_SCHEMA}`;

/** A store's format is the number of these that it has run. A released one never changes: add the next. */
export const MIGRATIONS: readonly string[] = [FIRST];
