import type { ErrorCodes } from '../error-codes.ts';

export const SANDBOX_ERRORS = {
  SANDBOX_UNAVAILABLE: ['refused', 'The sandbox engine is missing or did not start. The command was not run.'],
  SANDBOX_CANNOT_HONOUR: [
    'refused',
    'The engine cannot do what a flag asks on this platform. The command was not run.',
  ],
  SANDBOX_GRANT_REFUSED: [
    'refused',
    "The mount or destination would lead to the person's memory, or out of the sandbox.",
  ],
  SANDBOX_BUSY: ['transient', 'A run with --rollback needs its sandbox to itself.'],
  SANDBOX_VERB_REFUSED: ['refused', "A sandbox's endpoint only recalls, notes and keeps tasks, as its own assistant."],
} as const satisfies ErrorCodes;
