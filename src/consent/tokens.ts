import { createHash, randomBytes } from 'node:crypto';
import type { IncomingMessage } from 'node:http';

export function newToken(prefix: string): string {
  return prefix + randomBytes(32).toString('base64url');
}

/** Tokens are kept and looked up by this, so neither the store nor the time that a look-up takes gives one away. */
export function tokenDigest(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}

export function bearerOf({ headers }: IncomingMessage): string {
  return /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1] ?? '';
}
