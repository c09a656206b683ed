import { DoryError } from '../contract/errors.ts';
import { plainJson } from '../contract/plain-text.ts';
import type { Input } from '../contract/verb-table.ts';
import type { Gate } from '../gate/gate.ts';
import { judgeStoredPrompt } from '../ingest/mending/mending.ts';
import type { Changes } from '../platform/changes.ts';
import { giveWay, Pace } from '../platform/pace.ts';
import { exportRecords } from '../sources/imports/dory-export.ts';
import type { ExportRecord, Records } from '../sources/libraries/export-format.entry.ts';
import { problemOf } from '../sources/message.ts';
import type { Transaction } from '../store/store.ts';
import { sharingChanges } from './merging.ts';
import { RecordWriter, type WriterParts } from './record-writer.ts';

const USUAL_HOME = /^\/(?:Users|home)\/[^/]+/;

interface GateRecords {
  sharing: Records['sharing'][];
  folders: Records['folder'][];
  seals: Records['seal'][];
  /** The home folder of the machine that wrote it. */
  home?: string;
  rules: Records['rule'][];
}

/** The top of an export. With `whole`, the rest is checked too. */
async function gateRecordsIn(path: string, whole: boolean): Promise<GateRecords> {
  const records: GateRecords = { sharing: [], folders: [], seals: [], rules: [] };
  try {
    for await (const [type, fields] of exportRecords(path)) {
      if (type === 'sharing') records.sharing.push(fields);
      else if (type === 'dory_export') records.home = fields.home;
      else if (type === 'folder') records.folders.push(fields);
      else if (type === 'seal') records.seals.push(fields);
      else if (type === 'rule') records.rules.push(fields);
      else if (!whole) break;
    }
  } catch (error) {
    const problem = problemOf(error);
    throw new DoryError('EXPORT_UNREADABLE', `Nothing was restored. ${problem.message}`, {
      details: { cause: problem.cause },
    });
  }
  return records;
}

export async function describeExport(gate: Gate, path: string, input: Input<'import'>): Promise<string[]> {
  if (input.domain !== undefined || input.contained !== undefined)
    throw new DoryError('CLI_USAGE', 'An export of Dory brings its own labels and containment. Leave those flags out.');
  const changes = sharingChanges(gate, (await gateRecordsIn(path, false)).sharing);
  return [
    `Restore ${plainJson(path)}, which is an export of Dory: its atoms with their labels, containment and corrections, and its rules and seals.`,
    'Its sources come back paused. Assistants hear its atoms as their sharing allows.',
    ...changes.map(
      ({ assistant, sharing, topics }) =>
        `${assistant} will hear ${sharing.join(' and ') || 'nothing'}, with ${topics.length > 0 ? `the topics ${topics.join(', ')}` : 'no sensitive topics'}.`,
    ),
  ];
}

async function mergeIntoGate(gate: Gate, { sharing, folders, seals, rules, home }: GateRecords): Promise<void> {
  await gate.rules.restore(
    rules.map(({ atom, added_by, added_at, ...rule }) => ({
      ...rule,
      aliases: rule.aliases.map(({ name, short }) => ({ name, short: Number(short) })),
      atomId: atom,
      addedBy: added_by,
      addedAt: Date.parse(added_at),
    })),
  );
  gate.store.write((tx) => {
    for (const folder of folders) gate.memory.folders.restore(tx, folder);
    for (const seal of seals) gate.projects.seal(tx, seal);
    gate.memory.places.settle(tx, home);
    for (const change of sharingChanges(gate, sharing)) gate.permissions.set(change);
  });
}

/** Checks all of the file, and only then restores it. */
export async function importExport(
  parts: WriterParts & { gate: Gate; progress: Changes },
  path: string,
): Promise<RecordWriter> {
  const { store, memory, gate, standing, progress, reading } = parts;
  const records = await gateRecordsIn(path, true);
  // Version 1 names no home, but a sealed project's path mostly shows it.
  records.home ??= records.seals.flatMap(({ project }) => USUAL_HOME.exec(project) ?? [])[0];
  await mergeIntoGate(gate, records);
  const writer = new RecordWriter(parts);
  const pace = new Pace(8, 300);
  let slice: ((tx: Transaction) => void)[] = [];
  const commit = async (): Promise<void> => {
    const writes = slice;
    slice = [];
    await pace.run(writes.length, () =>
      store.writeUnsynced((tx) => {
        for (const write of writes) write(tx);
      }),
    );
  };

  /** When it was written, if that was by a Dory that kept prompts whole. */
  let writtenAt: number | undefined;
  let last: ExportRecord[0] = 'dory_export';
  for await (const [type, fields] of exportRecords(path)) {
    if (type !== last || slice.length >= pace.size) await commit();
    if (type !== last && (last === 'source' || last === 'place'))
      store.write((tx) => memory.places.settle(tx, records.home));
    // The moves that follow from corrected atoms are found first, since they would otherwise be made twice.
    if (type !== last && type === 'task_move') standing.tasks.catchUp();
    if (type === 'dory_export' && fields.version === 1) writtenAt = Date.parse(fields.at);
    last = type;
    if (
      type === 'dory_export' ||
      type === 'sharing' ||
      type === 'folder' ||
      type === 'seal' ||
      type === 'rule' ||
      type === 'end'
    )
      continue;
    slice.push((tx) => writer[type](tx, fields as never));
  }
  store.write((tx) => {
    for (const { n } of writer.places.values()) memory.places.dropIfEmpty(tx, n);
    memory.sightings.tieEarlierReplies(tx);
    if (writtenAt !== undefined) memory.mends.noteReadUntil(tx, writtenAt);
  });
  while (store.writeUnsynced((tx) => judgeStoredPrompt(tx, memory))) await giveWay();
  // The file may be deleted as soon as this is acknowledged.
  store.flushLog();
  for (const { id, watched } of writer.sources.values()) if (watched) reading.scan(id);
  progress.notify();
  return writer;
}
