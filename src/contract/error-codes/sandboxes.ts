import type { ErrorCodes } from '../error-codes.ts';

export const SANDBOX_ERRORS = {} as const satisfies ErrorCodes;
