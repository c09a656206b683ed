export const FORMAT_3 = `
-- The name by which every machine knows an atom, and what the other machines have been told of it.
CREATE TABLE sync_atoms (
  atom INTEGER PRIMARY KEY REFERENCES atoms ON DELETE CASCADE,
  key TEXT NOT NULL,
  received INTEGER NOT NULL, -- 1: it stays only while another machine offers it
  labels INTEGER, -- null until it has been labelled
  review INTEGER NOT NULL DEFAULT 0,
  kind TEXT
) STRICT;
CREATE INDEX sync_atoms_by_key ON sync_atoms (key);

-- The atoms that another machine's files hold, under the numbers that they have there.
CREATE TABLE sync_offers (
  sender TEXT NOT NULL,
  serial INTEGER NOT NULL,
  atom INTEGER NOT NULL REFERENCES atoms ON DELETE CASCADE,
  PRIMARY KEY (sender, serial)
) STRICT, WITHOUT ROWID;
CREATE INDEX sync_offers_by_atom ON sync_offers (atom);

CREATE TABLE sync_notices (
  n INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  notice TEXT, -- JSON; null once it no longer holds here, so that it is neither passed on nor applied again
  subject TEXT, -- what it stands for in this store, where the person can take that back
  key TEXT, -- of the atom that it is about
  pending INTEGER NOT NULL
) STRICT;
CREATE INDEX sync_notices_by_subject ON sync_notices (subject) WHERE subject NOT NULL;
CREATE INDEX sync_notices_by_key ON sync_notices (key) WHERE key NOT NULL;
CREATE INDEX sync_notices_pending ON sync_notices (n) WHERE pending;

-- The batches of other machines that have been read.
CREATE TABLE sync_taken (
  sender TEXT NOT NULL,
  batch TEXT NOT NULL, -- JSON: its first and last number, and a digest of its files' names
  lacks TEXT NOT NULL, -- JSON: what some of its atoms wait for
  PRIMARY KEY (sender, batch)
) STRICT, WITHOUT ROWID;
`;
