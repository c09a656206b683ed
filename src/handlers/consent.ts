import { doorbell, intentRow } from '../consent/doorbell.ts';
import { enclaveObstacle } from '../consent/enclave-approver.ts';
import { whyNotPending } from '../consent/intents.ts';
import { tryOnMac } from '../consent/mac-check.ts';
import { MINUTE } from '../platform/clock.ts';
import type { Handlers } from './handler.ts';
import { statusOf } from './status.ts';

export const CONSENT_HANDLERS: Handlers<
  'approve list' | 'approve wait' | 'approve decline' | 'approver status' | 'approver enrol' | 'mac check'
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
  'mac check': { run: (_services, { input, cancel }) => tryOnMac(input.step, cancel) },
  'approver enrol': {
    async run(services, { input, cancel }) {
      await services.approver.enrol({ ...input, cancel });
      return statusOf(services);
    },
  },
};
