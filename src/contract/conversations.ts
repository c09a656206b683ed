/** Starts the id that an MCP server makes up where its client names no conversation. No transcript has such an id. */
export const UNNAMED_CONVERSATION = 'unnamed-';
