export const INTENTS_SCHEMA = `
CREATE TABLE intents (
  id TEXT PRIMARY KEY,
  verb TEXT NOT NULL,
  effect TEXT NOT NULL,
  change TEXT, -- JSON; cleared once the intent is settled
  nonce TEXT NOT NULL,
  state TEXT NOT NULL,
  failure TEXT,
  filed_at INTEGER NOT NULL,
  expires_at INTEGER NOT NULL
) STRICT;
`;
