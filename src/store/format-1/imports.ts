export const IMPORTS_SCHEMA = `
CREATE TABLE imports (
  source TEXT PRIMARY KEY REFERENCES sources ON DELETE CASCADE,
  format TEXT NOT NULL,
  account TEXT -- its id where the export gives one; for mail, the addresses that the person gave
) STRICT;
`;
