// Builds Dory.app, signed ad hoc, in a folder that does not exist yet. On failure it prints one sentence.
// Usage: assemble-app.js <path>/Dory.app
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { swiftBuild } from '../native/swift-build.js';

const here = (name) => join(import.meta.dirname, name);
const app = process.argv[2];
const { version } = JSON.parse(readFileSync(here('../package.json'), 'utf8'));
// The package's own folder may belong to root.
const scratch = mkdtempSync(join(tmpdir(), 'dory-app-'));

try {
  cpSync(join(swiftBuild('DoryApp', scratch), 'DoryApp'), join(app, 'Contents/MacOS/Dory'));
  cpSync(here('app/agent.plist'), join(app, 'Contents/Library/LaunchAgents/dev.dory.doryd.plist'));
  const info = readFileSync(here('app/Info.plist'), 'utf8').replaceAll('$(VERSION)', version);
  writeFileSync(join(app, 'Contents/Info.plist'), info);
  // SMAppService takes only a signed bundle.
  const { status, error } = spawnSync('codesign', ['--force', '--options', 'runtime', '--sign', '-', app]);
  if (status !== 0) throw new Error(`codesign failed (${error?.code ?? `exit code ${status}`}).`);
} catch (error) {
  process.stderr.write(`${error.message}\n`);
  process.exitCode = 1;
}
rmSync(scratch, { recursive: true, force: true });
