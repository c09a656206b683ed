import type { Approver } from '../consent/approver.ts';
import { doorbell, intentRow } from '../consent/doorbell.ts';
import { enclaveObstacle } from '../consent/enclave-approver.ts';
import { type Intents, whyNotPending } from '../consent/intents.ts';
import { tryOnMac } from '../consent/mac-check.ts';
import { type Clock, MINUTE } from '../platform/clock.ts';
import type { Handlers } from './handler.ts';
import { type StatusNeeds, statusOf } from './status.ts';

interface Needs {
  clock: Clock;
  intents: Intents;
  approver: Approver;
}

export const CONSENT_HANDLERS: Handlers<
  'approve list' | 'approve wait' | 'approve decline' | 'approver status',
  Needs
> = {
  'approve list': {
    run: ({ intents }, { input }) => ({
      intents: (input.intent ? [intents.answerable(input.intent)] : intents.listed()).map(intentRow),
    }),
  },
  'approve wait': {
    async run({ intents, clock }, { input, cancel }) {
      const intent = await intents.outcome(input.intent, input.forMs ?? 2 * MINUTE, cancel);
      if (intent.state === 'done') return { intent: intent.id, state: 'done' };
      throw intent.change === null ? whyNotPending(intent) : doorbell(intent, clock());
    },
  },
  'approve decline': {
    run({ intents }, { input }) {
      const { id } = intents.answerable(input.intent);
      intents.settle(id, 'declined');
      return { intent: id, state: 'declined' };
    },
  },
  'approver status': {
    run: async ({ approver }) => ({ approver: approver.kind, enclave_obstacle: await enclaveObstacle() }),
  },
};

export const ENROLMENT_HANDLERS: Handlers<'approver enrol' | 'mac check', Needs & StatusNeeds> = {
  'approver enrol': {
    async run(needs, { input, cancel }) {
      await needs.approver.enrol({ ...input, cancel });
      return statusOf(needs);
    },
  },
  'mac check': { run: (_needs, { input, cancel }) => tryOnMac(input.step, cancel) },
};
