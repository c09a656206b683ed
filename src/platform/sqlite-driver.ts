/** Version 13 comes prebuilt, which npm 12 needs because it runs no install scripts. It crashes Node 20. */
export const SQLITE_DRIVER: string =
  Number.parseInt(process.versions.node, 10) >= 22 ? 'better-sqlite3-prebuilt' : 'better-sqlite3';
