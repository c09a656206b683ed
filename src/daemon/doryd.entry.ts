import { setFlagsFromString } from 'node:v8';
import { EXIT_CODES } from '../contract/error-codes.ts';
import { asDoryError, DoryError } from '../contract/errors.ts';
import { VERSION } from '../platform/package-files.ts';
import { doryPaths } from '../platform/paths.ts';
import { isDamage } from '../store/sqlite.ts';
import { startDaemon } from './daemon.ts';

const USAGE = 'doryd takes no arguments. It serves DORY_HOME in the foreground; `dory daemon start` runs it detached.';

async function main(argv: string[]): Promise<void> {
  if (argv[0] === '--version' || argv[0] === '--help') {
    process.stdout.write(`${argv[0] === '--help' ? USAGE : VERSION}\n`);
    return;
  }
  if (argv.length > 0) throw new DoryError('CLI_USAGE', USAGE);

  process.umask(0o077);
  // V8 would otherwise let the heaps of this thread and the reader's grow by some 70 MB during a backfill.
  setFlagsFromString('--optimize-for-size');
  // Reading runs through much code that is only warm, and compiling that with its callees cost more than it saved.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=0');
  // `dory daemon start` reads stderr only until the daemon answers, so a later write to it fails and is ignored.
  process.stderr.on('error', () => {});
  // Node opens its inspector on this signal unless something else listens for it.
  process.on('SIGUSR1', () => {});
  const daemon = await startDaemon(doryPaths(), Date.now, () => process.exit(0));
  process.on('SIGTERM', daemon.stop).on('SIGINT', daemon.stop);
  // Node's own report would print the error's message, which may quote memory.
  process.on('uncaughtException', (error) => {
    daemon.services.log.failure('crashed', error);
    // A restart would meet the same damage, and leave no daemon to restore it.
    if (isDamage(error)) daemon.shutDamaged();
    else process.exit(1);
  });
}

main(process.argv.slice(2)).catch((failure: unknown) => {
  const { body } = asDoryError(failure);
  process.stderr.write(`${JSON.stringify({ error: body })}\n`, () => process.exit(EXIT_CODES[body.class]));
});
