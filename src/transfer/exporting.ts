import { homedir } from 'node:os';
import type { Standing } from '../continuity/standing.ts';
import { DoryError } from '../contract/errors.ts';
import { REVIEWS, type Review } from '../contract/labels.ts';
import type { Audience } from '../gate/audience.ts';
import type { Gate } from '../gate/gate.ts';
import { say } from '../gate/say.ts';
import { DEPARTED, EMPTIED, ERASING, type Overrides, SEVERED } from '../memory/atoms.ts';
import type { Memory } from '../memory/memory.ts';
import { type Clock, iso } from '../platform/clock.ts';
import { Pace } from '../platform/pace.ts';
import { VERSION } from '../platform/package-files.ts';
import { realPath } from '../platform/repository.ts';
import { EXPORT_VERSION } from '../sources/imports/dory-export.ts';
import type { ExportRecord, Records, RecordType } from '../sources/libraries/export-format.entry.ts';
import type { Store } from '../store/store.ts';
import { CONTAINED, fromBits } from '../text/labels/bits.ts';
import { spelt } from './labels.ts';

export interface ExportingParts {
  store: Store;
  memory: Memory;
  gate: Gate;
  standing: Standing;
  clock: Clock;
}

const PAGE = 500;

/** Lines of the file, and how many of them are atoms. */
interface ExportPage {
  lines: string[];
  atoms: number;
}

/** A row as SQLite gives it: numbers for truth values and times. */
type Row<Type extends RecordType, Numeric extends keyof Records[Type]> = Omit<Records[Type], Numeric> & {
  [Key in Numeric]: number;
};

interface AtomRow
  extends Omit<Overrides, 'severed'>,
    Pick<Records['atom'], 'place' | 'file' | 'message' | 'part' | 'origin' | 'lineage'> {
  n: number;
  review: number;
  retired: number;
  labels: number;
  inherited: number;
}

const ID_OF = (atom: string): string => `(SELECT id FROM passages WHERE passages.atom = ${atom})`;

export function lineOf([type, fields]: ExportRecord): string {
  return JSON.stringify({ [type]: fields });
}

/** What decides who hears the atoms. It is read in one go, so that no atom written later can lack its part of it. */
function settings({ gate, memory, store, clock }: ExportingParts): ExportRecord[] {
  const runs = store.sql<Row<'run', 'reverted' | 'started_at' | 'last_at'>>(
    'SELECT id, kind, origin, reverted, started_at, last_at, messages, added FROM runs ORDER BY n',
  );
  const inUse = new Set(store.sql<number>('SELECT DISTINCT place FROM atoms WHERE emptied_at IS NULL').pluck().all());
  return [
    ['dory_export', { version: EXPORT_VERSION, written_by: VERSION, at: iso(clock()), home: realPath(homedir()) }],
    ...gate.permissions
      .all()
      .map(({ assistant, sharing, topics }): ExportRecord => ['sharing', { assistant, domains: sharing, topics }]),
    ...memory.folders.all().map((folder): ExportRecord => ['folder', folder]),
    ...gate.projects.seals().map((seal): ExportRecord => ['seal', seal]),
    ...gate.rules.all().map(({ id, kind, value, atomId: atom, assistant, addedBy, addedAt, ...rule }): ExportRecord => {
      const aliases = rule.aliases.map(({ name, short }) => ({ name, short: !!short }));
      return [
        'rule',
        {
          id,
          kind,
          value,
          aliases,
          statements: [...rule.statements],
          atom,
          assistant,
          added_by: addedBy,
          added_at: iso(addedAt),
        },
      ];
    }),
    ...memory.sources.all().map(({ addedAt, skips = [], options, ...source }): ExportRecord => {
      const imported = memory.imports.of(source.id) ?? { format: null, account: null };
      return ['source', { ...source, added_at: iso(addedAt), skips, options: { ...options }, ...imported }];
    }),
    ...runs
      .all()
      .map(
        (run): ExportRecord => [
          'run',
          { ...run, reverted: !!run.reverted, started_at: iso(run.started_at), last_at: iso(run.last_at) },
        ],
      ),
    ...memory.places
      .stored()
      .flatMap(({ n: number, ...place }): ExportRecord[] =>
        inUse.has(number) ? [['place', { number, ...place, path: memory.forgotten.leftOfPath(place.path) }]] : [],
      ),
  ];
}

/** What refers to atoms, and what keeps words out. A move that a prompt made is found in the prompt again. */
function afterwards({ store, memory, standing }: ExportingParts): ExportRecord[] {
  const moves = store.sql<Row<'task_move', 'at'>>(`SELECT ${ID_OF('m.atom')} AS atom, move, ${ID_OF('m.task')} AS task,
    terms, assistant, at FROM task_moves m JOIN atoms a ON a.n = m.atom JOIN places p ON p.n = a.place
    JOIN sources s ON s.id = p.source WHERE m.task NOT NULL OR s.kind IN ('remembered', 'notes') ORDER BY m.n`);
  const shown = store.sql<Row<'shown', 'contained'>>(`SELECT id AS before, name, contained FROM shown s
    CROSS JOIN passages ON atom = (SELECT min(n) FROM atoms WHERE file = s.file AND n > s.after AND emptied_at IS NULL)`);
  const reverted = store.sql<Records['reverted']>(
    'SELECT p.origin, id AS run FROM reverted_passages p JOIN runs ON n = run',
  );
  return [
    ...memory.corrections
      .all()
      .map(
        ({ atomId: atom, marks, labels, before, replacementId: replacement, ruleId: rule }): ExportRecord => [
          'correction',
          { atom, marks, labels: fromBits(labels), before: spelt(before), replacement, rule },
        ],
      ),
    ...moves.all().map((row): ExportRecord => ['task_move', { ...row, at: iso(row.at) }]),
    ...shown
      .all()
      .map(
        (row): ExportRecord => [
          'shown',
          { ...row, name: memory.forgotten.leftOfPath(row.name), contained: !!row.contained },
        ],
      ),
    ...standing.pins
      .all()
      .map(
        ({ pinnedBy, pinnedAt, ...pin }): ExportRecord => [
          'pin',
          { ...pin, pinned_by: pinnedBy, pinned_at: iso(pinnedAt) },
        ],
      ),
    ...reverted.all().map((row): ExportRecord => ['reverted', row]),
    ...store
      .sql<Records['forgotten']>('SELECT digest FROM forgotten')
      .all()
      .map((row): ExportRecord => ['forgotten', row]),
  ];
}

