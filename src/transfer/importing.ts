import { DoryError } from '../contract/errors.ts';
import { plainJson } from '../contract/plain-text.ts';
import type { Input } from '../contract/verb-table.ts';
import type { Core, Services } from '../daemon/services.ts';
import type { Audience } from '../gate/audience.ts';
import { boardFor } from '../ingest/task-changes.ts';
import { exportRecords } from '../sources/imports/dory-export.ts';
import type { ExportRecord, Records } from '../sources/libraries/export-format.entry.ts';
import { problemOf } from '../sources/problems.ts';
import { sharingChanges } from './merging.ts';
import { RecordWriter } from './record-writer.ts';

/** Records a transaction. Requests are answered between two of them. */
const SLICE = 24;

interface GateRecords {
  sharing: Records['sharing'][];
  seals: Records['seal'][];
  rules: Records['rule'][];
}

/** The top of an export. With `whole`, the rest is checked too. */
async function termsOf(path: string, whole: boolean): Promise<GateRecords> {
  const terms: GateRecords = { sharing: [], seals: [], rules: [] };
  try {
    for await (const [type, fields] of exportRecords(path)) {
      if (type === 'sharing') terms.sharing.push(fields);
      else if (type === 'seal') terms.seals.push(fields);
      else if (type === 'rule') terms.rules.push(fields);
      else if (type !== 'dory_export' && !whole) break;
    }
  } catch (error) {
    const problem = problemOf(error);
    throw new DoryError('EXPORT_UNREADABLE', `Nothing was restored. ${problem.message}`, {
      details: { cause: problem.cause },
    });
  }
  return terms;
}

export async function describeExport(core: Core, path: string, input: Input<'import'>): Promise<string[]> {
  if (input.domain !== undefined || input.contained !== undefined)
    throw new DoryError('CLI_USAGE', 'An export of Dory brings its own labels and containment. Leave those flags out.');
  const changes = sharingChanges(core, (await termsOf(path, false)).sharing);
  return [
    `Restore ${plainJson(path)}, which is an export of Dory: its atoms with their labels, containment and corrections, and its rules and seals.`,
    'Its sources come back paused. Assistants hear its atoms as their sharing allows.',
    ...changes.map(
      ({ assistant, sharing, topics }) =>
        `${assistant} will hear ${sharing.join(' and ') || 'nothing'}, with ${topics.length > 0 ? `the topics ${topics.join(', ')}` : 'no sensitive topics'}.`,
    ),
  ];
}

async function restoreTerms(services: Services, { sharing, seals, rules }: GateRecords): Promise<void> {
  const { store, gate } = services;
  await gate.rules.restore(
    rules.map(({ atom, added_by, added_at, ...rule }) => ({
      ...rule,
      aliases: rule.aliases.map(({ name, short }) => ({ name, short: Number(short) })),
      atomId: atom,
      addedBy: added_by,
      addedAt: Date.parse(added_at),
    })),
  );
  store.write(() => {
    for (const { project } of seals) gate.projects.setSealed(project, true);
    for (const change of sharingChanges(services, sharing)) gate.permissions.set(change);
  });
}

/** Checks all of the file, and only then restores it. */
export async function importExport(services: Services, path: string, audience: Audience): Promise<RecordWriter> {
  const { store, memory, models, progress, reading } = services;
  await restoreTerms(services, await termsOf(path, true));
  const restoring = new RecordWriter(services);
  let slice: (() => void)[] = [];
  const commit = async (): Promise<void> => {
    store.writeUnsynced(() => {
      for (const write of slice) write();
    });
    slice = [];
    await models.giveWay();
  };

  let last: ExportRecord[0] = 'dory_export';
  for await (const [type, fields] of exportRecords(path)) {
    if (type !== last || slice.length === SLICE) await commit();
    if (type !== last && (last === 'source' || last === 'place'))
      store.write(() => {
        for (const source of restoring.sources.values()) memory.places.review(source, false);
      });
    // Asking for a board makes the moves that follow from corrected atoms, which would otherwise be made twice.
    if (type !== last && type === 'task_move') boardFor(services, audience);
    last = type;
    if (type === 'dory_export' || type === 'sharing' || type === 'seal' || type === 'rule' || type === 'end') continue;
    slice.push(() => restoring[type](fields as never));
  }
  store.write(() => {
    for (const { n } of restoring.places.values()) memory.places.dropIfEmpty(n);
  });
  // The file may be deleted as soon as this is acknowledged.
  store.flushLog();
  for (const { id, watched } of restoring.sources.values()) if (watched) reading.scan(id);
  progress.notify();
  return restoring;
}
