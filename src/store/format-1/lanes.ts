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
`;
