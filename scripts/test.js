// Runs test/*/*.test.js, or the files that are named. They are bundled first: a TypeScript loader would spend
// three seconds on the daemon's source for each of them.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const root = join(import.meta.dirname, '..');
const [tests, outdir] = [join(root, 'test'), join(root, '.cache/tests')];
const all = readdirSync(tests, { withFileTypes: true })
  .filter((area) => area.isDirectory())
  .flatMap(({ name }) => readdirSync(join(tests, name)).map((file) => join(tests, name, file)))
  .filter((file) => file.endsWith('.test.js'));
const chosen = process.argv.length > 2 ? process.argv.slice(2).map((file) => resolve(file)) : all;

/** Each module keeps its own place, by which it finds fixtures and bundles. */
const inPlace = {
  name: 'in place',
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.[jt]s$/ }, ({ path }) =>
      path.includes('node_modules')
        ? null
        : {
            loader: 'ts',
            contents: readFileSync(path, 'utf8')
              .replaceAll('import.meta.dirname', JSON.stringify(dirname(path)))
              .replaceAll('import.meta.url', JSON.stringify(pathToFileURL(path))),
          },
    ),
};

rmSync(outdir, { recursive: true, force: true });
await build({
  entryPoints: chosen,
  outdir,
  outbase: tests,
  bundle: true,
  platform: 'node',
  format: 'esm',
  splitting: true,
  external: ['tap', 'playwright-core', 'esbuild', 'typescript', 'onnxruntime-node', '@parcel/watcher'],
  banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
  plugins: [inPlace],
  logLevel: 'warning',
});

const files = chosen.map((file) => join(outdir, relative(tests, file)));
// One more than there are cores, since a test is often waiting for its daemon.
const runner = ['--test', `--test-concurrency=${availableParallelism() + 1}`, '--test-reporter=spec', ...files];
const env = { ...process.env, TAP_TIMEOUT: '600' };
process.exitCode = spawnSync(process.execPath, runner, { cwd: root, env, stdio: 'inherit' }).status ?? 1;
