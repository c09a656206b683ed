// What a release's executable runs first, in each process and thread. All JavaScript comes from inside the executable,
// so its signature covers it. Only addons are read from disk, where macOS loads none of another signer.
import { isBuiltin } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { getAsset, getRawAsset } from 'node:sea';
import { Script } from 'node:vm';
import { isMainThread } from 'node:worker_threads';
import { PROGRAM_FLAG, PROGRAMS } from './program-names.ts';

const [LIBRARIES, DATA] = (process.platform === 'darwin' ? ['Frameworks', 'Resources'] : ['lib', 'share']).map((name) =>
  join(dirname(dirname(process.execPath)), name),
) as [string, string];
/** Through these, whoever starts the daemon could have it trust a certificate or a proxy, or load a library. */
const UNTRUSTED = /^(?:NODE_|OPENSSL_|SSL_CERT_|UV_)/;
/** scripts/bundle.js compiles these ahead of time. */
const COMPILED = ['dory', 'hook', 'doryd'];

const modules = new Map<string, { exports: unknown }>();

function evaluate(name: string, module: { exports: unknown }): void {
  if (name.endsWith('.node')) {
    process.dlopen(module, join(LIBRARIES, name));
    return;
  }
  const folder = join(DATA, 'dist', 'bundles');
  const filename = join(folder, `${name}.cjs`);
  const source = `(function (require, __dirname, __filename, module, exports) {${getAsset(`bundles/${name}.cjs`, 'utf8')}\n})`;
  const cachedData = COMPILED.includes(name)
    ? Buffer.from(getRawAsset(`bundles/${name}.cache`) as ArrayBuffer)
    : undefined;
  new Script(source, { filename, cachedData }).runInThisContext()(load, folder, filename, module, module.exports);
}

/** The `require` of every bundle. Only the last part of a path counts. */
function load(id: string): unknown {
  if (isBuiltin(id)) return process.getBuiltinModule(id);
  const name = basename(id, '.cjs');
  let module = modules.get(name);
  if (!module) {
    module = { exports: {} };
    evaluate(name, module);
    modules.set(name, module);
  }
  return module.exports;
}

function programOfArguments(): string {
  const [first = '', next] = process.argv.slice(2);
  const named = PROGRAMS.find((program) => first === PROGRAM_FLAG + program);
  if (named) process.argv.splice(2, 1);
  if (named || basename(process.argv0) === 'doryd') return named ?? 'doryd';
  // The hook runs before every prompt, so it has a small bundle of its own.
  return first === 'hook' && next !== '--help' && next !== '-h' ? 'hook' : 'dory';
}

/** Node reads some of those variables before any script runs, so the daemon starts again without them. */
function shedVariables(): void {
  const kept = Object.entries(process.env).filter(([name]) => !UNTRUSTED.test(name));
  if (kept.length === Object.keys(process.env).length) return;
  const { execve } = process as unknown as { execve(file: string, argv: string[], env: object): never };
  execve(
    process.execPath,
    [process.execPath, `${PROGRAM_FLAG}doryd`, ...process.argv.slice(2)],
    Object.fromEntries(kept),
  );
}

// A dependency that asks for an optional package would otherwise have Node look for it on disk.
Object.assign(process.getBuiltinModule('node:module') as object, { createRequire: () => load });

const program = isMainThread ? programOfArguments() : (process.argv[2] as string);
if (program === 'doryd') shedVariables();
load(program);
