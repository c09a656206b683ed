// The folder that the person's own tool carries. Anything may be in it, in any state of arriving.
import { open, readdir, readFile, rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import type { SyncCause } from '../contract/sync-words.ts';
import { refusalOf } from '../platform/refusals.ts';
import { decrypt, encrypt, hashOf } from './ciphers.ts';
import type { BatchFile } from './records.ts';

/** It also finds a carrier's duplicate, such as `<name> (1)`, and iCloud's placeholder, `.<name>.icloud`. */
const NAMED = /^\.?([0-9a-f]{32})(?![0-9a-f])/;
const LARGEST_FILE = 64 << 20;

export type FileTrouble = Extract<SyncCause, 'missing' | 'incomplete' | 'damaged' | 'evicted' | 'newer_format'>;

function placeholderOf(name: string): string {
  return `.${name}.icloud`;
}

/** The folder as it was listed at one moment, with what this machine has written and deleted since. */
export class SharedFolder {
  readonly #path: string;
  /** For each name, the entries that may hold that file. */
  readonly #entries = new Map<string, string[]>();

  private constructor(path: string, entries: readonly string[]) {
    this.#path = path;
    for (const entry of entries.toSorted((first, second) => first.length - second.length)) {
      const name = NAMED.exec(entry)?.[1];
      if (name) this.#entries.set(name, [...(this.#entries.get(name) ?? []), entry]);
    }
  }

  static async list(path: string): Promise<SharedFolder> {
    const files = (await readdir(path, { withFileTypes: true })).filter((entry) => entry.isFile());
    return new SharedFolder(
      path,
      files.map(({ name }) => name),
    );
  }

  get names(): string[] {
    return [...this.#entries.keys()].sort();
  }

  has(name: string): boolean {
    return this.#entries.get(name)?.some((entry) => entry === name || entry === placeholderOf(name)) ?? false;
  }

  /** The lines of the first copy that is whole. */
  async read(file: Pick<BatchFile, 'name' | 'key'> & Partial<BatchFile>): Promise<string[] | FileTrouble> {
    let trouble: FileTrouble | undefined;
    for (const entry of this.#entries.get(file.name) ?? []) {
      const content = entry === placeholderOf(file.name) ? 'evicted' : await this.#open(entry, file);
      if (typeof content !== 'string') return (await promisify(gunzip)(content)).toString().split('\n');
      trouble ??= content;
    }
    return trouble ?? 'missing';
  }

  /** The file has its name only once it is whole. */
  async write(name: string, key: string, lines: readonly string[]): Promise<Omit<BatchFile, 'personal'>> {
    const bytes = encrypt(key, name, await promisify(gzip)(lines.join('\n'), { level: 1 }));
    const unfinished = join(this.#path, `.${name}.tmp`);
    const file = await open(unfinished, 'w', 0o600);
    try {
      await file.writeFile(bytes);
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(unfinished, join(this.#path, name));
    this.#entries.set(name, [name]);
    return { name, key, hash: hashOf(bytes), bytes: bytes.length };
  }

  async remove(names: readonly string[]): Promise<void> {
    for (const name of names) {
      for (const entry of this.#entries.get(name) ?? []) await rm(join(this.#path, entry), { force: true });
      this.#entries.delete(name);
    }
  }

  async #open(entry: string, file: Parameters<SharedFolder['read']>[0]): Promise<Buffer | FileTrouble> {
    const path = join(this.#path, entry);
    try {
      const { size } = await stat(path);
      if (size < (file.bytes ?? 0)) return 'incomplete';
      if (size > (file.bytes ?? LARGEST_FILE)) return 'damaged';
      const bytes = await readFile(path);
      return file.hash && hashOf(bytes) !== file.hash ? 'damaged' : decrypt(file.key, file.name, bytes);
    } catch (error) {
      return refusalOf(error).cause === 'missing' ? 'missing' : 'evicted';
    }
  }
}
