import { statSync } from 'node:fs';
import { commandText } from '../contract/plain-text.ts';
import { installRoot } from '../platform/package-files.ts';
import { isWithin } from '../platform/paths.ts';
import { realPath } from '../platform/repository.ts';
import { mountHolding } from './mounts.ts';
import type { RunPlan } from './plan.ts';

/** The words that follow the last mount in the engine's command. */
const AFTER_MOUNTS = ' --dev /dev --unshare-pid ';

/** The hidden paths that lie beneath a mount, and not within another hidden path there. */
export function hiddenInMounts({ hidden, manifest }: RunPlan): string[] {
  return hidden.filter((path) => {
    const mount = mountHolding(manifest.mounts, path);
    return mount && !hidden.some((outer) => outer !== path && isWithin(path, outer) && isWithin(outer, mount.source));
  });
}

/**
 * The engine covers a hidden folder with an empty one in memory, where a write succeeds and is lost, and where git
 * finds its files deleted. This makes the cover read-only. It also takes away the right to search it, so that a path
 * inside is refused instead of missing, while a walk of the tree still passes.
 */
export function withClosedMasks(command: string, plan: RunPlan): string {
  const { disk, manifest, sshSocket } = plan;
  const sources = manifest.mounts.map(({ source }) => source);
  const shown = [disk.folder, installRoot, process.execPath, ...sources, ...(sshSocket ? [sshSocket] : [])].map(
    realPath,
  );
  const words = hiddenInMounts(plan)
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory())
    .flatMap((folder) => [
      ...(shown.some((path) => isWithin(path, folder)) ? [] : ['--chmod', '0444', folder]),
      ...['--remount-ro', folder],
    ]);
  if (words.length === 0) return command;
  const at = command.indexOf(AFTER_MOUNTS);
  if (at < 0) throw new Error('its hidden folders cannot be made read-only');
  return `${command.slice(0, at)} ${commandText(words)}${command.slice(at)}`;
}
