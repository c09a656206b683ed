// Bundles every `*.entry.ts` into dist/bundles. CommonJS, because Node starts it faster than ES modules.
import { readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';

const root = join(import.meta.dirname, '..');
const outdir = join(root, 'dist/bundles');

const entryPoints = ['cli', 'mcp', 'src'].flatMap((folder) =>
  readdirSync(join(root, folder), { recursive: true })
    .filter((file) => file.endsWith('.entry.ts'))
    .map((file) => ({ in: join(root, folder, file), out: basename(file, '.entry.ts') })),
);

rmSync(outdir, { recursive: true, force: true });
await build({
  entryPoints,
  outdir,
  outExtension: { '.js': '.cjs' },
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  define: { 'import.meta.dirname': '__dirname' },
  external: ['better-sqlite3', 'better-sqlite3-prebuilt', 'onnxruntime-node', '@parcel/watcher'],
  logLevel: 'warning',
});
