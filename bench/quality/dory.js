import { Client } from '../../src/client/client.ts';
import { Scratch } from '../../test/support/scratch.js';

/**
 * Starts the built daemon in a fresh home and imports the messages, which a function may make for that home. The client that it returns may hear everything.
 * Call `close` to stop the daemon and remove the home.
 */
export async function daemonWith(messages, { model, seconds }) {
  const scratch = await Scratch.onboarded(null, { model });
  const close = () => scratch.remove();
  try {
    await scratch.person('permissions set cli --sharing work,personal --topics all');
    await scratch.import(typeof messages === 'function' ? messages(scratch.home) : messages);
    await scratch.idle(seconds);
  } catch (error) {
    await close();
    throw error;
  }
  const caller = { assistant: 'cli', signs: [], route: 'cli', folder: null, conversation: null };
  return { client: new Client(scratch.socket, caller), close };
}

/** Dory as a system to compare: one way of asking for each effort, through the socket and the gate. */
export async function dory(messages, { efforts }) {
  const { client, close } = await daemonWith(messages, { model: true, seconds: 3600 });
  const asker = (effort, limit) => async (question) => {
    const answer = await client.ask('recall', { question: question.text, now: question.asked_at, effort, limit });
    if (answer.effort !== effort) throw new Error(`Effort ${effort} ran as ${answer.effort}. Fetch the models.`);
    return answer.lines.map(({ origin }) => ({ id: origin.ref, conversation: origin.conversation }));
  };
  const ways = efforts.map((effort) => ({
    name: `Dory, ${effort}`,
    rank: asker(effort, 50),
    // Whether a capsule is empty is settled before the second stage.
    capsule: effort === 'high' ? undefined : asker(effort),
  }));
  return { ways, close };
}
