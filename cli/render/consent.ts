import type { CONSENT_ANSWERS } from '../../src/contract/answers/consent.ts';
import { dayAndTime, paragraphs, type Renderers } from './layout.ts';

export const CONSENT_RENDERERS: Renderers<Exclude<keyof typeof CONSENT_ANSWERS, 'dory-cli-approve/1'>> = {
  'dory-cli-intents/1': ({ intents }) =>
    paragraphs(
      ...intents.map(({ intent, verb, asked_by, expires_at, summary, needs_secret }) =>
        [
          `${intent}: ${verb}, asked for by ${asked_by}, until ${dayAndTime(expires_at)}`,
          ...summary,
          ...(needs_secret ? [`Approving asks for ${needs_secret}.`] : []),
        ].join('\n  '),
      ),
    ) || 'Nothing is waiting for approval.',
  'dory-cli-intent/1': ({ intent, state }) =>
    `${intent} ${state === 'done' ? 'was approved and is done' : 'is declined'}.`,
  'dory-cli-review/1': ({ details }) => details.flat().join('\n'),
  'dory-cli-approver/1': ({ approver }) => `Approver: ${approver}`,
  'dory-cli-mac-check/1': ({ result }) => result,
  // This answer always comes with an error, which says all that a person needs.
  'dory-cli-doorbell/1': () => '',
};
