import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Sandboxes } from '../confinement/sandboxes.ts';
import { DoryError } from '../contract/errors.ts';
import { plainJson } from '../contract/plain-text.ts';
import type { Answer } from '../contract/verb-table.ts';
import type { Backups } from '../custody/backups/backups.ts';
import { deleteEveryItem } from '../custody/retired-items.ts';
import { tallyOfAll } from '../gate/details.ts';
import type { Memory } from '../memory/memory.ts';
import type { Log } from '../platform/log.ts';
import { VERSION } from '../platform/package-files.ts';
import type { Paths } from '../platform/paths.ts';
import { commandOf } from '../platform/programs.ts';
import {
  detachedFrom,
  keepApprovedTarball,
  packageOf,
  readTarball,
  requireReplaceable,
  startUpdater,
} from '../platform/self-update.ts';
import type { Projections } from '../projections/projections.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  paths: Paths;
  log: Log;
  projections: Projections;
  backups: Backups;
  sandboxes: Sandboxes;
  memory: Memory;
}

export const INSTALLATION_HANDLERS: Handlers<'update' | 'uninstall', Needs> = {
  update: {
    propose({ paths }, { input }) {
      const source = packageOf(paths, input);
      requireReplaceable(paths);
      const pin = source.startsWith('/') ? readTarball(source).digest : null;
      const which = pin ? `SHA-256 ${pin}` : 'whatever it holds when it is fetched';
      return {
        pin,
        summary: [
          `Replace Dory ${VERSION} with ${plainJson(source)} (${which}).`,
          'That code will run with your key, and can read all of your memory.',
        ],
      };
    },
    async run({ paths, log, backups }, { input, pin }) {
      const source = packageOf(paths, input);
      if (pin) keepApprovedTarball(paths, source, pin);
      const record = await startUpdater(paths, source, (await backups.create('update')).facts.id);
      log.note('update begun');
      return record;
    },
  },

  uninstall: {
    propose: ({ paths, memory }) => ({
      summary: [
        `Erase everything that Dory remembers, with its keys, ledger and backups in ${paths.home}. This cannot be undone.`,
        'Take Dory out of every assistant, and remove its projections and its login service.',
      ],
      details: () => [`That erases ${tallyOfAll(memory)}.`],
    }),
    /**
     * Without --erase the daemon only removes the projections. The command line does the rest, since it must be able to
     * uninstall when no daemon starts.
     */
    async run({ paths, projections, sandboxes }, { input }) {
      const all = projections.all();
      for (const projection of all) projections.remove(projection);
      const answer = { assistants: [], service: false, left: [], notes: [], projections: all.length, home: paths.home };
      if (!input.erase) return { ...answer, erased: false, kept: true };

      await Promise.all(sandboxes.records.all().map(({ id }) => sandboxes.remove(id, 'killed')));
      const remover = spawn(...commandOf('remover'), {
        ...detachedFrom(paths),
        stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      });
      const [undone] = await Promise.race([once(remover, 'message'), once(remover, 'exit').then(() => [])]);
      if (!undone) throw new DoryError('INTERNAL', 'The setups could not be undone. Nothing was erased.');
      undone.left.push(...(await deleteEveryItem(paths)));
      remover.disconnect();
      return { ...answer, ...(undone as Partial<Answer<'uninstall'>>), erased: true, kept: false };
    },
  },
};
