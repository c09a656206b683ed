export const SANDBOXES_SCHEMA = `
-- No command line, secret or SSH grant is kept here.
CREATE TABLE sandboxes (
  id TEXT PRIMARY KEY,
  name TEXT UNIQUE, -- null unless it is kept
  terms TEXT NOT NULL, -- JSON: its grants and limits, which never change
  created_at INTEGER NOT NULL,
  expires_at INTEGER,
  last_run TEXT -- JSON: when and how its latest command ended
) STRICT;

-- The commands under way. No pid: each one's runner asks the daemon whether to go on.
CREATE TABLE sandbox_runs (
  id TEXT PRIMARY KEY,
  sandbox TEXT NOT NULL REFERENCES sandboxes ON DELETE CASCADE
) STRICT;

-- What the person lets the control server use: some grants together, or one kept sandbox.
CREATE TABLE sandbox_allowances (
  id TEXT PRIMARY KEY,
  sandbox TEXT REFERENCES sandboxes ON DELETE CASCADE,
  grants TEXT NOT NULL, -- JSON
  approved_at INTEGER NOT NULL
) STRICT;
`;
