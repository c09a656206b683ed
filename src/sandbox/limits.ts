import type { Manifest } from '../contract/answers/sandboxes.ts';
import { DoryError } from '../contract/errors.ts';
import { LIMITS, type Limit } from '../contract/sandbox-words.ts';
import type { Input } from '../contract/verb-table.ts';
import { ON_LINUX } from './places.ts';

export type Limits = Manifest['limits'];

const DEFAULT_SECONDS = 3600;
const DEFAULT_OUTPUT_BYTES = 1 << 20;

export function notEnforced(): Manifest['not_enforced'] {
  if (!ON_LINUX) {
    return [
      { limit: 'memory_mb', reason: "macOS does not enforce a limit on a process's memory" },
      { limit: 'processes', reason: "macOS counts all of a user's processes together" },
    ];
  }
  const reason = 'Linux does not count the processes that root starts';
  return process.getuid?.() === 0 ? [{ limit: 'processes', reason }] : [];
}

export function enforcement(): Manifest['enforcement'] {
  return {
    timeout_seconds: ON_LINUX ? 'sandbox' : 'process_group',
    cpu_seconds: 'each_process',
    memory_mb: 'each_process',
    disk_mb: 'each_file',
    processes: 'sandbox',
    open_files: 'each_process',
    output_bytes: 'each_stream',
    ...Object.fromEntries(notEnforced().map(({ limit }) => [limit, 'none'])),
  };
}

export function readLimits(input: Input<'sandbox begin'>): Limits {
  const limits: Limits = {
    timeout_seconds: input.timeout ?? null,
    cpu_seconds: input.cpuSeconds ?? null,
    memory_mb: input.memoryMb ?? null,
    disk_mb: input.diskMb ?? null,
    processes: input.processes ?? null,
    open_files: input.openFiles ?? null,
    output_bytes: input.outputBytes ?? null,
  };
  const unmet = notEnforced().find(({ limit }) => limits[limit] !== null);
  if (!unmet) return limits;
  const flag = `--${unmet.limit.replace('_', '-')}`;
  throw new DoryError('SANDBOX_CANNOT_HONOUR', `${flag} cannot be honoured: ${unmet.reason}.`);
}

/** `terminal`: the command has the caller's. `relayed`: its output is passed on. `captured`: it is kept for the answer. */
export type Streams = 'terminal' | 'relayed' | 'captured';

export function limitsOfRun(own: Limits, { timeout, outputBytes }: Input<'sandbox begin'>, streams: Streams): Limits {
  const seconds = timeout ?? own.timeout_seconds;
  const bytes = outputBytes ?? own.output_bytes;
  if (streams === 'terminal') return { ...own, timeout_seconds: seconds, output_bytes: null };
  return {
    ...own,
    timeout_seconds: seconds ?? DEFAULT_SECONDS,
    output_bytes: bytes ?? (streams === 'captured' ? DEFAULT_OUTPUT_BYTES : null),
  };
}

/** Bash's option for each, and how many of its units make one of the limit's. */
const ULIMITS: Partial<Record<Limit, [string, number]>> = {
  cpu_seconds: ['-t', 1],
  // Memory is limited with -d and not -v, because Node and Go reserve far more addresses than they use.
  memory_mb: ['-d', 1024],
  disk_mb: ['-f', 1024],
  processes: ['-u', 1],
  open_files: ['-n', 1],
};

/** The `ulimit` commands for these limits. Each sets the hard limit too, so that the command cannot raise it. */
export function ulimitLines(limits: Limits): string[] {
  return LIMITS.flatMap((limit) => {
    const [ulimit, value] = [ULIMITS[limit], limits[limit]];
    return ulimit && value !== null ? [`ulimit ${ulimit[0]} ${value * ulimit[1]}`] : [];
  });
}
