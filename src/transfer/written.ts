import type { Store } from '../store/store.ts';

const SETTING = 'exports written';

/** Where exports were written, so that no sandbox is shown one. */
export function exportsWritten(store: Store): string[] {
  return store.setting<string[]>(SETTING) ?? [];
}

export function noteExport(store: Store, path: string): void {
  store.setSetting(SETTING, [...new Set([...exportsWritten(store), path])]);
}
