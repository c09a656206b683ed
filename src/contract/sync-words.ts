import { counted, dayAndTime } from './plain-text.ts';

const JOIN_AGAIN = 'To sync again, get a code from `dory sync invite` on another machine, and run `dory sync join`.';

/** What can hold syncing up, by its cause. */
export const SYNC_TROUBLES = {
  missing: 'A file has not arrived, or is being withheld. What depends on it waits.',
  incomplete: 'A file is only partly copied. What depends on it waits.',
  damaged: 'A file is only partly copied, or has been changed. It is not used, and what depends on it waits.',
  evicted: 'A file is only in the cloud, or closed to doryd. Have the folder kept downloaded.',
  newer_format: 'A file was written by a newer Dory, in a format that this one cannot read. Run `dory update`.',
  replayed: 'The folder has gone back to older files than were read here. They are passed over.',
  outdated: 'The folder still holds files that newer ones have replaced, or holds them again. They are passed over.',
  no_folder: 'The sync folder is missing or cannot be listed. Syncing goes on when it is back.',
  failed: 'The last try failed, and is made again. `dory events` has the cause.',
  joining: 'The inviting machine has yet to answer. It must be running, and the folder must reach it within the hour.',
  invitation_gone: `The invitation is gone, and no answer has come. If none does, the code was used or too old. ${JOIN_AGAIN}`,
  removed: `This machine was removed by another. It keeps what it has. ${JOIN_AGAIN}`,
  copied: `This Dory home is a copy of one that syncs, so it has stopped. ${JOIN_AGAIN}`,
} as const;

export type SyncCause = keyof typeof SYNC_TROUBLES;

/** When another machine was last heard from, and what is waiting in each direction. */
export function machineText(machine: {
  last_heard_at: string | null;
  files_waiting: number;
  up_to_date: boolean;
}): string {
  const { last_heard_at, files_waiting, up_to_date } = machine;
  return [
    last_heard_at ? `last heard from ${dayAndTime(last_heard_at)}` : 'not heard from yet',
    files_waiting > 0 ? `${counted(files_waiting, 'file')} of it waiting here` : 'nothing of it waiting here',
    up_to_date ? 'it has all from here' : 'it has yet to confirm the latest from here',
  ].join('; ');
}
