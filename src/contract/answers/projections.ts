import { z } from 'zod';
import { line, reach, time, words } from './fields.ts';

const projection = z.object({
  projection_id: z.string(),
  client: z.string(),
  path: z.string().nullable().describe('Null when the name of its folder is withheld'),
  state: words(['current', 'foreign', 'folder_missing', 'failed']).describe(
    'foreign: a file or link that Dory did not write has its name. failed: it or its record could not be written',
  ),
  written_at: time.nullable(),
  disclosure_ref: z.string().nullable(),
  owed: z.array(z.string()).describe('What the person must still do for the client to read it'),
});
export type ProjectionRow = z.infer<typeof projection>;

export const PROJECTION_ANSWERS = {
  'dory-cli-projection/1': projection,
  'dory-cli-projections/1': z.object({ projections: z.array(projection) }),
  'dory-cli-projection-preview/1': z.object({
    client: z.string(),
    disclosure_ref: z.string(),
    lines: z.array(line),
    reach,
  }),
  'dory-cli-projection-remove/1': z.object({
    removed: z.array(projection.pick({ projection_id: true, client: true, path: true })),
  }),
};
