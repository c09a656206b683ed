export const LANES_SCHEMA = `
CREATE TABLE runs (
  n INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL,
  origin TEXT NOT NULL, -- the id of its source, or of its lane
  open INTEGER NOT NULL, -- 1 while more may join it
  reverted INTEGER NOT NULL DEFAULT 0,
  started_at INTEGER NOT NULL,
  last_at INTEGER NOT NULL,
  messages INTEGER NOT NULL DEFAULT 0,
  added INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX runs_by_origin ON runs (origin);

-- Atoms are numbered in order, so a backfill needs a few rows here and not one for each atom.
CREATE TABLE run_spans (
  first INTEGER PRIMARY KEY,
  last INTEGER NOT NULL,
  run INTEGER NOT NULL REFERENCES runs
) STRICT;
CREATE INDEX run_spans_by_run ON run_spans (run);

-- Outlasts the atoms, which go when their file does.
CREATE TABLE reverted_passages (
  origin TEXT NOT NULL,
  run INTEGER NOT NULL REFERENCES runs,
  PRIMARY KEY (origin, run)
) STRICT, WITHOUT ROWID;

CREATE TABLE lanes (
  id TEXT PRIMARY KEY,
  kind TEXT NOT NULL,
  url TEXT NOT NULL,
  key TEXT, -- erased when it is disconnected
  model TEXT NOT NULL,
  budget INTEGER NOT NULL,
  spent INTEGER NOT NULL DEFAULT 0, -- with what is reserved
  reply_tokens INTEGER NOT NULL,
  timeout_ms INTEGER NOT NULL,
  connected_at INTEGER NOT NULL,
  disconnected_at INTEGER
) STRICT;
CREATE TABLE lane_calls (n INTEGER PRIMARY KEY, source TEXT, at INTEGER NOT NULL, tokens INTEGER NOT NULL) STRICT;

-- The statements that a lane was asked about.
CREATE TABLE distilled (
  atom INTEGER NOT NULL REFERENCES atoms ON DELETE CASCADE,
  run INTEGER NOT NULL REFERENCES runs,
  answered INTEGER NOT NULL,
  PRIMARY KEY (atom, run)
) STRICT, WITHOUT ROWID;

-- The words of its evidence that a distilled fact rests on.
CREATE TABLE quotations (atom INTEGER PRIMARY KEY REFERENCES atoms ON DELETE CASCADE, quote TEXT NOT NULL) STRICT;
`;
