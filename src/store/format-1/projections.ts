export const PROJECTIONS_SCHEMA = `
CREATE TABLE projections (
  id TEXT PRIMARY KEY,
  client TEXT NOT NULL,
  folder TEXT NOT NULL,
  reader TEXT NOT NULL, -- the assistant whose reach it has
  configured INTEGER NOT NULL,
  UNIQUE (client, folder)
) STRICT;

CREATE TABLE projected_files (
  projection TEXT NOT NULL REFERENCES projections ON DELETE CASCADE,
  name TEXT NOT NULL,
  created INTEGER NOT NULL, -- 1 if the file was not there before
  disclosure TEXT NOT NULL, -- the record of what was last written
  digest TEXT NOT NULL, -- of that text, and of what it was made from
  wording TEXT NOT NULL, -- JSON: its lines that are not quotations
  PRIMARY KEY (projection, name)
) STRICT;
`;
