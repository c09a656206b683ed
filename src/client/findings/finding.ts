import type { Finding } from '../../contract/answers/setup.ts';
import type { Check } from '../../contract/checks.ts';
import { asDoryError, personRuns, type Remedy } from '../../contract/errors.ts';

export const RESTART: Remedy = personRuns('install', 'daemon', 'restart');

export function finding(check: Check, state: Finding['state'], detail: string, ...remediation: Remedy[]): Finding {
  return { check, assistant: null, state, code: null, detail, elapsed_ms: null, remediation };
}

/** An error as a finding, under its own code. `otherwise` is the remedy for one that names none. */
export function fault(check: Check, error: unknown, ...otherwise: Remedy[]): Finding {
  const { code, message, hint, remediation } = asDoryError(error).body;
  const detail = [message, hint].filter(Boolean).join(' ');
  return { ...finding(check, 'broken', detail, ...(remediation.length > 0 ? remediation : otherwise)), code };
}
