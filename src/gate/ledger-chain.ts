import { createHmac } from 'node:crypto';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';

/** One disclosure as it is stored. It holds ids and no text, so erasing an atom leaves it whole. */
export interface LedgerEntry {
  seq: number;
  ref: string;
  at: number;
  assistant: string;
  route: string;
  verb: string;
  conversation: string | null;
  labels: number;
  /** Separated by spaces. */
  atom_ids: string;
  previous: string;
  mac: string;
}

export type ChainLink = Pick<LedgerEntry, 'seq' | 'mac'>;

export const CHAIN_START: ChainLink = { seq: 0, mac: '' };

function mac(key: Buffer, fields: unknown[]): string {
  return createHmac('sha256', key).update(JSON.stringify(fields)).digest('base64url');
}

export function entryMac(key: Buffer, entry: Omit<LedgerEntry, 'mac'>): string {
  const { seq, ref, at, assistant, route, verb, conversation, labels, atom_ids, previous } = entry;
  return mac(key, ['entry', seq, ref, at, assistant, route, verb, conversation, labels, atom_ids, previous]);
}

function headSeal(key: Buffer, link: ChainLink): string {
  return mac(key, ['head', link.seq, link.mac]);
}

/** Null when the file is missing, damaged or not sealed with this key. */
export function readHead(path: string, key: Buffer): ChainLink | null {
  try {
    const head = JSON.parse(readFileSync(path, 'utf8')) as ChainLink & { seal: string };
    return head.seal === headSeal(key, head) ? { seq: head.seq, mac: head.mac } : null;
  } catch {
    return null;
  }
}

export function writeHead(path: string, key: Buffer, link: ChainLink): void {
  const head = { seq: link.seq, mac: link.mac, seal: headSeal(key, link) };
  writeFileSync(`${path}.new`, `${JSON.stringify(head)}\n`, { mode: 0o600, flush: true });
  renameSync(`${path}.new`, path);
}
