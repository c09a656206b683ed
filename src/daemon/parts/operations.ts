import { memoryState } from '../../handlers/status.ts';
import { ClockWatch } from '../../platform/clock-watch.ts';
import { RateLimits } from '../rate-limits.ts';
import type { Base, Services } from '../services.ts';
import { Traffic } from '../traffic.ts';

export interface OperationsPart {
  allowances: RateLimits;
  traffic: Traffic;
  clockWatch: ClockWatch;
  /** Aborted as the services close. */
  closing: AbortController;
}

export function openOperations({ clock, log }: Base): OperationsPart {
  const clockWatch = new ClockWatch(clock, log);
  return { allowances: new RateLimits(), traffic: new Traffic(), clockWatch, closing: new AbortController() };
}

/** Notes each time that memory comes to rest with something changed. */
async function noteIdleness(services: Services): Promise<void> {
  const { progress, memory, log, closing } = services;
  let seen = memory.atoms.columns.version;
  const settled = (): boolean => memory.atoms.columns.version !== seen && memoryState(services) === 'idle';
  while ((await progress.until(settled, { cancel: closing.signal })) && !closing.signal.aborted) {
    seen = memory.atoms.columns.version;
    log.note('memory idle');
  }
}

export function startOperations(services: Services): void {
  services.clockWatch.look();
  noteIdleness(services).catch((error: unknown) => services.log.failure('watching memory failed', error));
}

export async function stopOperations({ closing }: Services): Promise<void> {
  closing.abort();
}
