import { createReadStream } from 'node:fs';
import type { ExportRecord, RecordType } from '../libraries/export-format.entry.ts';
import { library } from '../libraries/library.ts';
import { Unreadable } from '../message.ts';
import { fieldsOf } from './chat.ts';
import { jsonObjects, parseObject } from './json-objects.ts';

export const EXPORT_VERSION = 2;

function recordIn(bytes: Buffer | null): ExportRecord {
  const { RECORDS } = library('export-format');
  const [[type = '', fields] = []] = Object.entries(parseObject(bytes));
  if (type === 'dory_export' && Number(fieldsOf(fields).version) > EXPORT_VERSION)
    throw new Unreadable('too_new', 'A newer Dory wrote it. Update this one first.');
  if (!Object.hasOwn(RECORDS, type)) throw new Unreadable('damaged', 'It is no kind of record that an export has.');
  const { data, error } = RECORDS[type as RecordType].safeParse(fields);
  if (error) throw new Unreadable('damaged', `Its "${error.issues[0]?.path.join('.')}" is missing or wrong.`);
  return [type, data] as ExportRecord;
}

/**
 * The records of one of Dory's own exports. Unlike other files it is whole or refused, since a line that is lost may
 * be the rule that kept the others quiet.
 */
export async function* exportRecords(path: string): AsyncGenerator<ExportRecord> {
  const order = Object.keys(library('export-format').RECORDS);
  const known = new Set<string | number | null>([null]);
  let [line, rank, whole] = [0, 0, false];
  try {
    for await (const bytes of jsonObjects(createReadStream(path))) {
      const record = recordIn(bytes);
      const [type, fields] = record;
      if (whole || order.indexOf(type) < rank) throw new Unreadable('damaged', 'It is out of order.');
      rank = order.indexOf(type);
      if (type === 'source' || type === 'run') known.add(fields.id);
      if (type === 'place') known.add(fields.number);
      const named = type === 'place' ? [fields.source] : type === 'reverted' ? [fields.run] : [];
      if (type === 'atom') named.push(...fields.distilled_in);
      if ([...named, ...(type === 'atom' ? [fields.place, fields.run] : [])].some((each) => !known.has(each)))
        throw new Unreadable('damaged', 'It names a source, place or run that the file does not have.');
      whole = type === 'end';
      if (type === 'end' && fields.records !== line)
        throw new Unreadable('damaged', 'Lines were added or lost above it.');
      line++;
      yield record;
    }
  } catch (error) {
    if (error instanceof Unreadable) throw new Unreadable(error.reason, `Line ${line + 1}: ${error.message}`);
    throw error;
  }
  if (!whole) throw new Unreadable('cut_short', 'The export breaks off before its end.');
}
