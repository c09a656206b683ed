import type { PROJECTION_ANSWERS, ProjectionRow } from '../../src/contract/answers/projections.ts';
import { capsuleText, quotations } from '../../src/contract/capsule-text.ts';
import { dayAndTime, facts, paragraphs, type Renderers, reachLine } from './layout.ts';

const WITHHELD = 'a folder whose name is withheld';

const STATES: Record<ProjectionRow['state'], string> = {
  current: 'current',
  foreign: 'not kept: a link or a file that Dory must not write to has its name',
  tracked: 'not kept: git tracks it, so Dory writes no memory there; `git rm --cached` ends that',
  folder_missing: 'not kept: its folder is gone',
  failed: 'emptied: it or its record could not be written; doryd.log has the cause',
};

function projectionText({ client, for: reader, path, state, files, written_at, owed }: ProjectionRow): string {
  const troubled = files.length > 1 ? files.filter((file) => file.state === state && state !== 'current') : [];
  return facts([
    [client, path ?? WITHHELD],
    ['Sharing', reader !== client && `that of ${reader}`],
    ['State', STATES[state] ?? state],
    ['Concerns', state !== 'folder_missing' && troubled.map(({ name }) => name).join(', ')],
    ['Written', written_at && dayAndTime(written_at)],
    ['To do', owed.join(' ')],
  ]);
}

export const PROJECTION_RENDERERS: Renderers<keyof typeof PROJECTION_ANSWERS> = {
  'dory-cli-projection/1': projectionText,
  'dory-cli-projections/1': ({ projections }) =>
    paragraphs(...projections.map(projectionText)) || 'Dory keeps no files. `dory projection add aider` adds one.',
  'dory-cli-projection-preview/1': ({ disclosure_ref, lines, files, reach }) =>
    paragraphs(
      ...files.map(({ name, state }) => {
        const ids = state.entries.flatMap(({ atom_ids, detail_ids }) => [...atom_ids, ...detail_ids]);
        const capsule = { disclosure_ref, lines: lines.filter(({ atom_id }) => ids.includes(atom_id)), state };
        if (files.length === 1) return capsuleText(capsule);
        return ids.length > 0 ? [name, ...quotations(capsule).slice(1)].join('\n') : `${name}: no lines`;
      }),
      reachLine(reach),
    ),
  'dory-cli-projection-remove/1': ({ removed }) =>
    removed.map(({ client, path }) => `Removed Dory's text for ${client} from ${path ?? WITHHELD}.`).join('\n') ||
    'There was none to remove.',
};
