export const CONTINUITY_SCHEMA = `
-- What was said of tasks. No state is stored: each reach works its own out from the moves that it may hear.
CREATE TABLE task_moves (
  n INTEGER PRIMARY KEY AUTOINCREMENT,
  atom INTEGER NOT NULL REFERENCES atoms ON DELETE CASCADE, -- its words; the task itself for a move without any
  move TEXT NOT NULL,
  task INTEGER REFERENCES atoms ON DELETE CASCADE, -- null where the terms must find it
  terms TEXT NOT NULL,
  assistant TEXT, -- null for the person
  at INTEGER NOT NULL
) STRICT;
CREATE INDEX task_moves_by_atom ON task_moves (atom);
CREATE INDEX task_moves_by_task ON task_moves (task) WHERE task IS NOT NULL;

CREATE TABLE pins (
  id TEXT PRIMARY KEY,
  question TEXT NOT NULL,
  assistant TEXT, -- whose capsule it feeds; null for everyone's
  asker TEXT NOT NULL,
  pinned_by TEXT NOT NULL,
  pinned_at INTEGER NOT NULL
) STRICT;
`;
