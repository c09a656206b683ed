export const CONTINUITY_SCHEMA = `

`;
