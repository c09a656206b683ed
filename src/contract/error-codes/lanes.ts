import type { ErrorCodes } from '../error-codes.ts';

export const LANE_ERRORS = {
  MODEL_UNAVAILABLE: [
    'refused',
    'A model could not be downloaded or loaded. `dory model fetch` tries again; DORY_MODELS names a folder with a copy.',
  ],
} as const satisfies ErrorCodes;
