import { createHash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { DoryError } from '../contract/errors.ts';
import type { Paths } from '../platform/paths.ts';
import type { FolderVariables, Supported } from './adapter.ts';
import { readText, touching } from './configs/files.ts';
import type { InstalledConfig } from './configs/rewrite.ts';

/** What setup wrote into one folder of one assistant. A person with two profiles has two. */
export interface Receipt {
  name: Supported;
  folder: string;
  places: FolderVariables;
  configs: InstalledConfig[];
  /** The folders that setup made. */
  folders: string[];
}

export function receiptPath({ receipts }: Paths, { name, folder }: Pick<Receipt, 'name' | 'folder'>): string {
  return join(receipts, `${name}.${createHash('sha256').update(folder).digest('hex').slice(0, 8)}.json`);
}

function readReceipt(path: string): Receipt {
  const text = readText(path);
  try {
    const receipt = JSON.parse(text ?? '') as Receipt;
    if (receipt.places.HOME && receipt.folders && receipt.configs.every(({ memo }) => memo.displaced)) return receipt;
  } catch {}
  throw new DoryError('CONFIG_UNUSABLE', `${path}, where setup records what it wrote, is damaged.`, {
    hint: 'Delete it and run setup again. Uninstalling may then leave an empty key or folder behind.',
    details: { file: path },
  });
}

export function readReceipts({ receipts: folder }: Paths): Receipt[] {
  const names = existsSync(folder) ? touching(folder, () => readdirSync(folder)) : [];
  return names
    .filter((name) => name.endsWith('.json'))
    .sort()
    .map((name) => readReceipt(join(folder, name)));
}
