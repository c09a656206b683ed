export const IMPORTS_SCHEMA = `

`;
