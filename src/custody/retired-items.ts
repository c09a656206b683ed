// The Keychain items of keys that were replaced. macOS does not let one binary delete the item of another, as after an
// upgrade of Node, so each is listed in store.key.retired until it is known to be gone.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { commandText, plainText } from '../contract/plain-text.ts';
import { TRIAL_ITEM } from '../contract/verbs/consent.ts';
import { writeDurably } from '../platform/durable-files.ts';
import { loadMac } from '../platform/mac.ts';
import type { Paths } from '../platform/paths.ts';
import { answersPromptly, type Keeper, keeperOnFile } from './keeper.ts';

function accountsOf(keeper: Keeper): string[] {
  return keeper.protection === 'keychain' ? [keeper.account] : [];
}

/** The item in use is never among them, whatever the file says. */
export function retiredItems(paths: Paths): string[] {
  if (!existsSync(paths.retiredKeys)) return [];
  const inUse = accountsOf(keeperOnFile(paths));
  return readFileSync(paths.retiredKeys, 'utf8')
    .split('\n')
    .filter((account) => account !== '' && !inUse.includes(account));
}

function list(paths: Paths, accounts: string[]): void {
  if (accounts.length === 0) rmSync(paths.retiredKeys, { force: true });
  else writeDurably(paths.retiredKeys, `${[...new Set(accounts)].join('\n')}\n`);
}

/** Lists the keeper's item, if it has one, for `deleteRetired`. */
export function retire(paths: Paths, keeper: Keeper): void {
  if (keeper.protection === 'keychain') list(paths, [...retiredItems(paths), keeper.account]);
}

/** Resolves with whether this machine is now without the item. */
async function deleteItem(account: string): Promise<boolean> {
  const { mac } = await loadMac();
  if (!mac) return process.platform !== 'darwin';
  return ['done', 'missing'].includes((await mac.deleteKeychain(account)).state);
}

/** Deletes the listed items that it can. It never rejects, and goes on in the background if macOS shows a dialog. */
export async function deleteRetired(paths: Paths): Promise<void> {
  const deleteEach = async (): Promise<void> => {
    for (const account of retiredItems(paths)) {
      if (!(await deleteItem(account))) continue;
      const left = retiredItems(paths).filter((other) => other !== account);
      list(paths, left);
    }
  };
  await answersPromptly(deleteEach());
}

export function undeletedText(account: string): string {
  const command = commandText(['security', 'delete-generic-password', '-s', TRIAL_ITEM.service, '-a', account]);
  return (
    'A Keychain item could not be deleted, so its key is not gone, and opens any copy of the store that was made under it. ' +
    `Delete the item in Keychain Access, or with \`${plainText(command)}\`.`
  );
}

/** Deletes the item in use and the retired ones, for an erasure. Resolves with a sentence on each that stays. */
export async function deleteEveryItem(paths: Paths): Promise<string[]> {
  const left: string[] = [];
  for (const account of [...accountsOf(keeperOnFile(paths)), ...retiredItems(paths)])
    if (!(await deleteItem(account))) left.push(undeletedText(account));
  return left;
}
