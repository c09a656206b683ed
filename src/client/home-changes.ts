import { existsSync, watch } from 'node:fs';
import { connect } from 'node:net';
import { dirname } from 'node:path';

/** A watch can be refused, and macOS drops what happens just as one begins. */
const BACKSTOP_MS = 2000;
/** Written to with every disclosure, which changes nothing that is waited for here. */
const BUSY_FILES = /^(store\.db|ledger\.head)/;

/** Calls `wake` when the home changes or appears, and when the daemon ends. Returns what stops that. */
function observe(socket: string, wake: () => void): () => void {
  let folder = dirname(socket);
  while (!existsSync(folder)) folder = dirname(folder);
  const timer = setTimeout(wake, BACKSTOP_MS);
  // A killed daemon changes no file, but its connections close.
  const line = connect(socket).on('error', () => {});
  line.on('connect', () => line.on('close', wake).resume());
  let watcher: ReturnType<typeof watch> | undefined;
  try {
    watcher = watch(folder, (_event, name) => BUSY_FILES.test(name ?? '') || wake()).on('error', wake);
  } catch {}
  return () => {
    clearTimeout(timer);
    line.destroy();
    watcher?.close();
  };
}

/** True once the condition holds, false if the signal comes first. It is asked again whenever the home changes. */
export async function whenChanged(
  socket: string,
  holds: () => boolean | Promise<boolean>,
  signal: AbortSignal,
): Promise<boolean> {
  for (;;) {
    let wake = (): void => {};
    const woken = new Promise<void>((resolve) => {
      wake = resolve;
    });
    const stop = observe(socket, wake);
    signal.addEventListener('abort', wake);
    try {
      if (await holds()) return true;
      if (signal.aborted) return false;
      await woken;
    } finally {
      signal.removeEventListener('abort', wake);
      stop();
    }
  }
}
