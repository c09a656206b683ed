import type { SYNC_ANSWERS } from '../../src/contract/answers/sync.ts';
import { counted } from '../../src/contract/plain-text.ts';
import { machineText } from '../../src/contract/sync-words.ts';
import { dayAndTime, paragraphs, type Renderers, table } from './layout.ts';

export const SYNC_RENDERERS: Renderers<keyof typeof SYNC_ANSWERS> = {
  'dory-cli-sync/1': ({ state, folder, machines, problems, files_unknown, choices }) =>
    paragraphs(
      state === 'off' && 'This machine does not sync. `dory sync start <folder>` begins.',
      state === 'on' && `Syncing through ${folder ?? 'its folder'}.`,
      machines.length > 0 &&
        table(
          ['MACHINE', 'ID', 'TAKES', 'STATE'],
          machines.map((each) => [
            each.name,
            each.machine_id,
            each.takes,
            each.self ? 'this machine' : machineText(each),
          ]),
        ),
      [
        ...problems.map(({ message }) => message),
        ...machines.flatMap(({ name, problems: its }) => its.map(({ message }) => `${name}: ${message}`)),
      ].join('\n'),
      state === 'on' && machines.length === 1 && 'To add a machine, run: dory sync invite',
      files_unknown > 0 && `The folder holds ${counted(files_unknown, 'file')} from no machine that is known here.`,
      choices
        .map(({ source_id, project_id, travels }) => {
          const outcome = travels === 'nothing' ? 'stays on this machine' : 'travels with what is contained in it';
          return `${source_id ?? project_id} ${outcome}.`;
        })
        .join('\n'),
    ),

  'dory-cli-sync-invitation/1': ({ code, expires_at }) =>
    paragraphs(
      code,
      `On the other machine, run \`dory sync join <folder>\` and paste this code. It works once, until ${dayAndTime(expires_at)}, while this machine is awake.`,
    ),
};
