// The onboarding steps that need the person's approval: connecting sources and a model lane.
import type { IntentRow } from '../../src/contract/answers/consent.ts';
import { DoryError } from '../../src/contract/errors.ts';
import { approveIntents, pendingIntent } from '../approval.ts';
import type { CliSession } from '../session.ts';
import { askForSource, connected } from './sources.ts';
import type { Onboarding, OnboardingStep, StepReport } from './step.ts';

/** The intent that a request filed, or nothing if it needed none. Asking again gives the same intent. */
export async function filedBy(session: CliSession, request: Promise<unknown>): Promise<IntentRow[]> {
  try {
    await request;
    return [];
  } catch (error) {
    if (!(error instanceof DoryError) || error.code !== 'HUMAN_ACTION_REQUIRED') throw error;
    return [await pendingIntent(session, String(error.body.details.intent))];
  }
}

/** Files intents for whatever differs between the lane flags and the lane that is connected. */
export async function laneIntents({ session, input }: Onboarding): Promise<IntentRow[]> {
  const { client } = session;
  const { lane: kind, laneUrl: url, laneModel: model, budgetTokens } = input;
  if (kind === 'local' || (!kind && budgetTokens === undefined)) return [];
  const { lane } = await client.ask('lane status', {});
  if (kind && (lane?.kind !== kind || lane.model !== (model ?? lane.model)))
    return filedBy(session, client.ask('lane connect', { kind, url, model, budgetTokens }));
  if (!lane || budgetTokens === undefined) return [];
  return filedBy(session, client.ask('lane budget', { tokens: budgetTokens }));
}

async function laneReports({ session, input }: Onboarding): Promise<StepReport[]> {
  if (!input.lane && input.budgetTokens === undefined) return [];
  const { lane } = await session.client.ask('lane status', {});
  const detail = lane
    ? `${lane.model} (${lane.kind}) is connected, with a budget of ${lane.budget_tokens} tokens.`
    : `local: no language model is used${input.budgetTokens === undefined ? '' : ', so no tokens are spent'}.`;
  return [{ step: 'lane', state: 'done', detail }];
}

function stepOf({ verb }: IntentRow): string {
  return verb.startsWith('lane ') ? 'lane' : 'source';
}

export function owing(row: IntentRow, step: string = stepOf(row)): StepReport {
  const { intent, url, summary } = row;
  const owed = { step, why: summary.join(' '), argv: ['dory', 'approve', intent], url, intent };
  return { step: owed.step, state: 'owed', detail: summary[0] as string, owed: [owed] };
}

/**
 * Waits for the intents given with --intent or, after a bare --resume, for every pending source and lane. A declined
 * intent throws.
 */
async function awaited({ session, input, until }: Onboarding): Promise<Map<string, IntentRow | undefined>> {
  const { client } = session;
  const { intents } = await client.ask('approve list', {});
  const asked = intents.filter(({ verb }) => input.resume && /^(source (connect|add-root)|lane \w+)$/.test(verb));
  const outcomes = new Map<string, IntentRow | undefined>();
  for (const intent of input.intent ?? asked.map((row) => row.intent)) {
    const forMs = session.flags.passphraseStdin ? 0 : Math.max(0, until - Date.now());
    outcomes.set(intent, (await filedBy(session, client.ask('approve wait', { intent, forMs })))[0]);
  }
  return outcomes;
}

export const requestsStep: OnboardingStep = async (onboarding) => {
  const { session, input } = onboarding;
  const sources = input.source ?? [];
  if ((await session.client.ask('status', {})).approver === 'none') {
    const later = (step: string, what: string): StepReport => ({
      step,
      state: 'owed',
      detail: `${what}, once there is an approver.`,
    });
    const lane = input.lane && input.lane !== 'local' ? [later('lane', input.lane)] : await laneReports(onboarding);
    return [...lane, ...sources.map((source) => later('source', source))];
  }

  const outcomes = await awaited(onboarding);
  const isConnected = await connected(session);
  const filed = await laneIntents(onboarding);
  for (const source of sources)
    if (!isConnected(source)) filed.push(...(await filedBy(session, askForSource(session, source))));
  // A piped passphrase approves what this command line names, and nothing that another caller slipped in.
  const named = input.intent ? [...outcomes.values()].filter((row) => row !== undefined) : [];
  const signed = session.flags.passphraseStdin ? [...named, ...filed].filter((row) => !row.needs_secret) : [];
  if (signed.length > 0) await approveIntents(session, signed);

  const all = new Map([...outcomes, ...filed.map((row) => [row.intent, row] as const)]);
  const reports = [...all].map(([intent, row]): StepReport => {
    if (!row) return { step: 'approval', state: 'done', detail: `${intent} was approved.` };
    const isSigned = signed.some((each) => each.intent === intent);
    return isSigned ? { step: stepOf(row), state: 'done', detail: row.summary.join(' ') } : owing(row);
  });
  return [
    ...(reports.some(({ step }) => step === 'lane') ? [] : await laneReports(onboarding)),
    ...sources
      .filter(isConnected)
      .map((source): StepReport => ({ step: 'source', state: 'done', detail: `${source} is connected.` })),
    ...reports,
  ];
};
