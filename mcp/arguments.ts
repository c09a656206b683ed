/** Drops empty strings, which models often send for an argument that they mean to leave out. */
export function withoutEmpty(given: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(given).filter(([, value]) => value !== ''));
}

/** Names a tool's argument in an error, where the command line would name a flag. */
export function argumentName(key: string): string {
  return `\`${key}\``;
}
