/** What recall keeps for each atom. All of it can be made again from the atom's text. */
export const INDEX_SCHEMA = `
CREATE VIRTUAL TABLE postings USING fts5(terms, content='', tokenize="ascii tokenchars '+#'", columnsize=0);
INSERT INTO postings(postings, rank) VALUES ('secure-delete', 1);
CREATE VIRTUAL TABLE occurrences USING fts5vocab(postings, instance);

CREATE TABLE vectors (
  atom INTEGER PRIMARY KEY,
  model TEXT NOT NULL,
  vector BLOB NOT NULL
) STRICT;
`;
