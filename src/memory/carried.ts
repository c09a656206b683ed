import type { Domain, Kind } from '../contract/labels.ts';
import { applyingRows, type Carry, insertRows, rowsOfBoth } from '../store/carry.ts';
import { CONTAINED, PERSONAL } from '../text/labels/bits.ts';
import { DEPARTED, EMPTIED, ERASING } from './atoms.ts';
import { type Source, Sources } from './sources.ts';
// Rows are matched by their ids, since a restore starts giving out again the numbers that came after the backup.

/** The words of a correction that was made after the backup was taken. */
export interface CorrectedWords {
  /** The id of the atom whose words it replaced. */
  corrected: string;
  id: string;
  text: string;
  role: number;
  form: number;
  speaker: string | null;
  said_at: number | null;
  labels: number;
  inherited: number;
  domain: Domain | null;
  topics: number | null;
  confidential: number | null;
  kind: Kind | null;
  review: number;
  retired: number;
}

/** What cannot be done to a closed store, since it needs the indexes and the gate. */
export interface UnsettledAtoms {
  /** The digests of what was erased after the backup was taken. */
  erasures: string[];
  /** The backup's atoms that the live store did not have. */
  unseen: number[];
  replacements: CorrectedWords[];
}

type SourceRow = Pick<Source, 'id' | 'kind' | 'path' | 'domain' | 'state'> & {
  contained: number;
  watched: number;
  skips: string;
  options: string;
};

/** The stricter of each setting. A folder connected since is read again, and may contain what the backup holds. */
const SOURCES: Carry<SourceRow> = {
  what: 'source settings',
  query: 'SELECT * FROM sources ORDER BY rowid',
  apply(restored, rows) {
    const sources = new Sources(restored);
    const backedUp = sources.all();
    for (const row of rows) {
      const same = (each: Source): boolean => each.kind === row.kind && each.path === row.path;
      // A folder that was erased and connected afresh has two rows, which stay two.
      const isUnmatched = (each: Source): boolean => !rows.some(({ id }) => id === each.id);
      const then =
        backedUp.find(({ id }) => id === row.id) ??
        backedUp.findLast((each) => same(each) && (row.kind === 'import' || isUnmatched(each)));
      if (!then && row.watched) insertRows(restored, 'sources', [row]);
      if (!then) continue;
      const now = sources.get(then.id);
      sources.save({
        ...now,
        domain: row.domain ?? now.domain,
        contained: now.contained || Boolean(row.contained),
        state: row.state === 'active' || now.state === 'removed' ? now.state : row.state,
        options: { ...now.options, actions: JSON.parse(row.options).actions },
        skips: [...new Set([...(now.skips ?? []), ...JSON.parse(row.skips)])],
      });
    }
  },
};

/**
 * Labels add up, and what was retired in either stays so. The person's word on an atom is the live one, even where that
 * is none: they may have taken back a looser one. An atom that the live store lacks may have been erased.
 */
const ATOM_LABELS: Carry<{ id: string; retired: number }, UnsettledAtoms> = {
  what: 'labels and severs',
  watch: null,
  query:
    'SELECT id, labels, inherited, domain, topics, confidential, given_kind, review, retired FROM passages CROSS JOIN atoms ON n = atom',
  apply(restored, rows, unsettled) {
    const tighten = restored.sql(`UPDATE atoms SET labels = labels | :labels, inherited = inherited | :inherited,
      domain = :domain, topics = :topics, confidential = :confidential, given_kind = :given_kind, review = :review,
      retired = retired | (:retired & ~${DEPARTED | EMPTIED})
      WHERE n = :n`);
    const live = new Map(rows.map((row) => [row.id, row]));
    const atoms = restored.sql<[number, string]>('SELECT atom, id FROM passages').raw().all();
    unsettled.unseen = [];
    // In the order of the table, each of its pages is read and written once.
    for (const [n, id] of atoms.sort(([first], [second]) => first - second)) {
      const row = live.get(id);
      if (row) tighten.run({ ...row, n });
      if (!row || row.retired & EMPTIED) unsettled.unseen.push(n);
    }
  },
};

const CORRECTIONS: Carry<object> = applyingRows(
  'corrections',
  'SELECT * FROM corrections ORDER BY n',
  `INSERT INTO corrections (atom_id, marks, labels, before, replacement_id, rule_id)
    SELECT :atom_id, :marks, :labels, :before, :replacement_id, :rule_id WHERE NOT EXISTS (SELECT 1 FROM corrections
      WHERE (atom_id, labels, before, rule_id) IS (:atom_id, :labels, :before, :rule_id))`,
);

