import type { Answer } from './verb-table.ts';

type Repair = Answer<'repair socket'>;

/** What a repair found, and the steps that would mend it. Without steps, nothing is wrong. */
export interface Diagnosis {
  found: string;
  actions: string[];
  mend?(): unknown;
}

/**
 * Carries out a diagnosis if `apply` is set, and reports it. Every repair goes through here, so a dry run never changes
 * anything.
 */
export async function repaired(
  target: Repair['target'],
  { found, actions, mend }: Diagnosis,
  apply = false,
): Promise<Repair> {
  const needed = actions.length > 0;
  if (needed && apply) await mend?.();
  const applied = needed && apply;
  return { schema: 'dev.dory.repair', version: 1, target, dry_run: !apply, needed, applied, found, actions };
}
