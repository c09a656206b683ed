export const LANES_SCHEMA = `

`;
