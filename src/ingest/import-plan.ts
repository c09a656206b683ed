import { statSync } from 'node:fs';
import type { Problem } from '../contract/answers/sources.ts';
import { IMPORT_FORMATS, type ImportFormat } from '../contract/choices.ts';
import { DoryError } from '../contract/errors.ts';
import type { Input } from '../contract/verb-table.ts';
import { recordName } from '../contract/verbs/imports.ts';
import type { Imported } from '../memory/imports.ts';
import type { Memory } from '../memory/memory.ts';
import type { Clock } from '../platform/clock.ts';
import type { Paths } from '../platform/paths.ts';
import { type Recognised, recognise } from '../sources/imports/formats.ts';
import { problemOf } from '../sources/message.ts';
import { planSource, readablePath, type SourcePlan } from './source-changes.ts';

export interface ImportFile extends Recognised {
  path: string;
}

const HINT =
  'Dory imports ChatGPT and Claude.ai exports, mbox and eml, the file of the MCP memory server, its own exports, ' +
  'and JSON Lines with {"text":"…"} on each line.';

export function nothingIn(format: ImportFormat, problems: Problem[], skipped: number): DoryError {
  const [first] = problems;
  const where = first?.line
    ? `${recordName(format).replace(/^./, (first) => first.toUpperCase())} ${first.line}: `
    : '';
  const without =
    format === 'messages' ? 'The file is empty.' : `It is ${IMPORT_FORMATS[format]}, with no words in it.`;
  return new DoryError('IMPORT_EMPTY', `Nothing was imported. ${first ? where + first.message : without}`, {
    ...(format === 'messages' && { hint: HINT }),
    details: { skipped, problems },
  });
}

/** What the person named, once it is known to be something that can be imported in the way they asked. */
export async function importFile(paths: Paths, input: Input<'import'>): Promise<ImportFile> {
  const isFolder = statSync(input.file, { throwIfNoEntry: false })?.isDirectory();
  const path = readablePath(paths, input.file, isFolder ? 'folder' : 'file');
  const file = await recognise(path).catch((error: unknown) => {
    throw nothingIn('messages', [problemOf(error)], 0);
  });
  const what = `This is ${IMPORT_FORMATS[file.format]}`;
  if (input.watch && !file.lines) throw new DoryError('CLI_USAGE', `${what}. --watch follows only JSON Lines.`);
  if (input.me && file.format !== 'mail') throw new DoryError('CLI_USAGE', `${what}. --me is for mail.`);
  return { ...file, path, account: input.me?.toSorted().join(',') ?? file.account };
}

/** Settings that the person left open. A newer export is never more open than the last for want of a flag. */
function defaults(
  memory: Memory,
  file: Imported,
  input: Input<'import'>,
  again: boolean,
): Pick<Input<'import'>, 'domain' | 'contained'> & { notices: string[] } {
  const earlier = memory.imports.earlier(file);
  const because =
    input.contained === undefined &&
    ((file.format === 'mail' && !again && 'It is mail') ||
      (!again && earlier.some(({ contained }) => contained) && 'An earlier export of this kind is contained'));
  const guide =
    earlier.find(({ domain }) => domain === 'personal') ?? earlier.findLast(({ sameAccount }) => sameAccount);
  const domain = input.domain || again ? null : guide?.domain;
  return {
    contained: because ? true : input.contained,
    domain: domain ?? input.domain,
    notices: [
      because && `${because}, so Dory contains it. --no-contained overrules that.`,
      domain && `It counts as ${domain}, like an earlier export of this kind. --domain overrules that.`,
    ].filter((notice) => typeof notice === 'string'),
  };
}

/**
 * Other settings make a new source, since people save different exports under one name: what only an earlier one
 * held keeps the settings that it was approved with.
 */
export function planImport(
  parts: { memory: Memory; clock: Clock },
  input: Input<'import'>,
  file: ImportFile,
): SourcePlan {
  const earlier = parts.memory.sources.find('import', file.path);
  const again = earlier !== undefined && parts.memory.imports.of(earlier.id)?.format === file.format;
  const { notices, ...flags } = defaults(parts.memory, file, input, again);
  const { source, notice } = planSource(parts, 'import', file.path, flags, input.file);
  const same =
    again && earlier.state === 'active' && earlier.domain === source.domain && earlier.contained === source.contained;
  return {
    source: { ...source, watched: input.watch ?? false, ...(!same && { id: undefined, addedAt: parts.clock() }) },
    notice: [...notices, notice].filter(Boolean).join(' ') || null,
  };
}
