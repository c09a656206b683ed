// The daemon starts this once the person has approved `uninstall --erase`, wherever they did. It outlives that daemon.
import { thisCaller } from '../client/caller.ts';
import { Client } from '../client/client.ts';
import { CLI } from '../contract/assistants.ts';
import { doryPaths } from '../platform/paths.ts';
import { eraseHome, shutDown, undoSetups } from './removal.ts';

const paths = doryPaths();
const undone = undoSetups(paths);
process.send?.(undone);
process.once('disconnect', async () => {
  await shutDown(paths, new Client(paths.socket, thisCaller(CLI, 'cli')), undone);
  eraseHome(paths);
});
