import type { ChainLink, LedgerEntry } from '../../gate/ledger-chain.ts';
import { Permissions } from '../../gate/sharing.ts';
import { ATOM_LABELS, CORRECTIONS, REPLACEMENTS, REVERTS, SOURCES } from '../../memory/carried.ts';
import { applyingRows, type Carry, insertRows, liveRowsOnly, rowsOfBoth } from '../../store/carry.ts';
import type { Remains } from '../../store/remains.ts';
import type { Store } from '../../store/store.ts';
import type { Unsettled } from './settling.ts';

const RULES: Carry<object> = {
  ...rowsOfBoth('never-say rules', 'rules'),
  apply(restored, rows, owed) {
    owed.newRules = insertRows(restored, 'rules', rows).length > 0;
  },
};

const ALIASES: Carry<{ rule: string; name: string }> = {
  ...rowsOfBoth('never-say rules', 'rule_aliases'),
  apply(restored, rows, owed) {
    const known = restored.sql('SELECT 1 FROM rule_aliases WHERE rule = ? AND name = ?');
    const learned = rows.filter(({ rule, name }) => !known.get(rule, name));
    if (insertRows(restored, 'rule_aliases', learned).length > 0) owed.newRules = true;
  },
};

const ERASURES: Carry<{ digest: string }> = {
  ...rowsOfBoth('erasures', 'forgotten'),
  apply(restored, rows, owed) {
    owed.erasures = insertRows(restored, 'forgotten', rows).map(({ digest }) => digest);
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
export const CARRIED: readonly Carry[] = [
  RULES,
  ALIASES,
  SHARING,
  rowsOfBoth('seals', 'seals'),
  ERASURES,
  SOURCES,
  applyingRows(
    'source settings',
    'SELECT * FROM tokens',
    "INSERT OR REPLACE INTO tokens SELECT id, :token FROM sources WHERE id = :source AND state <> 'removed'",
  ),
  applyingRows(
    'containment',
    'SELECT source, path FROM places WHERE contained',
    'UPDATE places SET contained = 1 WHERE source = :source AND path = :path',
  ),
  ATOM_LABELS,
  CORRECTIONS,
  REPLACEMENTS,
  REVERTS,
  liveRowsOnly('never-say allowances', 'never_say_uses'),
  liveRowsOnly('intents', 'intents'),
  liveRowsOnly('projections', 'projections'),
  liveRowsOnly('projections', 'projected_files'),
  liveRowsOnly('pinned questions', 'pins'),
  liveRowsOnly('remote credentials', 'remote_credentials'),
  ...['sandboxes', 'sandbox_runs', 'sandbox_allowances'].map((table) => liveRowsOnly('sandboxes', table)),
  liveRowsOnly('lanes', 'lanes'),
  liveRowsOnly('lanes', 'lane_calls'),
];

export function carryOver(restored: Store, live: Remains, owed: Unsettled): void {
  for (const { query, apply } of CARRIED) apply(restored, live.salvage<never>(query).rows, owed);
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
