import { setTimeout } from 'node:timers/promises';
import { audienceOf } from '../gate/audience.ts';
import type { Searching } from '../gate/searching.ts';
import { eachPaced } from '../platform/pace.ts';
import { preparingFor } from '../recall/periods.ts';
import { linesForPrompt } from './prompt-lines.ts';
import type { Standing } from './standing.ts';

/** Leaves the start to whoever started the daemon. */
const AFTER_START_MS = 1000;
/** Lets a waiting request in between two steps. */
const PAUSE_MS = 5;
/** With fewer, the first capsule is quick enough. */
const MANY_ATOMS = 1000;

/** It names a date, as any prompt with a digit in it may. */
const PROMPT = 'Why did the build fail on 3 May?';

async function* steps(
  { gate, index, clock }: Searching,
  standing: Standing,
  stopping: AbortSignal,
): AsyncGenerator<unknown> {
  const questions = standing.pins.all().map(({ question }) => question);
  const { end, place } = gate.memory.atoms.columns;
  yield* preparingFor(end < MANY_ATOMS ? questions : [PROMPT]);
  if (end < MANY_ATOMS) return;
  yield eachPaced(gate.memory.supersession.preparing(), () => stopping.throwIfAborted());
  // The next hook most likely comes from where the last words were said.
  const latest = gate.memory.places.get(place[end - 1] ?? 0);
  const where = { folder: latest?.project ?? null };
  const audience = audienceOf({ assistant: 'cli', signs: [], route: 'cli', conversation: null, ...where });
  yield standing.capsule(audience, []);
  yield linesForPrompt({ gate, index, clock }, audience, { prompt: PROMPT, question: PROMPT }, undefined);
  for (const question of questions) {
    const query = { question, limit: 1, relevance: 'likely', effort: 'low', now: clock() } as const;
    yield index.search({ ...query, inProject: () => false }, () => gate.atomsFor(audience));
  }
}

/** Works out a capsule for no one, since the first one pays for compiling, which a hook has no time for. Nothing is said. */
export async function rehearse(searching: Searching, standing: Standing, stopping: AbortSignal): Promise<void> {
  const rehearsal = steps(searching, standing, stopping);
  await setTimeout(AFTER_START_MS, null, { ref: false });
  while (!stopping.aborted && !(await rehearsal.next()).done) await setTimeout(PAUSE_MS, null, { ref: false });
}
