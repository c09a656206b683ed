// Makes a backup take on what the live store has narrowed and erased since. All of it runs on the copier's thread.
import { createHash, createHmac } from 'node:crypto';
import { Standing } from '../../continuity/standing.ts';
import { Gate } from '../../gate/gate.ts';
import { Erasing } from '../../ingest/erasing.ts';
import { Intake } from '../../ingest/intake.ts';
import { openMemory } from '../../memory/memory.ts';
import { Log } from '../../platform/log.ts';
import { RecallIndex } from '../../recall/recall-index.ts';
import { Remains, storeDamaged } from '../../store/remains.ts';
import { rawKey, withEncrypted } from '../../store/sqlite.ts';
import { Store } from '../../store/store.ts';
import { CARRIED, carryOver } from '../restore/carried.ts';
import { nothingUnsettled, settleRestore, UNSETTLED } from '../restore/settling.ts';
import type { Keyed } from './copying.ts';

type Rows = Pick<Remains, 'salvage'>;

const WATCHED = CARRIED.flatMap(({ query, watch = query }) => watch ?? []);
const QUESTIONS = 'SELECT text FROM questions';
const NO_MODELS = { embedQuestion: async () => null, rerank: async () => null };

function snapshotOf({ path, key }: Keyed, queries: readonly string[]): Rows {
  return Remains.read(path, [Buffer.from(key)], (live) => {
    if (!live) throw storeDamaged();
    return live.snapshot([...new Set([...queries, ...WATCHED, QUESTIONS])]);
  });
}

function narrowingsIn(store: Rows): string {
  const hash = createHash('sha256');
  for (const query of WATCHED) {
    const rows = store.salvage(query).rows.map((row) => JSON.stringify(row));
    hash.update(JSON.stringify(rows.sort()));
  }
  return hash.digest('hex');
}

/** A label can be read without a key, and must not confirm a guess at a seal. */
function keyed(narrowings: string, key: Uint8Array): string {
  return createHmac('sha256', key).update(narrowings).digest('base64url');
}

function questionsIn(store: Rows): string[] {
  return store.salvage<{ text: string }>(QUESTIONS).rows.map(({ text }) => text);
}

export function behind(live: Keyed, backups: (Keyed & { narrowings?: string })[]): boolean[] {
  const now = snapshotOf(live, []);
  const [narrowings, questions] = [narrowingsIn(now), new Set(questionsIn(now))];
  return backups.map(({ path, key, narrowings: taken }) =>
    Remains.read(path, [Buffer.from(key)], (backup) => {
      if (!backup || questionsIn(backup).some((text) => !questions.has(text))) return true;
      return (taken ?? keyed(narrowingsIn(backup), key)) !== keyed(narrowings, key);
    }),
  );
}

/** Settles and erases as a daemon would after a restore. Its log and its ledger's head are scratch files beside `path`. */
async function settle(store: Store, path: string): Promise<void> {
  // Otherwise the ledger would record that it found no head.
  store.dropSetting('ledger has a head');
  const memory = openMemory(store, Date.now);
  const gate = new Gate(store, memory, `${path}.head`, Date.now);
  const index = new RecallIndex(store, memory, NO_MODELS);
  const parts = { store, memory, gate, index, clock: Date.now, log: new Log(`${path}.log`, Date.now) };
  const standing = new Standing(parts);
  memory.transitions.follow(index, gate.rules, standing.tasks);
  const erasing = new Erasing({ ...parts, standing, intake: new Intake(memory, gate.projects) });
  settleRestore({ ...parts, erasing });
  await erasing.finish();
  gate.ledger.saveHead();
}

/** Does to the copy what restoring it over the live store would. Returns the label's `narrowings`. */
export async function applyNarrowings(live: Keyed, copy: Keyed): Promise<string> {
  const now = snapshotOf(
    live,
    CARRIED.map(({ query }) => query),
  );
  const key = Buffer.from(copy.key);
  const store = new Store(copy.path, key);
  try {
    store.write((tx) => {
      const unsettled = nothingUnsettled();
      carryOver(store, now, unsettled);
      store.setSetting(UNSETTLED, unsettled);
      // An intent can quote what was erased, and no restore takes one from a backup.
      tx.sql('DELETE FROM intents').run();
      tx.sql('DELETE FROM questions WHERE text NOT IN (SELECT value FROM json_each(?))').run(
        JSON.stringify(questionsIn(now)),
      );
    });
    await settle(store, copy.path);
  } finally {
    store.close();
  }
  // A backup is one file, and reading one in WAL mode would leave others beside it.
  withEncrypted(copy.path, key, {}, (db) => db.pragma('journal_mode = DELETE'));
  return keyed(narrowingsIn(now), key);
}

/** Gives a database of an earlier format the rows of the later one, as far as it has tables and columns for them. */
export function copyBack(later: Keyed, earlier: string): void {
  const key = Buffer.from(later.key);
  withEncrypted(earlier, key, {}, (db) => {
    db.unsafeMode(true).exec('PRAGMA foreign_keys = OFF; PRAGMA secure_delete = ON; PRAGMA journal_mode = OFF');
    db.prepare(`ATTACH ? AS later KEY ${rawKey(key)}`).run(later.path);
    const tables =
      db.prepare(`SELECT name FROM main.sqlite_schema WHERE type = 'table' AND sql NOT LIKE 'CREATE VIRTUAL%'
      ORDER BY name = 'sqlite_sequence'`);
    const shared = db.prepare(`SELECT name FROM pragma_table_info(:table, 'main')
      INTERSECT SELECT name FROM pragma_table_info(:table, 'later')`);
    db.exec('BEGIN');
    for (const table of tables.pluck().all()) {
      const columns = shared
        .pluck()
        .all({ table })
        .map((name) => `"${name}"`)
        .join();
      if (columns === '') continue;
      db.exec(
        `DELETE FROM main.${table}; INSERT INTO main.${table} (${columns}) SELECT ${columns} FROM later.${table}`,
      );
    }
    db.exec('COMMIT');
  });
}
