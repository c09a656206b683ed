export const FORMAT_2 = `
-- atoms.retired becomes a set of bits, one for each cause, as memory/atoms.ts names them. Format 1 wrote "being erased"
-- over the other causes, and marked an atom that had left its document with the file number 0.
UPDATE atoms SET retired = retired | 8, file = NULL WHERE file = 0;
DROP INDEX atoms_erasing;
CREATE INDEX atoms_erasing ON atoms (n) WHERE retired & 2;
CREATE INDEX atoms_departed ON atoms (n) WHERE retired & 24 = 8;
ALTER TABLE atoms ADD COLUMN emptied_at INTEGER;
CREATE INDEX atoms_emptied ON atoms (emptied_at) WHERE emptied_at NOT NULL;
ALTER TABLE atoms ADD COLUMN form INTEGER NOT NULL DEFAULT 0;
UPDATE atoms SET form = 2
  WHERE place IN (SELECT p.n FROM places p JOIN sources s ON s.id = p.source WHERE kind IN ('folder', 'notion'));
-- Set in an atom that an earlier reader cut from its message, as memory/mends.ts names the values.
ALTER TABLE atoms ADD COLUMN mend INTEGER NOT NULL DEFAULT 0;
UPDATE atoms SET mend = iif(role = 0, 2, 1) WHERE form = 0 AND file <> 0;
CREATE INDEX atoms_to_mend ON atoms (mend, message) WHERE mend > 0;
INSERT INTO settings (name, value) SELECT 'read before', json_object('at', unixepoch() * 1000 + 1000, 'file', max(n))
  FROM files HAVING count(*) > 0;
INSERT INTO settings (name, value) SELECT 'imports to read again', 'true' WHERE EXISTS (SELECT 1 FROM imports);
ALTER TABLE passages ADD COLUMN lineage TEXT;
-- Set in an emptied atom that the person had decided about: short hashes by which a later wording is known.
ALTER TABLE passages ADD COLUMN sketch TEXT;
CREATE INDEX passages_by_lineage ON passages (lineage) WHERE lineage NOT NULL;
CREATE INDEX passages_by_statement ON passages (statement);
CREATE INDEX corrections_by_atom ON corrections (atom_id);

-- The folders in which words were said, each with what tells it from another after a rename or in a clone.
CREATE TABLE folders (
  id TEXT PRIMARY KEY,
  parent TEXT,
  marks TEXT NOT NULL -- JSON
) STRICT;

-- One path can now be several places: another repository may come to lie there, and words may draw on other folders.
PRAGMA defer_foreign_keys = ON;
CREATE TABLE places_1 AS SELECT * FROM places;
DROP TABLE places;
CREATE TABLE places (
  n INTEGER PRIMARY KEY AUTOINCREMENT,
  source TEXT NOT NULL REFERENCES sources,
  path TEXT NOT NULL,
  project TEXT,
  repository INTEGER NOT NULL,
  contained INTEGER NOT NULL, -- by where it lies; its source may contain it too
  folder TEXT NOT NULL DEFAULT '?', -- the innermost folder around it; empty for none, and ? until it is looked up
  ties TEXT NOT NULL DEFAULT '[]', -- JSON: the other paths whose protection its words share
  vanished INTEGER NOT NULL DEFAULT 0, -- its folder was gone before Dory saw it
  UNIQUE (source, path, folder, ties)
) STRICT;
INSERT INTO places (n, source, path, project, repository, contained) SELECT * FROM places_1;
DROP TABLE places_1;

ALTER TABLE seals RENAME TO seals_1;
CREATE TABLE seals (project TEXT NOT NULL, folder TEXT NOT NULL DEFAULT '?', PRIMARY KEY (project, folder)) STRICT;
INSERT INTO seals (project) SELECT project FROM seals_1;
DROP TABLE seals_1;

-- The project that a path lies in, as a tie in JSON; empty for none, and null until it is looked up.
ALTER TABLE shown ADD COLUMN tie TEXT;
CREATE INDEX shown_untied ON shown (file) WHERE tie IS NULL;

-- The passages that a rule covers because it covered their earlier wording.
CREATE TABLE rule_statements (
  rule TEXT NOT NULL REFERENCES rules ON DELETE CASCADE,
  statement TEXT NOT NULL,
  PRIMARY KEY (rule, statement)
) STRICT, WITHOUT ROWID;

-- What protected the passages that a restored backup lacks, until each is read again.
CREATE TABLE awaited (
  origin TEXT PRIMARY KEY,
  ties TEXT NOT NULL, -- JSON
  contained INTEGER NOT NULL,
  labels INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- The hashes of phrases in documents, and in what each transcript's assistant was shown.
CREATE TABLE document_phrases (
  phrase INTEGER NOT NULL,
  atom INTEGER NOT NULL,
  PRIMARY KEY (phrase, atom)
) STRICT, WITHOUT ROWID;
CREATE TABLE shown_phrases (
  phrase INTEGER NOT NULL,
  file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
  after INTEGER NOT NULL, -- the last atom before it
  PRIMARY KEY (file, phrase)
) STRICT, WITHOUT ROWID;
CREATE INDEX shown_phrases_by_phrase ON shown_phrases (phrase);
-- What the floor's classifier made of the passage, as text/labels/odds.ts reads it.
ALTER TABLE vectors ADD COLUMN odds BLOB;
-- The person's word on whether an atom is confidential: that label's bit, or 0.
ALTER TABLE atoms ADD COLUMN confidential INTEGER;
-- The kind that the teller or the person gave, which stands whatever the classifier finds.
ALTER TABLE atoms ADD COLUMN given_kind TEXT;
UPDATE atoms SET given_kind = CASE kind WHEN 1 THEN 'preference' WHEN 2 THEN 'decision' WHEN 3 THEN 'lesson' WHEN 4 THEN 'task' ELSE 'fact' END
  WHERE (kind <> 5 AND place IN (SELECT p.n FROM places p JOIN sources s ON s.id = p.source WHERE s.kind IN ('remembered', 'notes')))
    OR (kind IN (2, 3, 4) AND speaker = 'workspace' AND place IN (SELECT n FROM places
      WHERE lower(path) GLOB '*/lessons.md' OR lower(path) GLOB '*/state/*.md'))
    OR n IN (SELECT atom FROM derivations WHERE relation = 'distils');
-- The person's answer to a suggestion, as its place in REVIEWS.
ALTER TABLE atoms ADD COLUMN review INTEGER NOT NULL DEFAULT 0;
-- What the classifier of kinds has found, as text/kinds/bearing.ts packs it.
UPDATE atoms SET worth = 0 WHERE worth <> 0;
ALTER TABLE atoms RENAME COLUMN worth TO bearing;
DROP TABLE claims;
-- Format 1 asked for the model at every onboarding but one with --no-model, and labelled by words until it came.
INSERT OR IGNORE INTO settings (name, value) SELECT 'without model', 'true' FROM settings
  WHERE name = 'approver' AND NOT EXISTS (SELECT 1 FROM settings WHERE name IN ('wants model', 'has embedded'));
UPDATE atoms SET labeller = NULL, due = 1
  WHERE labeller NOT LIKE '%+%' AND NOT EXISTS (SELECT 1 FROM settings WHERE name = 'without model');
-- Transcripts and documents are read once more, for whose words they hold and what their tools' output shows.
UPDATE files SET stamp = NULL, bookmark = 'null'
  WHERE source IN (SELECT id FROM sources WHERE kind IN ('claude-code', 'codex', 'gemini-cli', 'cursor', 'folder'));
INSERT INTO settings (name, value) SELECT 'phrases to index', 'true' WHERE EXISTS (SELECT 1 FROM atoms);
`;
