// The runner: one process for each run, which holds the engine and its proxy, and outlives neither them nor its caller.
import { rmSync } from 'node:fs';
import { asDoryError } from '../contract/errors.ts';
import type { Ending } from '../contract/sandbox-words.ts';
import { ConfinedRun } from './confined-run.ts';
import { confined, stopEngine } from './engine.ts';
import { placePrograms } from './inside.ts';
import type { RunnerOrder, RunnerReply, RunPlan, RunResult } from './plan.ts';

const scratch = process.cwd();
let run: ConfinedRun | undefined;
let ordered: Ending | undefined;

function end(why: Ending): void {
  ordered ??= why;
  run?.end(why);
}

async function carryOut(plan: RunPlan): Promise<RunResult> {
  try {
    placePrograms(plan);
    run = new ConfinedRun(plan, await confined(plan));
    if (ordered) run.end(ordered);
    return await run.result();
  } finally {
    await stopEngine();
  }
}

function report(body: RunnerReply): void {
  process.send?.(body, () => process.connected && process.disconnect());
}

process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
for (const event of ['disconnect', 'SIGTERM', 'SIGINT', 'SIGHUP']) process.on(event, () => end('interrupted'));
process.on('message', (order: RunnerOrder) => {
  if ('end' in order) end(order.end);
  else if ('resized' in order) run?.tell('SIGWINCH');
  else {
    carryOut(order.plan).then(
      (result) => report({ result }),
      (error: unknown) => report({ error: asDoryError(error).body }),
    );
  }
});
