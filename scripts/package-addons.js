// Lays out one npm package for each prebuilt addon, with @napi-rs/cli.
// Usage: package-addons.js <artifacts> <packages>
// <artifacts>/<platform>/ holds dory.<platform>.node and, for a Mac, the rest of what release-mac.sh makes.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const NAPI = '@napi-rs/cli@3.12.0';
const TARGETS = {
  'darwin-arm64': 'aarch64-apple-darwin',
  'darwin-x64': 'x86_64-apple-darwin',
  'linux-arm64-gnu': 'aarch64-unknown-linux-gnu',
  'linux-x64-gnu': 'x86_64-unknown-linux-gnu',
};
const BESIDE_A_MAC_ADDON = ['libDoryMac.dylib', 'Dory.zip'];

function fail(message) {
  console.error(`package-addons: ${message}`);
  process.exit(1);
}

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
const writeJson = (path, value) => writeFileSync(path, `${JSON.stringify(value, null, 2)}\n`);
const extrasOf = (platform) => (platform.startsWith('darwin') ? BESIDE_A_MAC_ADDON : []);

if (process.argv.length !== 4) fail('usage: package-addons.js <artifacts> <packages>');
const [artifacts, packages] = process.argv.slice(2).map((path) => resolve(path));
const platforms = existsSync(artifacts) ? readdirSync(artifacts).filter((name) => Object.hasOwn(TARGETS, name)) : [];
if (platforms.length === 0) fail(`${artifacts} has no folder named ${Object.keys(TARGETS).join(' or ')}.`);
for (const platform of platforms) {
  const missing = [`dory.${platform}.node`, ...extrasOf(platform)].find(
    (name) => !existsSync(join(artifacts, platform, name)),
  );
  if (missing) fail(`${join(artifacts, platform)} lacks ${missing}.`);
}

const { version, license, engines } = readJson(join(import.meta.dirname, '../package.json'));
// napi works only below the package.json that it reads, and leaves files beside it, so it gets one of its own.
const cwd = mkdtempSync(join(tmpdir(), 'dory-addons-'));
process.once('exit', () => rmSync(cwd, { recursive: true }));
writeJson(join(cwd, 'package.json'), {
  name: 'dory-addon',
  description: "Dory's native parts, prebuilt",
  version,
  license,
  engines,
  napi: { binaryName: 'dory', targets: platforms.map((platform) => TARGETS[platform]) },
});
const napi = (...args) =>
  execFileSync('npx', ['--yes', '--loglevel=error', '--package', NAPI, 'napi', ...args], {
    cwd,
    stdio: 'inherit',
  });
cpSync(artifacts, join(cwd, 'artifacts'), { recursive: true });
napi('create-npm-dirs');
napi('artifacts');
cpSync(join(cwd, 'npm'), packages, { recursive: true });

for (const platform of platforms) {
  const folder = join(packages, platform);
  for (const name of extrasOf(platform)) cpSync(join(artifacts, platform, name), join(folder, name));
  const manifest = readJson(join(folder, 'package.json'));
  writeJson(join(folder, 'package.json'), { ...manifest, files: [...manifest.files, ...extrasOf(platform)] });
}
