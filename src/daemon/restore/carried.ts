import type { Entry, Link } from '../../gate/ledger-chain.ts';
import { Permissions } from '../../gate/sharing.ts';
import type { Remains } from '../../store/remains.ts';
import type { Store } from '../../store/store.ts';
import { ATOM_LABELS, CORRECTIONS, REPLACEMENTS, REVERTS, SOURCES } from './carried-memory.ts';
import { type Carry, insertRows, replaced, united, updated } from './carry.ts';
import type { Owed } from './settling.ts';

const RULES: Carry<object> = {
  ...united('never-say rules', 'rules'),
  apply(restored, rows, owed) {
    owed.newRules = insertRows(restored, 'rules', rows) > 0;
    if (owed.newRules) restored.sql('DELETE FROM rule_matches').run();
  },
};

/** Each assistant hears what it heard in both. Without a live row it has never been narrowed below its default. */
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
const CARRIED: readonly Carry[] = [
  RULES,
  SHARING,
  united('seals', 'seals'),
  united('erasures', 'forgotten'),
  SOURCES,
  updated(
    'containment',
    'SELECT source, path FROM places WHERE contained',
    'UPDATE places SET contained = 1 WHERE source = :source AND path = :path',
  ),
  ATOM_LABELS,
  CORRECTIONS,
  REPLACEMENTS,
  REVERTS,
  replaced('never-say allowances', 'never_say_uses'),
  replaced('intents', 'intents'),
  replaced('projections', 'projections'),
  replaced('lanes', 'lanes'),
  replaced('lanes', 'lane_calls'),
];

export function carryOver(restored: Store, live: Remains, owed: Owed): void {
  for (const { query, apply } of CARRIED) apply(restored, live.salvage<never>(query).rows, owed);
}

/** What `carryOver` and `carryLedger` would not find whole. */
export function unreadableIn(live: Remains | null): string[] {
  const parts = [...CARRIED, { what: 'the ledger', query: 'SELECT max(length(atom_ids)) FROM ledger' }];
  return [...new Set(parts.filter(({ query }) => !live?.salvage(query).whole).map(({ what }) => what))];
}

/** Appends what was said since the backup, where the live ledger goes on from the backup's. True if that was all of it. */
export function carryLedger(restored: Store, live: Remains): boolean {
  const last = restored.sql<Link>('SELECT seq, mac FROM ledger ORDER BY seq DESC LIMIT 1').get();
  const { rows, whole } = live.salvage<Entry>(`SELECT * FROM ledger WHERE seq >= ${last?.seq ?? 0} ORDER BY seq`);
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
