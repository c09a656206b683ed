import { asDoryError, type DoryError } from '../contract/errors.ts';
import type { Client } from './client.ts';

/** How long a daemon may take over a question about itself before it counts as hung. */
export const ANSWER_MS = 5000;

/**
 * Why no daemon of this build answers on the socket, or null if one does. One that cannot open its store refuses
 * even this question, and that refusal is an answer.
 */
export async function socketFault(client: Client): Promise<DoryError | null> {
  const error = await client.ask('daemon status', {}, ANSWER_MS).then(() => null, asDoryError);
  return error && /^(DAEMON|PEER)_/.test(error.code) ? error : null;
}
