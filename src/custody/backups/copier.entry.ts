import { writeFileSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { systemCode } from '../../contract/errors.ts';
import type { Traces } from '../../memory/forgotten.ts';
import { Remains } from '../../store/remains.ts';
import { NEXT_POSTINGS } from '../../store/schema.ts';
import { type Database, isDamage, rawKey, removeDatabase, withEncrypted } from '../../store/sqlite.ts';
import { unreadableIn } from '../restore/carried.ts';
import type { Contents, CopierReply, CopierTasks, Keyed } from './copying.ts';
import { applyNarrowings, behind, copyBack } from './rewriting.ts';

type CopierWork = {
  [Name in keyof CopierTasks]: (
    ...given: Parameters<CopierTasks[Name]>
  ) => ReturnType<CopierTasks[Name]> | Promise<ReturnType<CopierTasks[Name]>>;
};

function reading<Result>({ path, key }: Keyed, work: (db: Database) => Result): Result {
  return withEncrypted(path, Buffer.from(key), { readonly: true }, work);
}

function inspect(file: Keyed): Contents {
  return reading(file, (db) => {
    // Each page carries a MAC, so reading them all finds any changed byte.
    if (db.pragma('quick_check(1)', { simple: true }) !== 'ok')
      throw Object.assign(new Error(), { code: 'SQLITE_CORRUPT' });
    const count = (table: string): number => db.prepare(`SELECT count(*) FROM ${table}`).pluck().get() as number;
    const format = db.pragma('user_version', { simple: true }) as number;
    return { format, atoms: count('atoms'), rules: count('rules'), disclosures: count('ledger') };
  });
}

/** One snapshot of a database that may be in use. SQLite's copy has the same key, which is then changed. */
function copy(from: Keyed, to: Keyed): Contents {
  removeDatabase(to.path);
  try {
    writeFileSync(to.path, '', { mode: 0o600 });
    reading(from, (db) => db.prepare('VACUUM INTO ?').run(to.path));
    withEncrypted(to.path, Buffer.from(from.key), {}, (db) =>
      db.exec(`PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;
        DROP TABLE IF EXISTS ${NEXT_POSTINGS}; PRAGMA rekey = ${rawKey(Buffer.from(to.key))}`),
    );
    return inspect(to);
  } catch (error) {
    removeDatabase(to.path);
    throw error;
  }
}

function unreadable(path: string, keys: Uint8Array[]): string[] {
  return Remains.read(
    path,
    keys.map((key) => Buffer.from(key)),
    unreadableIn,
  );
}

const HOLDS = `SELECT EXISTS (SELECT 1 FROM passages WHERE id IN (SELECT value FROM json_each(:atomIds)))
  OR EXISTS (SELECT 1 FROM conversations WHERE source = :source AND (:conversation IS NULL OR name = :conversation))
  OR EXISTS (SELECT 1 FROM places WHERE project = :project)
  OR EXISTS (SELECT 1 FROM questions WHERE :questions)
  OR EXISTS (SELECT 1 FROM json_each(:sentences) CROSS JOIN (SELECT text FROM passages UNION ALL SELECT text FROM questions)
    WHERE instr(lower(text), lower(value)))`;

function holding(files: Keyed[], { atomIds, sentences = [], questions = false, ...origin }: Traces): boolean[] {
  const traces = {
    ...{ source: null, conversation: null, project: null, ...origin },
    ...{ atomIds: JSON.stringify(atomIds), sentences: JSON.stringify(sentences), questions: Number(questions) },
  };
  return files.map((file) => {
    try {
      return reading(file, (db) => db.prepare(HOLDS).pluck().get(traces) === 1);
    } catch (error) {
      if (isDamage(error) || systemCode(error) === 'SQLITE_ERROR') return true;
      throw error;
    }
  });
}

async function takeOn(live: Keyed, file: Keyed, earlier: string | null): Promise<Contents & { narrowings: string }> {
  const narrowings = await applyNarrowings(live, file);
  const contents = inspect(file);
  if (earlier === null) return { ...contents, narrowings };
  copyBack(file, earlier);
  return { ...inspect({ ...file, path: earlier }), narrowings };
}

async function perform({ task, given }: { task: keyof CopierTasks; given: never[] }): Promise<CopierReply> {
  const tasks = { copy, inspect, unreadable, holding, behind, takeOn } satisfies CopierWork;
  try {
    return { result: await (tasks[task] as (...given: never[]) => unknown)(...given) };
  } catch (error) {
    return { code: systemCode(error) };
  }
}

void perform(workerData).then((reply) => parentPort?.postMessage(reply));