function* said({ gate }: ExportingParts, audience: Audience, records: ExportRecord[]): Generator<ExportPage> {
  const { words } = say(gate, audience, {
    verb: 'export',
    atoms: [],
    words: records.map((record) => ({ text: lineOf(record) })),
  });
  for (let at = 0; at < words.length; at += PAGE)
    yield { lines: words.slice(at, at + PAGE).filter((line) => line !== null), atoms: 0 };
}

function atomPage({ gate, store, memory }: ExportingParts, audience: Audience, stored: AtomRow[]): ExportPage {
  const words = stored.map(({ file }) => (file === null ? undefined : { text: memory.forgotten.leftOfPath(file) }));
  const saying = say(gate, audience, {
    verb: 'export',
    atoms: stored.map(({ n }) => n),
    words,
    skipsSupersession: true,
  });
  const runId = store.sql<string>('SELECT id FROM runs WHERE n = ?').pluck();
  const distilled = store
    .sql<string>('SELECT id FROM distilled JOIN runs ON n = run WHERE atom = ? AND answered')
    .pluck();
  // Evidence that was reworded comes later in the file, and evidence that was emptied never does.
  const evidence = store.sql<{ atom: string; relation: string; later: number }>(
    `SELECT id AS atom, relation, evidence > d.atom OR text = '' AS later FROM derivations d CROSS JOIN passages p ON p.atom = evidence
      WHERE d.atom = ?`,
  );
  const lines = stored.flatMap(
    ({ n, labels, inherited, place, message, part, origin, lineage, review, retired, ...overrides }, at) => {
      const row = saying.rows.get(n);
      if (!row) return [];
      const { atom_id: id, text, role, form, speaker, said_at, kind, domain, topics, confidential } = row;
      const { conversation, ref, title } = row.origin;
      return lineOf([
        'atom',
        {
          ...{
            id,
            text,
            role,
            form,
            speaker,
            said_at,
            kind,
            domain,
            topics,
            confidential,
            contained: Boolean(inherited & CONTAINED),
          },
          ...{ conversation, ref, title, place, file: saying.words[at] ?? null, message, part, origin, lineage },
          ...{
            found: fromBits(labels),
            inherited: fromBits(inherited),
            overrides: spelt({ ...overrides, severed: Boolean(retired & SEVERED) }),
          },
          review: REVIEWS[review] as Review,
          run: runId.get(memory.runs.of(n) ?? 0) ?? null,
          distilled_in: distilled.all(n),
          evidence: evidence.all(n).map((edge) => ({
            ...edge,
            later: Boolean(edge.later),
            quote: (edge.relation === 'distils' && row.evidence?.quote) || null,
          })),
        },
      ]);
    },
  );
  return { lines, atoms: lines.length };
}

/** All of an export but its last line, each page on record before it is given. Atoms that come meanwhile are left out. */
export async function* exportPages(parts: ExportingParts, audience: Audience): AsyncGenerator<ExportPage> {
  const { store, memory } = parts;
  const [before, after, end] = [settings(parts), afterwards(parts), memory.atoms.columns.end];
  const places = new Set(before.flatMap(([type, fields]) => (type === 'place' ? [fields.number] : [])));
  const page =
    store.sql<AtomRow>(`SELECT a.n, place, iif(retired & ${DEPARTED}, (SELECT path FROM places WHERE n = place), f.path) AS file,
    part, origin, lineage, labels, inherited, domain, topics, confidential, given_kind AS kind, review, retired,
      iif(message = a.n, NULL, ${ID_OF('message')}) AS message
    FROM atoms a CROSS JOIN passages t ON t.atom = a.n LEFT JOIN files f ON f.n = a.file
    WHERE a.n > ? AND a.n < ? AND NOT retired & ${ERASING | EMPTIED} ORDER BY a.n LIMIT ?`);
  const pace = new Pace(40, PAGE);
  yield* said(parts, audience, before);
  for (let rows = page.all(0, end, pace.size); rows.length > 0; rows = page.all(rows.at(-1)?.n, end, pace.size)) {
    if (rows.some(({ place }) => !places.has(place)))
      throw new DoryError(
        'OPERATION_REFUSED',
        'Atoms were moved while they were being exported. Try again once Dory is idle.',
      );
    yield pace.run(rows.length, () => atomPage(parts, audience, rows));
  }
  yield* said(parts, audience, after);
}
