// Finds what has been decided in this store, and keeps the notice book in step with it.

import { dirname } from 'node:path';
import type { Gate } from '../gate/gate.ts';
import { isContainedInside } from '../memory/containment.ts';
import type { StoredCorrection } from '../memory/corrections.ts';
import type { Memory } from '../memory/memory.ts';
import { Pace } from '../platform/pace.ts';
import { isWithin } from '../platform/paths.ts';
import type { Store, Transaction } from '../store/store.ts';
import { digest } from '../text/statement.ts';
import { RUN_RECORDS } from './atom-files.ts';
import { idOfErasure, type NoticeBook } from './notice-book.ts';
import { PortablePaths } from './portable-paths.ts';
import type { Notice, NoticeOf, RunRecord } from './records.ts';
import type { Register } from './register.ts';

interface Parts {
  store: Store;
  memory: Memory;
  gate: Gate;
  book: NoticeBook;
  register: Register;
}

/** A move that a prompt made is found in the prompt again. */
const MOVES = `SELECT 'move' AS type, own.key, move, task.key AS task, terms <> '' AS named, assistant AS by, at
  FROM task_moves m CROSS JOIN sync_atoms own ON own.atom = m.atom LEFT JOIN sync_atoms task ON task.atom = m.task
  WHERE task.key NOT NULL OR (m.task IS NULL AND (SELECT s.kind FROM atoms a CROSS JOIN places p ON p.n = a.place
    CROSS JOIN sources s ON s.id = p.source WHERE a.n = m.atom) IN ('remembered', 'notes')) ORDER BY m.n`;

function subjectOfCorrection({ atomId, labels, before, ruleId }: StoredCorrection): string {
  return `correction ${digest(atomId, labels, before.domain, before.topics, before.severed, ruleId)}`;
}

/** What a notice stands for in a store, if the person can take that back. Its paths are this machine's. */
export function subjectOf(notice: Notice): string | null {
  if (notice.type === 'rule') return `rule ${notice.rule.id}`;
  if (notice.type === 'alias') return `alias ${notice.rule} ${digest(notice.alias.name)}`;
  if (notice.type === 'statement') return `statement ${notice.rule} ${notice.statement}`;
  if (notice.type === 'seal') return `seal ${notice.folders[0]?.id}`;
  if (notice.type === 'contained folder') return `contained folder ${digest(notice.path)}`;
  if (notice.type === 'contained source') return `contained source ${notice.source}`;
  if (notice.type === 'revert') return `revert ${notice.run.id}`;
  return notice.type === 'correction' ? subjectOfCorrection(notice.correction) : null;
}

export function withPaths(notice: Notice, paths: PortablePaths): Notice {
  if (!('path' in notice)) return notice;
  return { ...notice, path: paths.of(notice.path), folders: notice.folders.map((folder) => paths.ofFolder(folder)) };
}

