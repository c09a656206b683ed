import { setUp } from '../../src/assistants/index.ts';
import { startDaemon } from '../../src/client/daemon-process.ts';
import { DoryError } from '../../src/contract/errors.ts';
import { pipedPassphrase } from '../passphrase.ts';
import { sourcesStep } from './sources.ts';
import { flagsOf, type Step, waitFor } from './step.ts';

const daemonStep: Step = async ({ session }) => {
  const { pid } = await startDaemon(session.paths, session.client);
  return [
    { step: 'store', state: 'done', detail: `Encrypted, in ${session.paths.home}.` },
    { step: 'daemon', state: 'done', detail: `Running as process ${pid}.` },
  ];
};

const approverStep: Step = async ({ session, input, until }) => {
  const { client, flags } = session;
  const { approver, approver_enrolled_from } = flags.passphraseStdin
    ? await client.ask('approver enrol', { passphrase: await pipedPassphrase(session), terminal: false })
    : await waitFor(
        until,
        () => client.ask('status', {}),
        (status) => status.approver !== 'none',
      );
  if (approver !== 'none')
    return [{ step: 'approver', state: 'done', detail: `A passphrase, enrolled from a ${approver_enrolled_from}.` }];
  const why = 'The person must choose a passphrase at their own terminal.';
  const argv = ['dory', 'onboard', ...flagsOf('source', input.source), ...flagsOf('assistant', input.assistant)];
  return [{ step: 'approver', state: 'owed', detail: why, owed: [{ step: 'approver', why, argv, url: null }] }];
};

export const assistantsStep: Step = async ({ session, input, until }) => {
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

const laneStep: Step = async ({ input }) =>
  input.lane ? [{ step: 'lane', state: 'done', detail: 'local: models run on this machine.' }] : [];

export const modelStep: Step = async ({ session: { client }, input }) => {
  const weaker = 'Until it is here, recall uses keywords alone and the sensitive-topic floor is weaker.';
  try {
    const { models } = await (input.model === false
      ? client.ask('model status', {})
      : client.ask('model fetch', { reranker: false }));
    if (models[0]?.state === 'ready') return [{ step: 'model', state: 'done', detail: models[0].name }];
    return [{ step: 'model', state: 'skipped', detail: `\`dory model fetch\` gets it. ${weaker}` }];
  } catch (error) {
    if (!(error instanceof DoryError) || error.code !== 'MODEL_UNAVAILABLE') throw error;
    return [{ step: 'model', state: 'unavailable', detail: `${error.message} ${weaker}` }];
  }
};

/** In order. The model comes before the sources, so that nothing is first labelled by its words alone. */
export const STEPS: readonly Step[] = [daemonStep, approverStep, assistantsStep, laneStep, modelStep, sourcesStep];
