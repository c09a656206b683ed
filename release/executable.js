// Makes the single executable: the running Node, with Dory's bundles and its page inside.
import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  copyFileSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { buildSync } from 'esbuild';
import { inject } from 'postject';

const root = join(import.meta.dirname, '..');
const FUSE = 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2';
/** postject insists on a fuse in the file that it changes. Where Node's is in a shared library, it is given this one. */
const STAND_IN_FUSE = 'DORY_STAND_IN_FUSE';

/** The packages that the bundles leave out for their addons, each with an entry that asks for its addon by name. */
const PACKAGES = {
  'better-sqlite3-prebuilt': `
    module.exports = require('./node_modules/better-sqlite3-prebuilt/lib/database.js')(() => require('sqlite.node'), true);`,
  watcher: `module.exports = require('./node_modules/@parcel/watcher/wrapper.js').createWrapper(require('watcher.node'));`,
  'onnxruntime-node': `module.exports = require('./node_modules/onnxruntime-node/dist/index.js');`,
};

function assetsIn(dist, work) {
  const assets = {};
  for (const folder of ['bundles', 'web'])
    for (const name of readdirSync(join(dist, folder))) assets[`${folder}/${name}`] = join(dist, folder, name);
  for (const [name, contents] of Object.entries(PACKAGES)) {
    const outfile = join(work, `${name}.cjs`);
    buildSync({ stdin: { contents, resolveDir: root }, outfile, bundle: true, platform: 'node', external: ['*.node'] });
    assets[`bundles/${name}.cjs`] = outfile;
  }
  return assets;
}

/** Node's own downloads are one file. A distribution's Node is a stub, whose libraries lie in the `lib` beside its `bin`. */
function copySharedRuntime(libraries) {
  if (process.platform !== 'linux') throw new Error("On a Mac, build with Node's own download, which is one file.");
  const own = join(dirname(process.execPath), '../lib/');
  for (const path of execFileSync('ldd', [process.execPath], { encoding: 'utf8' }).match(/(?<==> )\/\S+/g)) {
    if (!realpathSync(path).startsWith(own)) continue;
    const bytes = readFileSync(path);
    if (basename(path).startsWith('libnode.')) bytes.write('1', bytes.indexOf(`${FUSE}:0`) + FUSE.length + 1);
    writeFileSync(join(libraries, basename(path)), bytes, { mode: 0o755 });
  }
}

/** `dist` is what `npm run bundle` made, under this same Node. */
export async function makeExecutable(executable, libraries, dist) {
  // Earlier ones accept the two settings that close the executable, and ignore them.
  if (Number.parseInt(process.versions.node, 10) < 24) throw new Error('A release is built with Node 24 or later.');
  const work = mkdtempSync(join(tmpdir(), 'dory-executable-'));
  try {
    const isShared = Boolean(process.config.variables.node_shared);
    const [config, output, fuse] = ['sea.json', 'sea.blob', 'fuse'].map((name) => join(work, name));
    writeFileSync(fuse, `${STAND_IN_FUSE}:0`);
    const settings = {
      ...{ main: join(dist, 'bundles/release.cjs'), output, disableExperimentalSEAWarning: true },
      ...{ execArgv: ['--disable-sigusr1'], execArgvExtension: 'none' },
      assets: { ...assetsIn(dist, work), ...(isShared && { fuse }) },
    };
    writeFileSync(config, JSON.stringify(settings));
    execFileSync(process.execPath, ['--experimental-sea-config', config], { stdio: 'pipe' });
    copyFileSync(process.execPath, executable);
    chmodSync(executable, 0o755);
    if (isShared) copySharedRuntime(libraries);
    if (process.platform === 'darwin') execFileSync('codesign', ['--remove-signature', executable]);
    await inject(executable, 'NODE_SEA_BLOB', readFileSync(output), {
      sentinelFuse: isShared ? STAND_IN_FUSE : FUSE,
      machoSegmentName: 'NODE_SEA',
    });
  } finally {
    rmSync(work, { recursive: true });
  }
}
