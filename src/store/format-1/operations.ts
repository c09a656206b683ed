export const OPERATIONS_SCHEMA = `
-- Every status counts these, and nearly always there are none.
CREATE INDEX atoms_looser ON atoms (n) WHERE labels <> judged AND due = 0;
`;
