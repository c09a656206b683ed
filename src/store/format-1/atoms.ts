export const ATOMS_SCHEMA = `
CREATE TABLE atoms (
  n INTEGER PRIMARY KEY AUTOINCREMENT,
  place INTEGER NOT NULL REFERENCES places,
  conversation INTEGER NOT NULL REFERENCES conversations,
  file INTEGER,
  part INTEGER NOT NULL, -- its position among the passages of its message
  message INTEGER NOT NULL, -- the n of the message's first atom
  role INTEGER NOT NULL,
  speaker TEXT,
  said_at INTEGER,
  length INTEGER NOT NULL,
  kind INTEGER NOT NULL,
  worth INTEGER NOT NULL DEFAULT 0, -- its scores, packed
  labels INTEGER NOT NULL DEFAULT 0, -- every bit that a labeller has set, until the person accepts fewer
  judged INTEGER NOT NULL DEFAULT 0, -- the latest labeller's own view
  inherited INTEGER NOT NULL, -- bits that come from outside its text
  domain TEXT, -- the person's word, which overrides the above
  topics INTEGER, -- the same
  labeller TEXT, -- the version that last judged it; null until one has
  due INTEGER NOT NULL DEFAULT 1, -- 1: to be labelled; 2: to be relabelled
  retired INTEGER NOT NULL DEFAULT 0 -- 1: no longer said; 2: being erased; bit 4: its run was reverted
) STRICT;
CREATE INDEX atoms_by_conversation ON atoms (conversation);
CREATE INDEX atoms_by_place ON atoms (place);
CREATE INDEX atoms_by_file ON atoms (file);
CREATE INDEX atoms_erasing ON atoms (n) WHERE retired = 2;
CREATE INDEX atoms_due ON atoms (due, role = 2, said_at DESC) WHERE due > 0;
CREATE INDEX atoms_due_by_conversation ON atoms (conversation, due, role = 2) WHERE due > 0;

-- Apart from atoms, so that a start reads no text.
CREATE TABLE passages (
  atom INTEGER PRIMARY KEY REFERENCES atoms ON DELETE CASCADE,
  id TEXT NOT NULL UNIQUE,
  origin TEXT NOT NULL, -- digest of the text with its conversation and message
  statement TEXT NOT NULL, -- digest of the words alone
  ref TEXT,
  title TEXT,
  text TEXT NOT NULL
) STRICT;
CREATE INDEX passages_by_origin ON passages (origin);

-- What an atom's own words claim, name and link. Supersession and entities are worked out from these, inside a reach.
CREATE TABLE claims (
  atom INTEGER NOT NULL REFERENCES atoms ON DELETE CASCADE,
  matter TEXT NOT NULL,
  said_at INTEGER,
  project TEXT,
  title TEXT,
  claim TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX claims_by_atom ON claims (atom);
CREATE INDEX claims_by_matter ON claims (matter, said_at, atom);

CREATE TABLE mentions (
  key TEXT NOT NULL, -- the name without its case, accents and spacing
  name TEXT NOT NULL,
  type TEXT NOT NULL, -- empty when this atom does not say
  atom INTEGER NOT NULL REFERENCES atoms ON DELETE CASCADE,
  PRIMARY KEY (key, name, type, atom)
) STRICT, WITHOUT ROWID;
CREATE INDEX mentions_by_atom ON mentions (atom);

CREATE TABLE links (
  type TEXT NOT NULL,
  first TEXT NOT NULL,
  second TEXT NOT NULL,
  atom INTEGER NOT NULL REFERENCES atoms ON DELETE CASCADE,
  PRIMARY KEY (type, first, second, atom)
) STRICT, WITHOUT ROWID;
CREATE INDEX links_by_atom ON links (atom);

CREATE TABLE derivations (
  atom INTEGER NOT NULL REFERENCES atoms ON DELETE CASCADE,
  evidence INTEGER NOT NULL REFERENCES atoms ON DELETE CASCADE,
  relation TEXT NOT NULL,
  PRIMARY KEY (evidence, atom)
) STRICT, WITHOUT ROWID;
CREATE INDEX derivations_by_atom ON derivations (atom);

CREATE TABLE corrections (
  n INTEGER PRIMARY KEY,
  atom_id TEXT NOT NULL,
  marks TEXT NOT NULL, -- digests of the statement and its sentences
  labels INTEGER NOT NULL, -- bits that the same statement takes wherever it is read later
  before TEXT NOT NULL, -- JSON: what an undo restores
  replacement_id TEXT,
  rule_id TEXT
) STRICT;
CREATE INDEX corrections_stricter ON corrections (labels) WHERE labels <> 0;

CREATE TABLE forgotten (digest TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
`;
