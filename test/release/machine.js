// A machine with nothing but a release on it. On Linux that is a root with a shell, tar and the C library.
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { MODELS, PASSPHRASE, ROOT } from '../support/scratch.js';

export const ON_MAC = process.platform === 'darwin';
const [TOP, EXECUTABLE, DATA] = ON_MAC
  ? ['Dory.app', 'Contents/MacOS/dory-agent', 'Contents/Resources']
  : ['dory', 'bin/dory', 'share'];
const run = promisify(execFile);

function bareRoot(root) {
  const addon = join(ROOT, 'build/Release/dory.node');
  const programs = ['/bin/sh', '/bin/tar', '/bin/gzip'];
  const needed = execFileSync('ldd', [...programs, addon, process.execPath], { encoding: 'utf8' });
  const libraries = needed.match(/(?<=\s)\/(?:usr\/)?lib\S+(?= \(0x)/g);
  const libc = dirname(libraries.find((path) => path.includes('libc.so')));
  for (const path of new Set([...programs, ...libraries, join(libc, 'librt.so.1')]))
    cpSync(realpathSync(path), join(root, path));
  mkdirSync(join(root, 'tmp'));
}

export class Machine {
  /** With `bare` off, it is the host under a scratch home. */
  constructor({ bare = !ON_MAC } = {}) {
    // launchd and the Keychain go by the account, whatever HOME says.
    if (ON_MAC && !process.env.CI) throw new Error('This installs a login service, so run it only on a throwaway Mac.');
    this.folder = realpathSync(mkdtempSync('/tmp/dory-'));
    this.home = join(this.folder, 'home');
    mkdirSync(this.home);
    this.root = join(this.home, TOP);
    this.executable = join(this.root, EXECUTABLE);
    this.env = {
      HOME: ON_MAC ? homedir() : this.home,
      DORY_HOME: join(this.home, '.dory'),
      CLAUDE_CONFIG_DIR: join(this.home, '.claude'),
      DORY_MODELS: MODELS,
      HF_ENDPOINT: 'http://127.0.0.1:1',
      PATH: '/usr/bin:/bin',
    };
    const root = join(this.folder, 'root');
    if (bare) bareRoot(root);
    const binds = [
      '--bind',
      root,
      '/',
      '--dev-bind',
      '/dev',
      '/dev',
      '--bind',
      '/proc',
      '/proc',
      '--ro-bind',
      '/sys',
      '/sys',
    ];
    this.wrapper = bare
      ? ['/usr/bin/bwrap', ...binds, '--bind', this.home, this.home, '--ro-bind', MODELS, MODELS]
      : [];
  }

  write(name, content) {
    mkdirSync(dirname(join(this.home, name)), { recursive: true });
    writeFileSync(join(this.home, name), content);
    return join(this.home, name);
  }

  /** This checkout as a release in the home. `change` alters its daemon. */
  async archive(version, change = (source) => source) {
    const [work, archive] = [join(this.folder, version), join(this.home, `dory-${version}.tar.gz`)];
    const dist = join(work, 'dist');
    cpSync(join(ROOT, 'dist'), dist, { recursive: true });
    const edit = (path, how) => writeFileSync(path, how(readFileSync(path, 'utf8')));
    edit(join(dist, 'bundles/doryd.cjs'), change);
    edit(join(dist, 'bundles/build.id'), () => version);
    await run(process.execPath, [join(ROOT, 'release/assemble.js'), work, dist]);
    edit(join(work, TOP, DATA, 'package.json'), (manifest) => JSON.stringify({ ...JSON.parse(manifest), version }));
    if (ON_MAC) await run('codesign', ['--force', '--sign', '-', join(work, TOP)]);
    await run('/bin/sh', ['-c', 'tar -c -C "$0" "$1" | gzip -1 >"$2"', work, TOP, archive]);
    rmSync(work, { recursive: true });
    return archive;
  }

  get version() {
    return JSON.parse(readFileSync(join(this.root, DATA, 'package.json'), 'utf8')).version;
  }

  async run(argv, { input = '', env = {} } = {}) {
    const [program, ...args] = [...this.wrapper, ...argv];
    const child = spawn(program, args, { cwd: this.home, env: { ...this.env, ...env } });
    child.stdin.on('error', () => {}).end(input);
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    return { code, stdout, stderr, json: stdout.startsWith('{"contract"') ? JSON.parse(stdout) : undefined };
  }

  dory(args, options) {
    return this.run([this.executable, ...(Array.isArray(args) ? args : args.split(' '))], options);
  }

  person(args) {
    return this.dory([...(Array.isArray(args) ? args : args.split(' ')), '--passphrase-stdin'], {
      input: `${PASSPHRASE}\n`,
    });
  }

  /** What a real MCP client is told by the server that this command starts. */
  async recall(argv, question) {
    const { Client } = await import('@modelcontextprotocol/client');
    const { StdioClientTransport } = await import('@modelcontextprotocol/client/stdio');
    const [command, ...args] = [...this.wrapper, ...argv];
    const client = new Client({ name: 'test-client', version: '1.0.0' });
    await client.connect(new StdioClientTransport({ command, args, cwd: this.home, env: this.env }));
    try {
      return (await client.callTool({ name: 'dory_recall', arguments: { question } })).content[0].text;
    } finally {
      await client.close();
    }
  }

  async remove() {
    await this.dory('uninstall').catch(() => {});
    rmSync(this.folder, { recursive: true, force: true });
  }
}
