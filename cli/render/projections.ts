import type { PROJECTION_ANSWERS, ProjectionRow } from '../../src/contract/answers/projections.ts';
import { capsuleText } from '../../src/contract/capsule-text.ts';
import { dayAndTime, facts, paragraphs, type Renderers, reachLine } from './layout.ts';

const WITHHELD = 'a folder whose name is withheld';

const STATES: Record<ProjectionRow['state'], string> = {
  current: 'current',
  foreign: 'not kept: a file or link that Dory did not write has its name',
  folder_missing: 'not kept: its folder is gone',
  failed: 'emptied: it or its record could not be written; doryd.log has the cause',
};

function projectionText({ client, path, state, written_at, owed }: ProjectionRow): string {
  return facts([
    [client, path ?? WITHHELD],
    ['State', STATES[state] ?? state],
    ['Written', written_at && dayAndTime(written_at)],
    ['To do', owed.join(' ')],
  ]);
}

export const PROJECTION_RENDERERS: Renderers<keyof typeof PROJECTION_ANSWERS> = {
  'dory-cli-projection/1': projectionText,
  'dory-cli-projections/1': ({ projections }) =>
    paragraphs(...projections.map(projectionText)) || 'Dory keeps no files. `dory projection add aider` adds one.',
  'dory-cli-projection-preview/1': (answer) => paragraphs(capsuleText(answer), reachLine(answer.reach)),
  'dory-cli-projection-remove/1': ({ removed }) =>
    removed.map(({ client, path }) => `Removed ${path ?? `the file for ${client} in ${WITHHELD}`}.`).join('\n') ||
    'There was none to remove.',
};
