/**
 * `atoms.retired` becomes a set of bits, one for each cause, as `memory/atoms.ts` names them. Format 1 wrote "being
 * erased" over the other causes, and marked an atom that had left its document with the file number 0.
 */
export const FORMAT_2 = `
UPDATE atoms SET retired = retired | 8, file = NULL WHERE file = 0;
DROP INDEX atoms_erasing;
CREATE INDEX atoms_erasing ON atoms (n) WHERE retired & 2;
CREATE INDEX atoms_departed ON atoms (n) WHERE retired & 8;
`;
