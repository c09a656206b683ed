import type { ErrorBody, Remedy } from './answers/error.ts';
import type { Effect } from './effects.ts';
import { ERROR_CODES, type ErrorCode } from './error-codes.ts';

export type { ErrorBody, Remedy };

type Particulars = Partial<Pick<ErrorBody, 'retry_after_ms' | 'remediation' | 'hint' | 'human_action' | 'details'>>;

export class DoryError extends Error {
  readonly body: ErrorBody;

  constructor(code: ErrorCode, message: string, particulars: Particulars = {}) {
    super(message);
    const [errorClass] = ERROR_CODES[code];
    const retryable = errorClass === 'transient';
    this.body = {
      contract: 'dory-error/2',
      code,
      class: errorClass,
      message,
      retryable,
      retry_after_ms: retryable ? 500 : null,
      remediation: [],
      hint: null,
      explain: `dory help error ${code}`,
      human_action: null,
      details: {},
      ...particulars,
    };
  }

  get code(): ErrorCode {
    return this.body.code;
  }

  /** A code from a newer daemon keeps its own body, which carries the class. */
  static fromBody(body: ErrorBody): DoryError {
    const error = new DoryError('INTERNAL', body.message);
    Object.assign(error.body, body);
    return error;
  }
}

/** A step that only the person may take. */
export function personRuns(effect: Effect, ...words: string[]): Remedy {
  return { argv: ['dory', ...words], effect, requires_human: true };
}

export function anyoneRuns(effect: Effect, ...words: string[]): Remedy {
  return { argv: ['dory', ...words], effect, requires_human: false };
}

/** The `ENOENT` or `SQLITE_FULL` of a failure. Its message could quote a path or a text, and this cannot. */
export function systemCode(error: unknown): string {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === 'string' ? code : 'UNKNOWN';
}

export function asDoryError(error: unknown): DoryError {
  if (error instanceof DoryError) return error;
  const cause = systemCode(error);
  return cause.startsWith('SQLITE_')
    ? new DoryError('STORE_FAILED', `The store could not be read or written (${cause}).`, { details: { cause } })
    : new DoryError('INTERNAL', 'Dory failed unexpectedly.', { details: { cause } });
}