export class Decisions {
  readonly #parts: Parts;
  readonly #paths = new PortablePaths('sent');
  readonly #pace = new Pace(20, 5000);
  /** How many marks of erased words there were when they were last gone through. */
  #marks = 0;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Makes a notice of each decision that has none, and lifts those of the decisions that the person has taken back. */
  async collect(): Promise<void> {
    const { store, book } = this.#parts;
    const standing = new Map(this.#standing().map((notice) => [subjectOf(notice) as string, notice]));
    const noted = book.subjects();
    const writes = noted.flatMap(([id, subject]) =>
      standing.has(subject) ? [] : (tx: Transaction) => book.lift(tx, id),
    );
    for (const [, subject] of noted) standing.delete(subject);
    for (const [subject, notice] of standing) writes.push((tx) => book.add(tx, this.#asSent(tx, notice), { subject }));

    for (const notice of store.sql<NoticeOf<'move'>>(MOVES).all()) {
      const id = `move ${digest(notice.key, notice.move, notice.at)}`;
      if (!book.has(id)) writes.push((tx) => book.add(tx, { ...notice, named: Boolean(notice.named) }, { id }));
    }
    const marks = store.sql<number>('SELECT count(*) FROM forgotten').pluck().get() as number;
    for (const mark of marks === this.#marks ? [] : this.#unnotedMarks()) {
      const notice = { type: 'forgotten', mark } as const;
      writes.push((tx) => book.add(tx, notice, { id: idOfErasure(notice) }));
    }
    await store.writeEach(this.#pace, writes, (tx, write) => write(tx));
    this.#marks = marks;
  }

  /** All that withholds here, in the order in which another machine can apply it. */
  #standing(): Notice[] {
    const { store, memory, gate } = this.#parts;
    const rules = gate.rules
      .all()
      .flatMap(({ aliases, statements, atoms: _covered, covers: _test, ...rule }): Notice[] => [
        { type: 'rule', rule },
        ...aliases.map((alias): Notice => ({ type: 'alias', rule: rule.id, alias })),
        ...[...statements].map((statement): Notice => ({ type: 'statement', rule: rule.id, statement })),
      ]);
    const contained = memory.sources
      .all()
      .filter((source) => source.contained)
      .map(
        ({ id, kind, path, options }): Notice =>
          kind === 'folder' && !options?.machine
            ? { type: 'contained folder', path, folders: [] }
            : { type: 'contained source', source: id },
      );
    return [
      ...rules,
      ...gate.projects
        .seals()
        .map(
          ({ project, folder }): Notice => ({ type: 'seal', path: project, folders: memory.folders.around(folder) }),
        ),
      ...contained,
      ...this.#containedInside().map((path): Notice => ({ type: 'contained folder', path, folders: [] })),
      ...store
        .sql<RunRecord>(`${RUN_RECORDS} WHERE reverted`)
        .all()
        .map((run): Notice => ({ type: 'revert', run })),
      ...memory.corrections
        .all()
        .filter(({ labels, ruleId }) => labels !== 0 || ruleId !== null)
        .map((correction): Notice => ({ type: 'correction', key: null, correction, seen: [] })),
    ];
  }

  /** The journals, mail folders and vaults inside the folders that are read here and are not contained themselves. */
  #containedInside(): string[] {
    const { sources, places } = this.#parts.memory;
    const roots = new Map(sources.own().map((source) => [source.id, source]));
    const found = new Set<string>();
    for (const { source, path, contained } of places.all()) {
      const root = roots.get(source);
      if (!contained || root?.kind !== 'folder' || root.contained || [...found].some((each) => isWithin(path, each)))
        continue;
      let outermost: string | undefined;
      for (let step = dirname(path); step !== root.path && isWithin(step, root.path); step = dirname(step))
        if (isContainedInside(root.path, step)) outermost = step;
      if (outermost) found.add(outermost);
    }
    return [...found];
  }

  /** Adds what is dear to look up, and so is left out until a notice is made. */
  #asSent(tx: Transaction, notice: Notice): Notice {
    const { memory, register } = this.#parts;
    if (notice.type === 'correction') {
      const [n] = memory.atoms.ofLineage(notice.correction.atomId);
      const rules = memory.corrections.of({ lineage: notice.correction.atomId }).map(({ ruleId }) => ruleId);
      const seen = rules.slice(0, rules.indexOf(notice.correction.ruleId)).filter((rule) => rule !== null);
      return { ...notice, key: n === undefined ? null : register.enter(tx, n).key, seen };
    }
    if (notice.type !== 'contained folder') return withPaths(notice, this.#paths);
    const folders = memory.folders.around(memory.folders.anchor(tx, notice.path).id);
    return withPaths({ ...notice, folders }, this.#paths);
  }

  #unnotedMarks(): string[] {
    return this.#parts.store
      .sql<string>(
        "SELECT digest FROM forgotten WHERE NOT EXISTS (SELECT 1 FROM sync_notices WHERE id = 'forgotten ' || digest)",
      )
      .pluck()
      .all();
  }
}
