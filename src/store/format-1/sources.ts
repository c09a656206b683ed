export const SOURCES_SCHEMA = `
CREATE TABLE sources (
  id TEXT PRIMARY KEY,
  kind TEXT NOT NULL,
  path TEXT NOT NULL,
  domain TEXT,
  contained INTEGER NOT NULL,
  watched INTEGER NOT NULL,
  state TEXT NOT NULL,
  added_at INTEGER NOT NULL,
  skips TEXT NOT NULL, -- JSON: the projects whose conversations it leaves out
  options TEXT NOT NULL DEFAULT '{}' -- JSON: where it lies, beyond its path
) STRICT;

-- Apart from sources, so that nothing that lists or exports those can carry one along.
CREATE TABLE tokens (
  source TEXT PRIMARY KEY REFERENCES sources ON DELETE CASCADE,
  token TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE files (
  n INTEGER PRIMARY KEY AUTOINCREMENT,
  source TEXT NOT NULL REFERENCES sources,
  path TEXT NOT NULL,
  stamp TEXT, -- its size and times when it was last read to the end
  bookmark TEXT, -- JSON: how far it has been read
  problems TEXT NOT NULL DEFAULT '[]',
  UNIQUE (source, path)
) STRICT;

-- What a transcript's assistant was shown: a path that its tools named, or the ref of a disclosure.
CREATE TABLE shown (
  file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
  name TEXT NOT NULL,
  after INTEGER NOT NULL, -- the last atom before it
  contained INTEGER NOT NULL,
  PRIMARY KEY (file, name)
) STRICT, WITHOUT ROWID;

-- Where words were said: a document, or the folder that a conversation was held in.
CREATE TABLE places (
  n INTEGER PRIMARY KEY AUTOINCREMENT,
  source TEXT NOT NULL REFERENCES sources,
  path TEXT NOT NULL,
  project TEXT,
  repository INTEGER NOT NULL,
  contained INTEGER NOT NULL, -- by where it lies; its source may contain it too
  UNIQUE (source, path)
) STRICT;

CREATE TABLE conversations (
  n INTEGER PRIMARY KEY AUTOINCREMENT,
  source TEXT NOT NULL REFERENCES sources,
  name TEXT, -- null for a message that stands alone
  UNIQUE (source, name)
) STRICT;
`;
