import { DoryError } from '../../src/contract/errors.ts';
import { counted } from '../../src/contract/plain-text.ts';
import type { Input } from '../../src/contract/verb-table.ts';
import { guide } from '../onboarding/guide.ts';
import { sourceNamed } from '../onboarding/sources.ts';
import { choiceFlags, flagsOf, type OwedStep, requestFlags, type StepReport } from '../onboarding/step.ts';
import { STEPS } from '../onboarding/steps.ts';
import { answerOf, type Command } from '../session.ts';

const RESUME_MS = 120_000;

/**
 * The command that resumes onboarding. No state is kept between runs, so it repeats every choice still to be applied.
 */
function nextStep(input: Input<'onboard'>, owed: OwedStep[]): string[] {
  const intents = owed.flatMap(({ intent }) => intent ?? []);
  return [
    ...['dory', 'onboard', '--non-interactive', '--json', '--resume'],
    ...choiceFlags(input),
    ...(intents.length > 0 ? flagsOf('intent', intents) : requestFlags(input)),
  ];
}

export const onboard: Command<'onboard'> = async (session, given) => {
  if ((given.laneUrl || given.laneModel) && (given.lane ?? 'local') === 'local')
    throw new DoryError('CLI_USAGE', '--lane-url and --lane-model go with a --lane other than local.');
  const input = { ...given, source: given.source && [...new Set(given.source.map(sourceNamed))] };
  const onboarding = { session, input, until: input.resume ? Date.now() + (input.forMs ?? RESUME_MS) : 0 };
  if (session.interactive && !input.nonInteractive && !input.resume) {
    await guide(onboarding);
    return {};
  }

  const reports: StepReport[] = [];
  for (const step of STEPS) {
    // The caller must first hear of an intent that was just filed, or the person would never be asked.
    const until = reports.some(({ owed }) => owed?.length) ? 0 : onboarding.until;
    reports.push(...(await step({ ...onboarding, until })));
  }
  const owed = reports.flatMap((report) => report.owed ?? []);
  const next_step = nextStep(input, owed);
  const answer = answerOf('onboard', {
    complete: owed.length === 0,
    steps: reports.map(({ step, state, detail }) => ({ step, state, detail })),
    owed: owed.map(({ step, why, argv, url }) => ({ step, why, argv, url, next_step })),
  });
  if (owed.length === 0) return { answer };

  const { intents } = await session.client.ask('approve list', {});
  const first = intents.find(({ intent }) => owed.some((each) => each.intent === intent));
  const error = new DoryError(
    'HUMAN_ACTION_REQUIRED',
    `Onboarding needs the person for ${counted(owed.length, 'step')}.`,
    {
      remediation: [
        ...owed.map(({ argv, url }) => ({ argv, effect: url ? 'grant' : 'install', requires_human: true }) as const),
        { argv: next_step, effect: 'install', requires_human: false },
      ],
      human_action: first
        ? {
            kind: 'approve',
            url: first.url,
            expires_in: Math.max(0, Math.ceil((Date.parse(first.expires_at) - Date.now()) / 1000)),
            poll_interval: 2,
            next_step,
          }
        : null,
    },
  );
  return { answer, error };
};
