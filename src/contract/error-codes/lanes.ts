import type { ErrorCodes } from '../error-codes.ts';

export const LANE_ERRORS = {
  MODEL_UNAVAILABLE: [
    'refused',
    'A model could not be downloaded or loaded. `dory model fetch` tries again; DORY_MODELS names a folder with a copy.',
  ],
  LANE_NOT_CONNECTED: [
    'human_turn_required',
    'This needs a language model. The person connects one with `dory lane connect`.',
  ],
  LANE_UNREACHABLE: [
    'refused',
    "Nothing answers at the lane's address, or the connection broke. `details.cause` has the system's code.",
  ],
  LANE_KEY_REFUSED: [
    'refused',
    "The lane's server wants an API key, or another one. `dory lane connect --key` asks for it.",
  ],
  LANE_REFUSED: [
    'refused',
    "The lane's server refused the call or redirected it. `details.status` has the HTTP status.",
  ],
  LANE_BUSY: ['transient', "The lane's server kept limiting or failing calls, or asked for a wait of over a minute."],
  LANE_TIMED_OUT: ['transient', 'The lane did not answer in time. The tokens reserved for the call stay charged.'],
  LANE_REPLY_MALFORMED: [
    'refused',
    "The lane's reply was too large, cut off, or not the JSON that was asked for. Nothing of it was kept.",
  ],
  LANE_INTERRUPTED: [
    'refused',
    'The call was stopped: the lane was disconnected, the caller left or the daemon is stopping.',
  ],
  BUDGET_EXHAUSTED: [
    'human_turn_required',
    "The next call could cost more than is left of the lane's budget. `dory lane budget` raises it, once the person approves.",
  ],
} as const satisfies ErrorCodes;
