import { setTimeout } from 'node:timers/promises';
import type { Answer, Input } from '../../src/contract/verb-table.ts';
import type { CliSession } from '../session.ts';

export type OwedStep = Omit<Answer<'onboard'>['owed'][number], 'next_step'> & { intent?: string };
export type StepReport = Answer<'onboard'>['steps'][number] & { owed?: OwedStep[] };

export interface Onboarding {
  session: CliSession;
  input: Input<'onboard'>;
  /** The time until which a step may wait for the person. Without --resume it is in the past, so no step waits. */
  until: number;
}

/** Does what is not done yet, so it is safe to run again, and reports where things stand. */
export type OnboardingStep = (onboarding: Onboarding) => Promise<StepReport[]>;

const POLL_MS = 500;

/** Polls `look`, and returns the first result that is settled or the last one when the time is up. */
export async function waitFor<Result>(
  until: number,
  look: () => Result | Promise<Result>,
  settled: (result: Result) => boolean,
): Promise<Result> {
  for (; ; await setTimeout(POLL_MS)) {
    const result = await look();
    if (settled(result) || Date.now() >= until) return result;
  }
}

/** Repeats a flag for each value, as in `--source a --source b`. */
export function flagsOf(name: string, values: readonly string[] | string | number = []): string[] {
  return [values].flat().flatMap((value) => [`--${name}`, String(value)]);
}

/** The flags that need no approval. */
export function choiceFlags({ service, model, assistant }: Input<'onboard'>): string[] {
  return [
    ...(service === false ? ['--no-service'] : []),
    ...(model === false ? ['--no-model'] : []),
    ...flagsOf('assistant', assistant),
  ];
}

/** The flags that become intents. */
export function requestFlags({ source, lane, laneUrl, laneModel, budgetTokens }: Input<'onboard'>): string[] {
  const given = { source, lane, 'lane-url': laneUrl, 'lane-model': laneModel, 'budget-tokens': budgetTokens };
  return Object.entries(given).flatMap(([name, values]) => flagsOf(name, values));
}
