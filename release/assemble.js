// Lays out the release for this platform: `dory/` on Linux, and `Dory.app`, signed ad hoc, on a Mac.
// Usage: assemble.js <folder> [<dist>]. Run `npm ci` first, under the same Node.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { makeExecutable } from './executable.js';

const root = join(import.meta.dirname, '..');
const [folder, dist = join(root, 'dist')] = process.argv.slice(2).map((path) => resolve(path));
const { platform, arch } = process;
const isMac = platform === 'darwin';
const top = folder && join(folder, isMac ? 'Dory.app' : 'dory');
if (!top || existsSync(top)) {
  console.error(top ? `assemble: ${top} is there already.` : 'usage: assemble.js <folder> [<dist>]');
  process.exit(2);
}
const [executable, libraries, data] = (
  isMac ? ['Contents/MacOS/dory-agent', 'Contents/Frameworks', 'Contents/Resources'] : ['bin/dory', 'lib', 'share']
).map((name) => join(top, name));
const inPackage = (path) => join(root, 'node_modules', path);
const run = (program, ...args) => execFileSync(program, args, { cwd: root, encoding: 'utf8' });

function copyAddons() {
  const onnx = inPackage(`onnxruntime-node/bin/napi-v3/${platform}/${arch}`);
  const addons = {
    'dory.node': join(root, 'build/Release/dory.node'),
    'sqlite.node': inPackage(`better-sqlite3-prebuilt/prebuilds/${platform}-${arch}.node`),
    'watcher.node': inPackage(`@parcel/watcher-${platform}-${arch}${isMac ? '' : '-glibc'}/watcher.node`),
    ...Object.fromEntries(readdirSync(onnx).map((name) => [name, join(onnx, name)])),
    ...(isMac && { 'libDoryMac.dylib': join(root, 'build/Release/libDoryMac.dylib') }),
  };
  for (const [name, path] of Object.entries(addons)) cpSync(path, join(libraries, name), { dereference: true });
}

/** The licence of the runtime and of every package that the bundles may hold. */
function notices() {
  const packages = JSON.parse(run('npm', 'query', '--loglevel=error', '.prod:not(:root)'));
  const runtime = {
    name: 'node',
    version: process.versions.node,
    license: 'MIT',
    path: join(process.execPath, '../..'),
  };
  return [runtime, ...packages].flatMap(({ name, version, license, path }) => [
    `${name} ${version} (${license})`,
    ...readdirSync(path, { withFileTypes: true })
      .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|notice)/i.test(entry.name))
      .map((entry) => readFileSync(join(path, entry.name), 'utf8')),
  ]);
}

function copyData() {
  for (const name of ['package.json', 'LICENSE', 'README.md', 'SECURITY.md', 'CHANGELOG.md', 'docs'])
    cpSync(join(root, name), join(data, name), { recursive: true });
  cpSync(join(dist, 'bundles/build.id'), join(data, 'dist/bundles/build.id'));
  if (isMac) cpSync(join(root, 'launchd/dev.dory.doryd.plist'), join(data, 'launchd/dev.dory.doryd.plist'));
  for (const name of ['java-proxy-agent', ...(isMac ? [] : [`seccomp/${arch}`])])
    cpSync(inPackage(`@anthropic-ai/sandbox-runtime/vendor/${name}`), join(data, 'vendor', name), { recursive: true });
  writeFileSync(join(data, 'NOTICES.txt'), notices().join('\n\n'));
}

if (isMac) run(process.execPath, 'launchd/assemble-app.js', top);
for (const each of [dirname(executable), libraries]) mkdirSync(each, { recursive: true });
copyAddons();
copyData();
await makeExecutable(executable, libraries, dist);
if (isMac) {
  // Without a team the hardened runtime would load no addon, so only sign-mac.sh switches it on.
  const inner = [...readdirSync(libraries).map((name) => join(libraries, name)), executable];
  for (const path of [...inner, top]) run('codesign', '--force', '--sign', '-', path);
} else {
  symlinkSync('dory', join(top, 'bin/doryd'));
  // An update replaces the whole folder, so it must be able to tell that nothing else lies there.
  writeFileSync(join(data, 'FILES'), [...readdirSync(top, { recursive: true }), 'share/FILES', ''].join('\n'));
}
console.log(top);
