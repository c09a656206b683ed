/**
 * `atoms.retired` becomes a set of bits, one for each cause, as `memory/atoms.ts` names them. Format 1 wrote "being
 * erased" over the other causes, and marked an atom that had left its document with the file number 0.
 */
export const FORMAT_2 = `
UPDATE atoms SET retired = retired | 8, file = NULL WHERE file = 0;
DROP INDEX atoms_erasing;
CREATE INDEX atoms_erasing ON atoms (n) WHERE retired & 2;
CREATE INDEX atoms_departed ON atoms (n) WHERE retired & 8;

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
INSERT INTO settings (name, value) SELECT 'phrases to index', 'true' WHERE EXISTS (SELECT 1 FROM atoms);
`;