/** The new words of each `correct --text`. */
const REPLACEMENTS: Carry<CorrectedWords, UnsettledAtoms> = {
  what: 'corrections',
  watch: null,
  query: `SELECT atom_id AS corrected, id, text, role, form, speaker, said_at, a.labels, inherited, domain, topics,
    confidential, given_kind AS kind, review, retired
    FROM corrections c CROSS JOIN passages ON id = replacement_id CROSS JOIN atoms a ON a.n = atom
    WHERE NOT retired & ${ERASING} ORDER BY c.n`,
  apply(_restored, rows, unsettled) {
    unsettled.replacements = rows;
  },
};

/** With its passages, so that reading its source again brings none of them back. */
const REVERTS: Carry<object> = applyingRows(
  'reverted runs',
  `SELECT id, kind, runs.origin, started_at, last_at, messages, added,
    (SELECT json_group_array(p.origin) FROM reverted_passages p WHERE run = n) AS passages FROM runs WHERE reverted`,
  `INSERT INTO runs (id, kind, origin, open, reverted, started_at, last_at, messages, added)
    VALUES (:id, :kind, :origin, 0, 1, :started_at, :last_at, :messages, :added)
    ON CONFLICT (id) DO UPDATE SET open = 0, reverted = 1`,
  `INSERT OR IGNORE INTO reverted_passages SELECT value, n FROM json_each(:passages), runs WHERE runs.id = :id`,
);

/** A passage that came after the backup is read again, but by then its file may no longer show where it has been. */
const LATER_PASSAGES: Carry<object> = {
  ...applyingRows(
    'containment',
    `SELECT origin, ties, p.contained, inherited | ifnull(topics, 0) | iif(domain = 'personal', ${PERSONAL}, 0) AS protected
      FROM passages CROSS JOIN atoms a ON a.n = atom CROSS JOIN places p ON p.n = place
      WHERE NOT retired & ${ERASING} AND (ties <> '[]' OR p.contained OR protected)
      UNION ALL SELECT * FROM awaited`,
    `INSERT OR REPLACE INTO awaited SELECT :origin, :ties, :contained, :protected
      WHERE NOT EXISTS (SELECT 1 FROM passages WHERE origin = :origin)`,
  ),
  watch: null,
};

/** A folder that both stores know keeps the inodes of both, by which its later copies and names are known. */
const FOLDERS: Carry<object> = {
  ...applyingRows(
    'seals',
    'SELECT * FROM folders ORDER BY rowid',
    `INSERT INTO folders VALUES (:id, :parent, :marks) ON CONFLICT DO UPDATE SET marks = json_set(marks, '$.inodes',
      (SELECT json_group_array(value) FROM
        (SELECT value FROM json_each(marks, '$.inodes') UNION SELECT value FROM json_each(:marks, '$.inodes'))))`,
  ),
  watch: null,
};

const ERASURES: Carry<{ digest: string }, UnsettledAtoms> = {
  ...rowsOfBoth('erasures', 'forgotten'),
  apply(restored, rows, unsettled) {
    unsettled.erasures = insertRows(restored, 'forgotten', rows).map(({ digest }) => digest);
  },
};

/** What a restore keeps of memory's own tables, in the order in which it is applied. */
export const CARRIED_MEMORY: readonly Carry<never, UnsettledAtoms>[] = [
  ERASURES,
  SOURCES,
  FOLDERS,
  applyingRows(
    'source settings',
    'SELECT * FROM tokens',
    "INSERT OR REPLACE INTO tokens SELECT id, :token FROM sources WHERE id = :source AND state <> 'removed'",
  ),
  {
    ...applyingRows(
      'containment',
      'SELECT source, path, ties FROM places WHERE contained',
      "UPDATE places SET contained = 1 WHERE source = :source AND path = :path AND :ties IN (ties, '[]')",
    ),
    watch: null,
  },
  // A tie that was made since the backup contains its own atoms, and not all that was said in their folder.
  {
    ...applyingRows(
      'containment',
      `SELECT id FROM passages CROSS JOIN atoms a ON a.n = atom CROSS JOIN places p ON p.n = place
        WHERE contained AND ties <> '[]'`,
      `UPDATE atoms SET inherited = inherited | ${CONTAINED} WHERE n = (SELECT atom FROM passages WHERE id = :id)
        AND NOT (SELECT contained FROM places WHERE places.n = place)`,
    ),
    watch: null,
  },
  ATOM_LABELS,
  LATER_PASSAGES,
  CORRECTIONS,
  REPLACEMENTS,
  REVERTS,
];
