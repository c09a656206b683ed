import { z } from 'zod';
import { standingState } from './continuity.ts';
import { line, reach, time, words } from './fields.ts';

const state = words(['current', 'foreign', 'tracked', 'folder_missing', 'failed']).describe(
  'foreign: something that Dory must not write to has its name. tracked: git tracks it, so it holds no memory. failed: it or its record could not be written',
);

const projection = z.object({
  projection_id: z.string(),
  client: z.string(),
  for: z.string().describe('The assistant whose reach it has'),
  path: z
    .string()
    .nullable()
    .describe("aider's file, or a workspace's folder. Null when the name of the folder is withheld"),
  state,
  files: z.array(z.object({ name: z.string(), state })),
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
    files: z.array(z.object({ name: z.string(), state: standingState })),
    reach,
  }),
  'dory-cli-projection-remove/1': z.object({
    removed: z.array(projection.pick({ projection_id: true, client: true, path: true })),
  }),
};
