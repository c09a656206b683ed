// What the rows share: a daemon that is started afresh, and targets.
import { timed } from './measures.js';
import { ASSISTANT } from './stores.js';

export const ATOMS = 100_000;

export const under = (limit) => ({ words: `under ${limit}`, met: (figure) => figure < limit });
export const atLeast = (limit) => ({ words: `at least ${limit}`, met: (figure) => figure >= limit });

export async function using(opening, work) {
  const scratch = await opening;
  // The daemon is detached, and would outlive an interrupted run.
  const leave = () => scratch.remove().then(() => process.exit(1));
  process.once('SIGINT', leave).once('SIGTERM', leave);
  try {
    return await work(scratch);
  } finally {
    process.off('SIGINT', leave).off('SIGTERM', leave);
    await scratch.remove();
  }
}

/** Starts the daemon afresh, so that no measured question finds its postings cached by an earlier asking. */
export async function restart(scratch, { warmUp }) {
  await scratch.ask('daemon stop');
  let pid;
  const startMs = await timed(async () => {
    ({ pid } = await scratch.ask('daemon start'));
    const { effort } = await scratch.ask(['recall', warmUp[0]]);
    if (effort !== 'medium') throw new Error('The question was not embedded. Are the models there?');
  });
  const client = await scratch.mcp(ASSISTANT);
  const ask = async (question) => {
    const { error, handles } = await client.call('dory_recall', { question });
    if (error) throw new Error(error.message);
    return handles.length;
  };
  for (const question of warmUp) await ask(question);
  return { pid, startMs, ask };
}
