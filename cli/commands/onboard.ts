import { startDaemon } from '../../src/client/daemon-process.ts';
import { DoryError, personRuns } from '../../src/contract/errors.ts';
import type { Answer } from '../../src/contract/verb-table.ts';
import { SHORTEST_PASSPHRASE } from '../../src/contract/verbs/consent.ts';
import { pipedPassphrase, typedPassphrase } from '../passphrase.ts';
import type { Session } from '../session.ts';
import { answerOf, type Command } from './command.ts';

type Step = Answer<'onboard'>['steps'][number];

async function choosePassphrase(session: Session): Promise<string | null> {
  session.tell('Choose a passphrase. Dory asks for it before it says more to anyone. Never give it to an assistant.');
  for (;;) {
    const passphrase = await typedPassphrase('New passphrase: ');
    if (passphrase === null) return null;
    if ([...passphrase].length < SHORTEST_PASSPHRASE)
      session.tell(`It needs at least ${SHORTEST_PASSPHRASE} characters.`);
    else if (passphrase === (await typedPassphrase('The passphrase again: '))) return passphrase;
    else session.tell('The two differ.');
  }
}

async function enrol(session: Session, interactive: boolean): Promise<Step> {
  const { client, flags } = session;
  let status = await client.ask('status', {});
  const choosing = interactive && status.approver === 'none';
  const passphrase = flags.passphraseStdin
    ? await pipedPassphrase(session)
    : choosing && (await choosePassphrase(session));
  if (passphrase) status = await client.ask('approver enrol', { passphrase, terminal: choosing });
  return status.approver === 'none'
    ? { step: 'approver', state: 'owed', detail: 'The person has not chosen a passphrase yet.' }
    : { step: 'approver', state: 'done', detail: `A passphrase, enrolled from a ${status.approver_enrolled_from}.` };
}

async function fetchModel(session: Session, wanted: boolean): Promise<Step> {
  const weaker = 'Until it is here, recall uses keywords alone and the sensitive-topic floor is weaker.';
  try {
    const { models } = await (wanted
      ? session.client.ask('model fetch', { reranker: false })
      : session.client.ask('model status', {}));
    if (models[0]?.state === 'ready') return { step: 'model', state: 'done', detail: models[0].name };
    return { step: 'model', state: 'skipped', detail: `\`dory model fetch\` gets it. ${weaker}` };
  } catch (error) {
    if (!(error instanceof DoryError) || error.code !== 'MODEL_UNAVAILABLE') throw error;
    return { step: 'model', state: 'unavailable', detail: `${error.message} ${weaker}` };
  }
}

export const onboard: Command<'onboard'> = async (session, input) => {
  const { pid } = await startDaemon(session.paths, session.client);
  const approver = await enrol(session, session.interactive && !input.nonInteractive);
  const steps = [
    { step: 'store', state: 'done', detail: `Encrypted, in ${session.paths.home}.` },
    { step: 'daemon', state: 'done', detail: `Running as process ${pid}.` },
    approver,
    await fetchModel(session, input.model ?? true),
  ];
  if (approver.state === 'done') return { answer: answerOf('onboard', { complete: true, steps, owed: [] }) };
  const remedy = personRuns('install', 'onboard');
  return {
    answer: answerOf('onboard', {
      complete: false,
      steps,
      owed: [{ step: 'approver', why: approver.detail, argv: remedy.argv, url: null }],
    }),
    error: new DoryError('HUMAN_ACTION_REQUIRED', 'The person must choose a passphrase at their own terminal.', {
      remediation: [remedy],
    }),
  };
};
