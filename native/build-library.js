// Puts the Swift library beside the addon, or else the reason why not. It never fails: Dory works without it.
// Usage: build-library.js <the addon's folder>
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { swiftBuild } from './swift-build.js';

const folder = resolve(process.argv[2]);
const name = `libDoryMac.${process.platform === 'darwin' ? 'dylib' : 'so'}`;
const [library, failure] = [join(folder, name), join(folder, 'libDoryMac.failure')];
const scratch = join(folder, 'swift');

mkdirSync(folder, { recursive: true });
// macOS remembers a file's signature, and kills a process that loads one that was overwritten in place.
for (const stale of [library, failure]) rmSync(stale, { force: true });
try {
  copyFileSync(join(swiftBuild('DoryMac', scratch), name), library);
} catch (error) {
  const reason = `The Swift library was not built. ${error.message}`;
  writeFileSync(failure, reason);
  process.stderr.write(`${reason} Dory will approve with a passphrase instead of Touch ID.\n`);
}
rmSync(scratch, { recursive: true, force: true });
