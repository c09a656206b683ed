import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { accessSync, constants, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { DoryError, systemCode } from '../contract/errors.ts';
import { plainJson } from '../contract/plain-text.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import { dismiss, keeperOnFile } from '../custody/keeper.ts';
import { bundlePath, packageRoot, VERSION } from '../platform/package-files.ts';
import type { Paths } from '../platform/paths.ts';
import { approvedTarball, NO_UPDATE, readUpdate, writeUpdate } from '../platform/update-record.ts';
import type { Handlers } from './handler.ts';

const LARGEST_TARBALL = 200 << 20;

function apart({ home, models }: Paths): { cwd: string; detached: true; env: NodeJS.ProcessEnv } {
  return { cwd: '/', detached: true, env: { ...process.env, DORY_HOME: home, DORY_MODELS: models } };
}

function requireReplaceable(paths: Paths): void {
  const refuse = (why: string): DoryError => new DoryError('OPERATION_REFUSED', why);
  if (readUpdate(paths).state === 'running') throw refuse('An update is under way. `dory update status` follows it.');
  if (basename(dirname(packageRoot)) !== 'node_modules')
    throw refuse(`npm did not install this Dory: it runs from ${packageRoot}. Update it as you built it.`);
  try {
    accessSync(dirname(packageRoot), constants.W_OK);
  } catch {
    throw refuse(`This user cannot write to ${dirname(packageRoot)}. Update Dory as you installed it.`);
  }
}

/** Never a bare name: the package called `dory` on the npm registry is someone else's. */
function packageOf(paths: Paths, { from = readUpdate(paths).package ?? '' }: Input<'update'>): string {
  if (/^(git\+(https|ssh|file):\/\/\S+|\/.*\.(tgz|tar\.gz))$/i.test(from)) return from;
  throw new DoryError(
    'CLI_USAGE',
    '--from takes a tarball (.tgz) or a URL that begins with git+https, git+ssh or git+file.',
  );
}

function digestOf(bytes: Buffer): string {
  return createHash('sha256').update(bytes).digest('hex');
}

function bytesOf(tarball: string): Buffer {
  let why = 'is not a file of at most 200 MiB';
  try {
    const stats = statSync(tarball);
    if (stats.isFile() && stats.size <= LARGEST_TARBALL) return readFileSync(tarball);
  } catch (error) {
    why = `cannot be read (${systemCode(error)})`;
  }
  throw new DoryError('OPERATION_REFUSED', `${tarball} ${why}.`);
}

export const INSTALLATION_HANDLERS: Handlers<'update' | 'uninstall'> = {
  update: {
    propose({ paths }, { input }) {
      const source = packageOf(paths, input);
      requireReplaceable(paths);
      const pin = source.startsWith('/') ? digestOf(bytesOf(source)) : null;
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
      if (pin) {
        const bytes = bytesOf(packageOf(paths, input));
        if (digestOf(bytes) !== pin) throw new DoryError('INTENT_CHANGED', 'The tarball has changed. Ask again.');
        writeFileSync(approvedTarball(paths), bytes);
      }
      const backup_id = (await backups.create('update')).facts.id;
      const updater = spawn(process.execPath, [bundlePath('updater')], {
        ...apart(paths),
        stdio: ['pipe', 'ignore', 'ignore'],
      });
      await once(updater, 'spawn');
      const begun = { state: 'running', stage: 'install', from_version: VERSION, backup_id } as const;
      const record = { ...NO_UPDATE, ...begun, package: packageOf(paths, input), pid: updater.pid as number };
      writeUpdate(paths, record);
      updater.stdin.end();
      updater.unref();
      log.note('update begun');
      return record;
    },
  },

  uninstall: {
    propose: ({ paths }) => ({
      summary: [
        `Erase everything that Dory remembers, with its keys, ledger and backups in ${paths.home}. This cannot be undone.`,
        'Take Dory out of every assistant, and remove its projections and its login service.',
      ],
    }),
    /** Without --erase the command does the rest itself, which it must also do when no daemon starts. */
    async run({ paths, projections, sandboxes }, { input }) {
      const all = projections.all();
      for (const projection of all) projections.remove(projection);
      const answer = { assistants: [], service: false, left: [], notes: [], projections: all.length, home: paths.home };
      if (!input.erase) return { ...answer, erased: false, kept: true };

      await Promise.all(sandboxes.records.all().map(({ id }) => sandboxes.remove(id, 'killed')));
      const remover = spawn(process.execPath, [bundlePath('remover')], {
        ...apart(paths),
        stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      });
      const [undone] = await Promise.race([once(remover, 'message'), once(remover, 'exit').then(() => [])]);
      if (!undone) throw new DoryError('INTERNAL', 'The setups could not be undone. Nothing was erased.');
      await dismiss(keeperOnFile(paths)).catch((error: Error) =>
        undone.left.push(`The Keychain item: ${error.message}`),
      );
      remover.disconnect();
      return { ...answer, ...(undone as Partial<Answer<'uninstall'>>), erased: true, kept: false };
    },
  },
};
