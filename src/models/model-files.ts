import { createHash, randomUUID } from 'node:crypto';
import { type Stats, statSync } from 'node:fs';
import { mkdir, open, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { anyoneRuns, DoryError } from '../contract/errors.ts';
import { type Model, type ModelFile, modelFiles } from './catalogue.ts';

const CAUSES = {
  missing: 'is not in the models folder',
  damaged: 'has a file that fails its checksum',
  unloadable: 'cannot be run on this machine',
  no_runtime:
    'cannot be started, because the program that runs Dory has been deleted. Install it again, and restart doryd',
  stopped: 'was stopped before it answered',
  offline: 'could not be downloaded: the hub cannot be reached',
  refused: 'could not be downloaded: the hub does not serve it',
  stalled: 'could not be downloaded: the hub stopped sending',
  checksum: 'could not be downloaded: what the hub sent fails its checksum',
  unwritable: 'could not be written to the models folder',
  cancelled: 'was not downloaded: the download was cancelled',
} as const;

/** The `details.cause` of MODEL_UNAVAILABLE. */
export type ModelFailure = keyof typeof CAUSES;

export function modelUnavailable(model: Model, cause: ModelFailure): DoryError {
  return new DoryError('MODEL_UNAVAILABLE', `The model ${model.name} ${CAUSES[cause]}.`, {
    details: { model: model.name, cause },
    remediation: ['unloadable', 'no_runtime', 'stopped'].includes(cause)
      ? []
      : [anyoneRuns('install', 'model', 'fetch')],
  });
}

const STALL_MS = 10_000;
/** A live download writes at least every STALL_MS, so a partial file this old was left by a killed process. */
const ABANDONED_MS = 10 * 60_000;

interface FetchOptions {
  onProgress?(doneBytes: number, totalBytes: number): void;
  signal?: AbortSignal;
}

export function modelPath(modelsDir: string, model: Model, file: ModelFile): string {
  return join(modelsDir, model.name, file.path);
}

/** Judges by the files' sizes alone. Checksums are verified by `fetchModel` and on each load. */
export function modelIsPresent(modelsDir: string, model: Model): boolean {
  return modelFiles(model).every((file) => statOf(modelPath(modelsDir, model, file))?.size === file.size);
}

/** A value that changes whenever one of the model's files does. Null while a file is missing. */
export function modelStamp(modelsDir: string, model: Model): string | null {
  const stats = modelFiles(model).map((file) => statOf(modelPath(modelsDir, model, file)));
  return stats.includes(null) ? null : stats.map((file) => `${file?.ino}:${file?.ctimeMs}`).join();
}

export async function fileIsSound(path: string, file: ModelFile): Promise<boolean> {
  if (statOf(path)?.size !== file.size) return false;
  const handle = await open(path).catch(() => null);
  if (!handle) return false;
  try {
    // One buffer for the whole file: a stream's chunks would stay resident until the next collection.
    const buffer = Buffer.allocUnsafe(1 << 18);
    const hash = createHash('sha256');
    for (;;) {
      const { bytesRead } = await handle.read(buffer, 0, buffer.length);
      if (bytesRead === 0) return hash.digest('hex') === file.sha256;
      hash.update(buffer.subarray(0, bytesRead));
    }
  } finally {
    await handle.close();
  }
}

/** Downloads the files that are missing or damaged. Each appears whole or not at all, so daemons may share a folder. */
export async function fetchModel(modelsDir: string, model: Model, options: FetchOptions = {}): Promise<void> {
  const total = modelFiles(model).reduce((sum, file) => sum + file.size, 0);
  let done = 0;
  const advance = (bytes: number): void => {
    done += bytes;
    options.onProgress?.(done, total);
  };
  for (const file of modelFiles(model)) {
    const path = modelPath(modelsDir, model, file);
    if (await fileIsSound(path, file)) {
      advance(file.size);
      continue;
    }
    const partial = `${path}.${randomUUID()}.partial`;
    try {
      await mkdir(dirname(path), { recursive: true });
      await removeAbandoned(path);
      await writeFile(partial, download(model, file, advance, options.signal));
      await rename(partial, path);
    } catch (error) {
      await rm(partial, { force: true }).catch(() => {});
      throw error instanceof DoryError ? error : modelUnavailable(model, 'unwritable');
    }
  }
}

async function* download(
  model: Model,
  file: ModelFile,
  advance: (bytes: number) => void,
  cancel: AbortSignal | undefined,
): AsyncGenerator<Uint8Array> {
  const hub = (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/$/, '');
  const stall = new AbortController();
  const watchdog = setTimeout(() => stall.abort(), STALL_MS);
  try {
    const signal = AbortSignal.any(cancel ? [cancel, stall.signal] : [stall.signal]);
    const response = await fetch(`${hub}/${model.name}/resolve/${model.revision}/${file.path}`, { signal });
    if (!response.ok || !response.body) throw modelUnavailable(model, 'refused');
    const hash = createHash('sha256');
    let size = 0;
    for await (const chunk of response.body) {
      watchdog.refresh();
      size += chunk.length;
      if (size > file.size) throw modelUnavailable(model, 'checksum');
      hash.update(chunk);
      advance(chunk.length);
      yield chunk;
    }
    if (hash.digest('hex') !== file.sha256) throw modelUnavailable(model, 'checksum');
  } catch (error) {
    if (error instanceof DoryError) throw error;
    throw modelUnavailable(model, cancel?.aborted ? 'cancelled' : stall.signal.aborted ? 'stalled' : 'offline');
  } finally {
    clearTimeout(watchdog);
    stall.abort();
  }
}

async function removeAbandoned(path: string): Promise<void> {
  for (const name of await readdir(dirname(path))) {
    if (!name.startsWith(`${basename(path)}.`) || !name.endsWith('.partial')) continue;
    const partial = join(dirname(path), name);
    if (Date.now() - (statOf(partial)?.mtimeMs ?? 0) > ABANDONED_MS) await rm(partial, { force: true });
  }
}

function statOf(path: string): Stats | null {
  try {
    const stats = statSync(path);
    return stats.isFile() ? stats : null;
  } catch {
    return null;
  }
}
