import { setUp } from '../../src/assistants/index.ts';
import { installService, startDaemon } from '../../src/client/daemon-process.ts';
import { DoryError } from '../../src/contract/errors.ts';
import { installApp } from '../../src/platform/app.ts';
import { approveIntents } from '../approval.ts';
import { unlockIfLocked } from '../commands/keys.ts';
import { pipedPassphrase } from '../passphrase.ts';
import { filedBy, owing, requestsStep } from './requests.ts';
import { choiceFlags, type Onboarding, type OnboardingStep, requestFlags, type StepReport, waitFor } from './step.ts';

/** Without a service Dory still runs, so a machine that has no service manager is told so and goes on. */
async function serviceReport({ session: { paths, client }, input }: Onboarding): Promise<StepReport> {
  const later = '`dory daemon install` starts doryd at login.';
  if (input.service === false) return { step: 'service', state: 'skipped', detail: later };
  try {
    const { manager, reason } = await installService(paths, client);
    return { step: 'service', state: 'done', detail: reason ?? `${manager} starts doryd at login.` };
  } catch (error) {
    if (!(error instanceof DoryError) || !error.code.startsWith('SERVICE_')) throw error;
    return {
      step: 'service',
      state: 'unavailable',
      detail: `${error.message} After a restart, run \`dory daemon start\`.`,
    };
  }
}

/** The service comes first, so that the keys are made by the process that will use them. */
export const daemonStep: OnboardingStep = async (onboarding) => {
  const { session } = onboarding;
  const service = await serviceReport(onboarding);
  const { pid } = await startDaemon(session.paths, session.client);
  await unlockIfLocked(session);
  // Before an approver is enrolled, this choice needs no approval.
  if (onboarding.input.model === false) await filedBy(session, session.client.ask('model skip', {}));
  return [
    { step: 'store', state: 'done', detail: `Encrypted, in ${session.paths.home}.` },
    { step: 'daemon', state: 'done', detail: `Running as process ${pid}.` },
    service,
  ];
};

export const appStep: OnboardingStep = async ({ session, input }) => {
  if (process.platform !== 'darwin' || input.service === false) return [];
  const { path, reason } = await installApp(session.paths);
  if (path) return [{ step: 'app', state: 'done', detail: `${path} opens approval links.` }];
  return [{ step: 'app', state: 'unavailable', detail: `${reason} \`dory approve\` does what its links would.` }];
};

function owedStep(step: string, why: string, ...words: string[]): StepReport {
  return { step, state: 'owed', detail: why, owed: [{ step, why, argv: ['dory', ...words], url: null }] };
}

const approverStep: OnboardingStep = async ({ session, input, until }) => {
  const { client, flags } = session;
  const { approver, approver_enrolled_from } = flags.passphraseStdin
    ? await client.ask('approver enrol', { passphrase: await pipedPassphrase(session), terminal: false })
    : await waitFor(
        until,
        () => client.ask('status', {}),
        (status) => status.approver !== 'none',
      );
  if (approver === 'enclave') return [{ step: 'approver', state: 'done', detail: 'Touch ID, or the login password.' }];

  const { enclave_obstacle } = await client.ask('approver status', {});
  const because = enclave_obstacle && process.platform === 'darwin' ? ` ${enclave_obstacle}` : '';
  if (approver !== 'none')
    return [
      { step: 'approver', state: 'done', detail: `A passphrase, enrolled from a ${approver_enrolled_from}.${because}` },
    ];
  const why = `The person must ${enclave_obstacle ? 'choose a passphrase' : 'enrol Touch ID'} at their own terminal.${because}`;
  return [owedStep('approver', why, 'onboard', ...choiceFlags(input), ...requestFlags(input))];
};

/** The card's words are the person's alone, so no run without a terminal shows them. */
export const recoveryStep: OnboardingStep = async ({ session: { client }, until }) => {
  const step = 'recovery';
  if ((await client.ask('status', {})).approver === 'none')
    return [{ step, state: 'owed', detail: 'A recovery card, once there is an approver.' }];
  const { card } = await waitFor(
    until,
    () => client.ask('recovery manifest', {}),
    (manifest) => manifest.card === 'confirmed',
  );
  if (card === 'confirmed') return [{ step, state: 'done', detail: 'The recovery card is confirmed.' }];
  if (card === 'issued') return [owedStep(step, 'The recovery card is not confirmed yet.', 'recovery', 'confirm')];
  return [owedStep(step, 'Without a recovery card, a lost key loses all memory.', 'recovery', 'reissue')];
};

export const assistantsStep: OnboardingStep = async ({ session, input, until }) => {
  const reports = [];
  for (const name of new Set(input.assistant)) {
    // Dory cannot see whether rules were pasted, so that is asked for once and not waited for.
    const look = (): ReturnType<typeof setUp>['owed'] =>
      setUp(name, { paths: session.paths, env: process.env }).owed.filter(
        ({ step }) => !input.resume || step !== 'paste_rules',
      );
    const owed = await waitFor(until, look, ({ length }) => length === 0);
    const state = owed.length > 0 ? ('owed' as const) : ('done' as const);
    reports.push({ step: 'assistant', state, detail: `Dory is set up in ${name}.`, owed });
  }
  return reports;
};

export const modelStep: OnboardingStep = async ({ session, input }) => {
  const { client, flags } = session;
  const weaker = 'Until then, recall uses keywords alone and the sensitive-topic floor is weaker.';
  try {
    const intents = input.model === false ? await filedBy(session, client.ask('model skip', {})) : [];
    if (intents[0] && !flags.passphraseStdin) return [owing(intents[0], 'model')];
    if (intents[0]) await approveIntents(session, intents);
    const { models } = await (input.model === false
      ? client.ask('model status', {})
      : client.ask('model fetch', { reranker: false }));
    if (models[0]?.state === 'ready') return [{ step: 'model', state: 'done', detail: models[0].name }];
    return [{ step: 'model', state: 'skipped', detail: `\`dory model fetch\` gets it. ${weaker}` }];
  } catch (error) {
    if (!(error instanceof DoryError) || error.code !== 'MODEL_UNAVAILABLE') throw error;
    const { floor } = await client.ask('status', {});
    const waiting = 'Dory keeps trying, and says nothing new until it is here. `dory model skip` goes on without it.';
    return [
      { step: 'model', state: 'unavailable', detail: `${error.message} ${floor === 'words' ? weaker : waiting}` },
    ];
  }
};

/** Only the person can accept one, and the best come once the sources have been read, so nothing is owed. */
const suggestionsStep: OnboardingStep = async ({ session: { client } }) => {
  if ((await client.ask('status', {})).sources === 0) return [];
  const detail = '`dory suggestion list --all` offers the rules and decisions that Dory finds in what it reads.';
  return [{ step: 'suggestions', state: 'skipped', detail }];
};

/** The steps in order. */
export const STEPS: readonly OnboardingStep[] = [
  daemonStep,
  appStep,
  approverStep,
  assistantsStep,
  modelStep,
  requestsStep,
  recoveryStep,
  suggestionsStep,
];
