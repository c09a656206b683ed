export const LEDGER_SCHEMA = `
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
CREATE INDEX ledger_by_assistant ON ledger (assistant, at);
CREATE TABLE questions (seq INTEGER PRIMARY KEY, asker TEXT NOT NULL, text TEXT NOT NULL) STRICT;
CREATE TABLE handles (
  assistant TEXT NOT NULL,
  handle TEXT NOT NULL,
  atom_id TEXT NOT NULL,
  PRIMARY KEY (assistant, handle)
) STRICT, WITHOUT ROWID;
`;
