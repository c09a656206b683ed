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

  /**
   * Rebuilds an error from the wire. A code that only a newer daemon knows still works, since the body carries its
   * class.
   */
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

/** The remedies of these faults, without repeats. */
export function remediesOf(faults: { remediation: Remedy[] }[]): Remedy[] {
  return [
    ...new Map(faults.flatMap(({ remediation }) => remediation).map((each) => [String(each.argv), each])).values(),
  ];
}

/**
 * A failure's code, such as `ENOENT` or `SQLITE_FULL`. Unlike its message, the code cannot quote a path or memory text.
 */
export function systemCode(error: unknown): string {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === 'string' ? code : 'UNKNOWN';
}

const CHECK_AGAIN = anyoneRuns('read', 'doctor', '--only', 'store');

export function diskFull(cause: string): DoryError {
  return new DoryError('DISK_FULL', 'The disk is full. What Dory held is safe, and nothing was said unrecorded.', {
    hint: 'Free some space on that disk, and try again. A running doryd needs no restart.',
    remediation: [CHECK_AGAIN],
    details: { cause },
  });
}

export function homeReadOnly(cause: string): DoryError {
  return new DoryError('HOME_READ_ONLY', 'The Dory home cannot be written, so nothing can be kept or said.', {
    hint: 'Make it writable, or copy it to a disk that is and name the copy in DORY_HOME. Then restart doryd.',
    remediation: [personRuns('install', 'daemon', 'restart')],
    details: { cause },
  });
}

export function asDoryError(error: unknown): DoryError {
  if (error instanceof DoryError) return error;
  const cause = systemCode(error);
  const details = { cause };
  if (['SQLITE_FULL', 'SQLITE_IOERR_SHMSIZE', 'ENOSPC', 'EDQUOT'].includes(cause)) return diskFull(cause);
  if (cause === 'EROFS' || cause.startsWith('SQLITE_READONLY')) return homeReadOnly(cause);
  if (cause.startsWith('SQLITE_CORRUPT')) {
    const remediation = [personRuns('widen', 'backup', 'restore')];
    return new DoryError('STORE_DAMAGED', `Part of the store is damaged (${cause}).`, { remediation, details });
  }
  return cause.startsWith('SQLITE_')
    ? new DoryError('STORE_FAILED', `The store could not be read or written (${cause}).`, { details })
    : new DoryError('INTERNAL', 'Dory failed unexpectedly.', { details });
}

/** Whether the store is shut only until the person answers a Keychain dialog. */
export function isKeychainWait({ code, details }: Partial<ErrorBody>): boolean {
  return code === 'KEYCHAIN_UNAVAILABLE' && details?.cause === 'waiting';
}
