import { doorbell, intentRow } from '../../consent/doorbell.ts';
import { enclaveObstacle } from '../../consent/enclave-approver.ts';
import { refusalOf } from '../../consent/intents.ts';
import { MINUTE } from '../../platform/clock.ts';
import type { Handlers } from '../handler.ts';
import { statusOf } from '../status.ts';

export const CONSENT_HANDLERS: Handlers<
  'approve list' | 'approve wait' | 'approve decline' | 'approver status' | 'approver enrol'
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
      throw intent.change === null ? refusalOf(intent) : doorbell(intent, clock());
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
  'approver enrol': {
    async run(services, { input, cancel }) {
      await services.approver.enrol({ ...input, cancel });
      return statusOf(services);
    },
  },
};
