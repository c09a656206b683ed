export const GATE_SCHEMA = `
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
-- Kept for as long as the rule, whatever becomes of the atoms that told of them.
CREATE TABLE rule_aliases (
  rule TEXT NOT NULL REFERENCES rules ON DELETE CASCADE,
  name TEXT NOT NULL,
  short INTEGER NOT NULL
) STRICT;
CREATE TABLE rule_matches (
  rule TEXT NOT NULL REFERENCES rules ON DELETE CASCADE,
  atom INTEGER NOT NULL REFERENCES atoms ON DELETE CASCADE,
  PRIMARY KEY (rule, atom)
) STRICT, WITHOUT ROWID;
CREATE INDEX rule_matches_by_atom ON rule_matches (atom);
CREATE TABLE never_say_uses (assistant TEXT NOT NULL, at INTEGER NOT NULL) STRICT;
`;
