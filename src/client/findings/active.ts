// The checks of `dory doctor --active`, which read everything and so take longer the more Dory holds.
import type { Finding } from '../../contract/answers/setup.ts';
import type { Check } from '../../contract/checks.ts';
import { anyoneRuns, personRuns } from '../../contract/errors.ts';
import type { Client } from '../client.ts';
import { fault, finding } from './finding.ts';

const ACTIVE: Partial<Record<Check, (client: Client) => Promise<Finding | null>>> = {
  async ledger(client) {
    const { entries } = await client.ask('ledger verify', {}, 0);
    return finding('ledger', 'ok', `The ledger verifies, to entry ${entries}.`);
  },
  async backup(client) {
    const [newest] = (await client.ask('backup list', {})).backups;
    if (!newest) return null;
    const create = anyoneRuns('install', 'backup', 'create');
    return client.ask('backup verify', { backup: newest.backup_id }).then(
      ({ ok }) =>
        ok
          ? finding('backup', 'ok', 'The newest backup opens, and every page of it reads.')
          : finding('backup', 'broken', 'The newest backup cannot be opened and read whole.', create),
      (error: unknown) => fault('backup', error, create),
    );
  },
  async index(client) {
    const { needed, found } = await client.ask('repair indexes', {});
    if (!needed) return finding('index', 'ok', found);
    return finding('index', 'broken', found, anyoneRuns('install', 'repair', 'indexes', '--apply'));
  },
};

export async function activeFindings(client: Client, checks: readonly Check[]): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const check of checks) {
    const help = personRuns('read', 'support', 'bundle');
    const found = await ACTIVE[check]?.(client).catch((error: unknown) => fault(check, error, help));
    if (found) findings.push(found);
  }
  return findings;
}
