import { Client } from '../../src/client/client.ts';
import { Scratch } from '../../test/support/scratch.js';

/** The built daemon in a fresh home, asked through its socket and its gate by a caller who may hear everything. */
export async function dory(messages, { efforts }) {
  const scratch = await Scratch.onboarded(null, { model: true });
  const close = () => scratch.remove();
  try {
    await scratch.person('permissions set cli --sharing work,personal --topics all');
    await scratch.import(messages);
    await scratch.idle(3600);
  } catch (error) {
    await close();
    throw error;
  }
  const client = new Client(scratch.socket, {
    assistant: 'cli',
    signs: [],
    route: 'cli',
    folder: null,
    conversation: null,
  });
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
