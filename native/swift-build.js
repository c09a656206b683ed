// Builds one product of Package.swift. Plain JavaScript, since it runs during the install.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');
const PATIENCE_MS = 600_000;

function swift(args) {
  const { status, error, stdout, stderr } = spawnSync('swift', args, {
    encoding: 'utf8',
    timeout: PATIENCE_MS,
    maxBuffer: 1 << 26,
  });
  if (status === 0) return stdout;
  if (error?.code === 'ENOENT') throw new Error('Swift is not installed.');
  const output = `${stdout}\n${stderr}`;
  const [complaint = error?.code ?? `exit code ${status}`] = output.match(/error: .{1,200}/) ?? [];
  throw new Error(`swift build failed (${complaint}).`, { cause: output });
}

/** Each build system has its own layout, so the folder is asked for with the arguments that built into it. */
function build(args) {
  swift(args);
  return swift([...args, '--show-bin-path'])
    .trim()
    .split('\n')
    .at(-1);
}

/** Returns the folder that holds the product, or throws a sentence that a person can act on. */
export function swiftBuild(product, scratch) {
  // Without the tools, /usr/bin/swift is a stub that opens an installer's window.
  if (spawnSync('xcode-select', ['--print-path']).status > 0)
    throw new Error('The Xcode command line tools are missing: run `xcode-select --install`.');
  // Node's processor, not the Mac's: under Rosetta they differ.
  const arch = process.platform === 'darwin' ? ['--arch', process.arch === 'x64' ? 'x86_64' : 'arm64'] : [];
  const where = ['--package-path', root, '--scratch-path', scratch];
  const args = ['build', '--configuration', 'release', '--product', product, ...where, ...arch];
  try {
    return build(args);
  } catch (error) {
    // Swift 6.4's default build system does not start with some command line tools. The older one is deprecated, so it
    // is only the fallback.
    if (!/Could not initialize build system/.test(error.cause)) throw error;
    return build([...args, '--build-system', 'native']);
  }
}
