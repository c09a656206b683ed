import { z } from 'zod';
import { IMPORT_FORMATS, type ImportFormat } from '../choices.ts';
import { count, words } from './fields.ts';
import { notice, problem, source } from './sources.ts';

export const IMPORT_ANSWERS = {
  'dory-cli-import/1': source.extend({
    source_id: z.string().nullable().describe('Null for an export of Dory, which brings its own sources'),
    notice,
    format: words(Object.keys(IMPORT_FORMATS) as [ImportFormat, ...ImportFormat[]]),
    run_id: z.string().nullable().describe('For `dory revert`; null if nothing was added yet'),
    finished: z.boolean().describe('False with --no-wait, where the counts are still zero'),
    messages: count,
    added: count.describe('New atoms'),
    known: count.describe('Atoms that an earlier import had added'),
    forgotten: count.describe('Atoms left out because the person erased them'),
    skipped: count.describe('Lines, conversations or mails that were not read'),
    problems: z.array(problem).describe('The first 100 of those. `line` counts conversations or mails too'),
    nothing_added: z.string().nullable().describe('Why, if the file was read and added nothing'),
  }),
  'dory-cli-export/1': z.object({
    path: z.string(),
    version: count.describe('Of the format'),
    atoms: count,
    bytes: count,
  }),
};
