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
} as const satisfies ErrorCodes;
