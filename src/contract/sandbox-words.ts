export const NETWORK_MODES = ['none', 'outbound', 'full'] as const;

/** Why a command is no longer running. */
export const ENDINGS = ['exited', 'timeout', 'expired', 'killed', 'interrupted', 'not_started', 'lost'] as const;
export type Ending = (typeof ENDINGS)[number];

export const ENDING_TEXTS: Record<Ending, string> = {
  exited: 'exited',
  timeout: 'was ended at its time limit',
  expired: 'was ended, as its sandbox expired',
  killed: 'was ended, as its sandbox was killed',
  interrupted: 'was interrupted',
  not_started: 'did not start',
  lost: 'lost its caller',
};

export const LIMITS = [
  'timeout_seconds',
  'cpu_seconds',
  'memory_mb',
  'disk_mb',
  'processes',
  'open_files',
  'output_bytes',
] as const;
export type Limit = (typeof LIMITS)[number];

export function mountText({ source, target, mode }: { source: string; target: string; mode: 'ro' | 'rw' }): string {
  return `${source}${target === source ? '' : ` as ${target}`} (${mode === 'rw' ? 'writable' : 'read-only'})`;
}

export function networkText({ mode, allow }: { mode: (typeof NETWORK_MODES)[number]; allow: string[] }): string {
  return [...(mode === 'full' ? ['every public address'] : []), ...allow].join(', ') || 'none';
}
