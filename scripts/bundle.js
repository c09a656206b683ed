// Bundles every `*.entry.ts` into dist/bundles. CommonJS, because Node starts it faster than ES modules.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';

const root = join(import.meta.dirname, '..');
const outdir = join(root, 'dist/bundles');

const entryPoints = ['cli', 'mcp', 'src'].flatMap((folder) =>
  readdirSync(join(root, folder), { recursive: true })
    .filter((file) => file.endsWith('.entry.ts'))
    .map((file) => ({ in: join(root, folder, file), out: basename(file, '.entry.ts') })),
);

rmSync(outdir, { recursive: true, force: true });
const options = {
  outdir,
  outExtension: { '.js': '.cjs' },
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  supported: { 'dynamic-import': false },
  define: { 'import.meta.dirname': '__dirname', 'import.meta.url': '__filename' },
  external: ['better-sqlite3', 'better-sqlite3-prebuilt', 'onnxruntime-node', '@parcel/watcher'],
  logLevel: 'warning',
};
const isSandbox = ({ out }) => out === 'sandbox';
await build({ ...options, entryPoints: entryPoints.filter((entry) => !isSandbox(entry)) });
// The sandbox engine parses `import.meta.url` as it loads.
await build({
  ...options,
  entryPoints: entryPoints.filter(isSandbox),
  define: { ...options.define, 'import.meta.url': '__fileUrl' },
  banner: { js: `'use strict'; const __fileUrl = require('node:url').pathToFileURL(__filename).href;` },
});

await build({
  entryPoints: ['page.tsx', 'page.css', 'index.html', 'icon.svg'].map((name) => join(root, 'web', name)),
  outdir: join(root, 'dist/web'),
  bundle: true,
  minify: true,
  target: ['chrome111', 'firefox117', 'safari16.5'],
  // Stated here because esbuild reads no tsconfig.json below node_modules, where an install builds this.
  jsx: 'automatic',
  jsxImportSource: 'preact',
  loader: { '.html': 'copy', '.svg': 'copy' },
  logLevel: 'warning',
});

// Two builds under one version number differ here, and a client refuses a daemon of the other.
const digest = createHash('sha256');
for (const name of readdirSync(outdir).sort()) digest.update(readFileSync(join(outdir, name)));
writeFileSync(join(outdir, 'build.id'), digest.digest('hex').slice(0, 12));

// Compiling is a third of what these add to Node's own start. bin/dory.cjs and a release wrap them in the same way.
for (const name of ['dory', 'hook', 'doryd']) {
  const source = readFileSync(join(outdir, `${name}.cjs`), 'utf8');
  // Most of the daemon's functions never run, and would only take up memory.
  if (name !== 'doryd') setFlagsFromString('--no-lazy');
  const script = new Script(`(function (require, __dirname, __filename, module, exports) {${source}\n})`);
  // The cache records the flags, and is refused under any others.
  setFlagsFromString('--lazy');
  writeFileSync(join(outdir, `${name}.cache`), script.createCachedData());
}
