import type { Settings } from '../store/store.ts';

const HOLD = 'restored backup awaits approval';

/** When the backup was taken, if the store is one that was restored and that the person has yet to accept. */
export function heldSince(settings: Settings): number | undefined {
  return settings.setting<number>(HOLD);
}

export function isHeldAmong(settings: ReadonlyMap<string, unknown>): boolean {
  return settings.has(HOLD);
}

/** While a store is held, every reach is empty. */
export function hold(settings: Settings, backupTakenAt: number): void {
  settings.setSetting(HOLD, backupTakenAt);
}

export function release(settings: Settings): void {
  settings.dropSetting(HOLD);
}
