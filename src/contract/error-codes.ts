import { CONSENT_ERRORS } from './error-codes/consent.ts';
import { IMPORT_ERRORS } from './error-codes/imports.ts';
import { INSTALLATION_ERRORS } from './error-codes/installation.ts';
import { KEY_ERRORS } from './error-codes/keys.ts';
import { LANE_ERRORS } from './error-codes/lanes.ts';
import { OPERATION_ERRORS } from './error-codes/operations.ts';
import { SANDBOX_ERRORS } from './error-codes/sandboxes.ts';
import { SETUP_ERRORS } from './error-codes/setup.ts';
import { SOURCE_ERRORS } from './error-codes/sources.ts';

/** `dory-cli-exit/2`. An error's `class` is one of these words. */
export const EXIT_CODES = {
  ok: 0,
  refused: 1,
  usage: 2,
  daemon_unreachable: 3,
  human_turn_required: 4,
  transient: 5,
} as const;

type ErrorClass = Exclude<keyof typeof EXIT_CODES, 'ok'>;

/** Each code with its class and the text of `dory help error <code>`. */
export type ErrorCodes = Record<string, readonly [ErrorClass, string]>;

export const ERROR_CODES = {
  ...OPERATION_ERRORS,
  ...KEY_ERRORS,
  ...CONSENT_ERRORS,
  ...SOURCE_ERRORS,
  ...IMPORT_ERRORS,
  ...LANE_ERRORS,
  ...SANDBOX_ERRORS,
  ...SETUP_ERRORS,
  ...INSTALLATION_ERRORS,
};

export type ErrorCode = keyof typeof ERROR_CODES;
