export const PROJECTIONS_SCHEMA = `
CREATE TABLE projections (
  id TEXT PRIMARY KEY,
  client TEXT NOT NULL,
  folder TEXT NOT NULL,
  configured INTEGER NOT NULL,
  disclosure TEXT,
  digest TEXT,
  UNIQUE (client, folder)
) STRICT;
`;
