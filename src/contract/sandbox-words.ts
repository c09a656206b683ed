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

export const FREQUENCIES = ['hourly', 'daily', 'weekly'] as const;
export type Frequency = (typeof FREQUENCIES)[number];

/** Why a kept sandbox was backed up. */
export const BUNDLE_REASONS = ['scheduled', 'requested', 'restore'] as const;
export type BundleReason = (typeof BUNDLE_REASONS)[number];

/** Why something in a sandbox's home is not in its bundle. */
export const LEFT_OUT = ['special', 'linked_outside', 'unreadable', 'too_deep', 'too_sparse'] as const;
export type LeftOut = (typeof LEFT_OUT)[number];

const LEFT_OUT_TEXTS: Record<LeftOut, string> = {
  special: 'sockets, pipes or devices',
  linked_outside: 'files with a hard link outside the home',
  unreadable: 'files or folders that their owner may not read',
  too_deep: 'paths that are too long or too deep',
  too_sparse: 'huge sparse files',
};

export function passedOverText(bundleIds: readonly string[]): string {
  return `A newer bundle may be among those that cannot be read: ${bundleIds.join(', ')}.`;
}

export function leftOutText(leftOut: readonly { reason: LeftOut; entries: number }[]): string {
  return leftOut.map(({ reason, entries }) => `${LEFT_OUT_TEXTS[reason]} (${entries})`).join('; ');
}
