import { z } from 'zod';
import { count } from './fields.ts';
import { notice, problem, source } from './sources.ts';

export const IMPORT_ANSWERS = {
  'dory-cli-import/1': source.extend({
    notice,
    finished: z.boolean().describe('False with --no-wait, where the counts are still zero'),
    messages: count,
    added: count.describe('New atoms'),
    known: count.describe('Atoms that an earlier import of this file had added'),
    forgotten: count.describe('Atoms left out because the person erased them'),
    skipped: count.describe('Lines that are not messages'),
    problems: z.array(problem).describe('The first 100 skipped lines'),
  }),
};
