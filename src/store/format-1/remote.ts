export const REMOTE_SCHEMA = `
CREATE TABLE remote_credentials (
  id TEXT PRIMARY KEY,
  assistant TEXT NOT NULL,
  digest TEXT NOT NULL UNIQUE, -- SHA-256 of the token
  created_at INTEGER NOT NULL,
  expires_at INTEGER NOT NULL,
  revoked_at INTEGER,
  last_used_at INTEGER
) STRICT;
`;
