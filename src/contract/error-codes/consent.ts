import type { ErrorCodes } from '../error-codes.ts';

export const CONSENT_ERRORS = {
  NOT_ONBOARDED: [
    'refused',
    'Dory takes in nothing and approves nothing until `dory onboard` has enrolled an approver.',
  ],
  HUMAN_ACTION_REQUIRED: [
    'human_turn_required',
    'Only the person can allow this. Give them the command in `remediation`, then run `human_action.next_step`.',
  ],
  INTENT_NOT_FOUND: ['refused', 'No intent has this id. Settled intents are dropped after a day.'],
  INTENT_EXPIRED: ['refused', 'An intent waits ten minutes for its answer. Run the original command again.'],
  INTENT_DECLINED: ['refused', 'The person said no. Nothing was changed.'],
  INTENT_SPENT: ['refused', 'An intent is carried out once, and this one has been answered already.'],
  INTENT_CHANGED: [
    'refused',
    'The file, folder or setting that the intent describes changed after it was filed, so it was not carried out.',
  ],
  INTENT_FAILED: ['refused', 'The person approved, and the change itself failed. `details.code` names the failure.'],
  SIGNATURE_INVALID: ['refused', 'The approval is not a signature of the enrolled key over exactly these intents.'],
  PASSPHRASE_WRONG: ['refused', 'The passphrase does not open the approver. The intent stays pending.'],
  APPROVER_BACKOFF: ['transient', 'After three wrong passphrases each further try waits longer, up to 15 minutes.'],
  APPROVER_MISMATCH: [
    'refused',
    'A store has one approver, the Secure Enclave or a passphrase, and Dory never falls back to the other. A Mac whose enclave works takes no passphrase.',
  ],
  SECRET_REQUIRED: [
    'refused',
    'The change needs a secret, such as a token, which is given only when approving: typed at a terminal, or piped on the line after the passphrase. The intent stays pending.',
  ],
  TERMINAL_REQUIRED: [
    'refused',
    'A link cannot show an answer or take a passphrase or a secret. The intent stays pending: run the command in `remediation`.',
  ],
  PRESENCE_DECLINED: ['refused', 'The person pressed Cancel in the Touch ID prompt. Nothing was changed.'],
  PRESENCE_NOT_PROVED: [
    'refused',
    'The Touch ID prompt could not be shown or was not answered; `details.cause` says why. An intent stays pending.',
  ],
  PROMPT_BUSY: ['transient', 'Dory shows one Touch ID prompt at a time, and one is on the screen.'],
} as const satisfies ErrorCodes;
