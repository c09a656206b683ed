import type { ChainLink, LedgerEntry } from '../../gate/ledger-chain.ts';
import { Permissions } from '../../gate/sharing.ts';
import { CARRIED_MEMORY } from '../../memory/carried.ts';
import { applyingRows, type Carry, insertRows, liveRowsOnly, rowsOfBoth } from '../../store/carry.ts';
import type { Remains } from '../../store/remains.ts';
import type { Store } from '../../store/store.ts';
import type { Unsettled } from './settling.ts';

const RULES: Carry<object, Unsettled> = {
  ...rowsOfBoth('never-say rules', 'rules'),
  apply(restored, rows, unsettled) {
    unsettled.newRules = insertRows(restored, 'rules', rows).length > 0;
  },
};

const STATEMENTS: Carry<object, Unsettled> = {
  ...rowsOfBoth('never-say rules', 'rule_statements'),
  apply(restored, rows, unsettled) {
    if (insertRows(restored, 'rule_statements', rows).length > 0) unsettled.newRules = true;
  },
};

const ALIASES: Carry<{ rule: string; name: string }, Unsettled> = {
  ...rowsOfBoth('never-say rules', 'rule_aliases'),
  apply(restored, rows, unsettled) {
    const known = restored.sql('SELECT 1 FROM rule_aliases WHERE rule = ? AND name = ?');
    const learned = rows.filter(({ rule, name }) => !known.get(rule, name));
    if (insertRows(restored, 'rule_aliases', learned).length > 0) unsettled.newRules = true;
  },
};

/** Each assistant hears what it heard in both. One without a live row has never been changed. */
const SHARING: Carry<{ assistant: string; domains: string; topics: string }> = {
  what: 'sharing',
  query: 'SELECT * FROM sharing',
  apply(restored, rows) {
    const permissions = new Permissions(restored);
    for (const { assistant, domains, topics } of rows) {
      const then = permissions.of(assistant);
      permissions.set({
        assistant,
        sharing: then.sharing.filter((domain) => JSON.parse(domains).includes(domain)),
        topics: then.topics.filter((topic) => JSON.parse(topics).includes(topic)),
      });
    }
  },
};

/**
 * What a restore keeps of the store that it replaces, so that going back in time makes Dory say no more. Every other
 * table is the backup's. A table that holds a narrowing, a grant or a sum spent belongs here.
 */
export const CARRIED: readonly Carry<never, Unsettled>[] = [
  RULES,
  ALIASES,
  STATEMENTS,
  SHARING,
  rowsOfBoth('seals', 'seals'),
  ...CARRIED_MEMORY,
  // Another machine may offer again an atom that was erased or tightened since the backup.
  {
    ...applyingRows(
      'erasures',
      "SELECT id, notice, key FROM sync_notices WHERE key NOT NULL AND notice ->> 'type' IN ('erased', 'label')",
      'INSERT OR IGNORE INTO sync_notices (id, notice, key, pending) VALUES (:id, :notice, :key, 0)',
    ),
    watch: null,
  },
  liveRowsOnly('never-say allowances', 'never_say_uses'),
  liveRowsOnly('intents', 'intents'),
  liveRowsOnly('projections', 'projections', 'SELECT id FROM projections'),
  liveRowsOnly('projections', 'projected_files'),
  liveRowsOnly('pinned questions', 'pins', 'SELECT id FROM pins'),
  liveRowsOnly('remote credentials', 'remote_credentials'),
  ...['sandboxes', 'sandbox_runs', 'sandbox_allowances'].map((table) => liveRowsOnly('sandboxes', table)),
  liveRowsOnly('lanes', 'lanes', 'SELECT id, disconnected_at FROM lanes'),
  liveRowsOnly('lanes', 'lane_calls'),
];

export function carryOver(restored: Store, live: Pick<Remains, 'salvage'>, unsettled: Unsettled): void {
  for (const { query, apply } of CARRIED) apply(restored, live.salvage<never>(query).rows, unsettled);
}

/** What `carryOver` and `carryLedger` would not find whole. */
export function unreadableIn(live: Remains | null): string[] {
  const parts = [...CARRIED, { what: 'the ledger', query: 'SELECT max(length(atom_ids)) FROM ledger' }];
  return [...new Set(parts.filter(({ query }) => !live?.salvage(query).whole).map(({ what }) => what))];
}

/** Appends what was said since the backup, where the live ledger goes on from the backup's. True if that was all of it. */
export function carryLedger(restored: Store, live: Remains): boolean {
  const last = restored.sql<ChainLink>('SELECT seq, mac FROM ledger ORDER BY seq DESC LIMIT 1').get();
  const { rows, whole } = live.salvage<LedgerEntry>(`SELECT * FROM ledger WHERE seq >= ${last?.seq ?? 0} ORDER BY seq`);
  if (last && rows[0] && rows[0].mac !== last.mac) return false;
  // A live store that is itself an older copy has nothing to add.
  if (last && !rows[0] && whole) return false;
  insertRows(restored, 'ledger', rows);
  // The questions that were erased since stay erased.
  restored.sql('DELETE FROM questions').run();
  for (const table of ['questions', 'handles'])
    insertRows(restored, table, live.salvage<object>(`SELECT * FROM ${table}`).rows);
  return whole;
}
