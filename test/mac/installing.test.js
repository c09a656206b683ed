// What is built and signed on a Mac, with shell scripts standing in for Apple's tools.
import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import t from 'tap';
import { Client } from '../../src/client/client.ts';
import { firstRunFindings } from '../../src/client/first-run.ts';
import { installApp, removeApp } from '../../src/platform/app.ts';
import { VERSION } from '../../src/platform/package-files.ts';
import { doryPaths } from '../../src/platform/paths.ts';
import { copyOfPackage, hostedOnMac, LIBRARY } from '../support/mac.js';
import { ROOT, Scratch } from '../support/scratch.js';
import { atTerminal } from '../support/terminal.js';

const SWIFT = `all=$*; while [ "$1" != --scratch-path ]; do shift; done
case $all in *"--build-system native"*) bin=$2/triple/release ;; *) bin=$2/out/Products/Release ;; esac
case $all in *--show-bin-path) echo "$bin"; exit ;; esac
mkdir -p "$bin"; cd "$bin"; touch libDoryMac.so libDoryMac.dylib
printf '#!/bin/sh\\necho "Dory $*" >>"$HOME/calls"\\n' >DoryApp; chmod +x DoryApp`;
const BROKEN_SWIFT = 'echo "Enclave.swift:3:1: error: no such module"; exit 1';
const BUILDS = /^swift(?!.*--show-bin-path)/;
const TOOLS = {
  'xcode-select': '',
  swift: SWIFT,
  codesign: 'for last; do :; done; [ "$3" != -R ] || [ -e "$last/signed" ]',
  ditto: 'for last; do :; done; touch "$last"',
  xcrun: `[ "$1" != notarytool ] || echo '{"id": "1", "status": "Accepted"}'`,
  spctl: '',
};

/** Puts these first on the scratch home's PATH. Each notes how it was called. */
function standIn(scratch, tools) {
  for (const [name, script] of Object.entries(tools))
    chmodSync(scratch.write(`tools/${name}`, `#!/bin/sh\necho "${name} $*" >>"$HOME/calls"\n${script}\n`), 0o700);
  scratch.env.PATH = `${scratch.path('tools')}:${scratch.env.PATH}`;
}

function machine(t, tools) {
  const scratch = new Scratch();
  t.teardown(() => rmSync(scratch.home, { recursive: true, force: true }));
  standIn(scratch, { ...TOOLS, ...tools });
  scratch.write('calls', '');
  return Object.assign(scratch, {
    host: { env: scratch.env, platform: 'darwin', applications: scratch.path('Shared') },
    calls: (pattern) =>
      readFileSync(scratch.path('calls'), 'utf8')
        .split('\n')
        .filter((call) => pattern.test(call)),
    run: (program, ...args) => spawnSync(program, args, { env: scratch.env, cwd: scratch.home, encoding: 'utf8' }),
  });
}

await t.test('without a working Swift library Dory installs, takes a passphrase, and says why', async (t) => {
  const copy = copyOfPackage();
  const scratch = machine(t, { swift: BROKEN_SWIFT });
  const build = () => scratch.run(process.execPath, join(ROOT, 'native/build-library.js'), join(copy, 'build/Release'));
  const program = join(copy, 'bin/dory.cjs');
  const client = new Client(scratch.socket, { assistant: 'cli', signs: [], route: 'cli' });
  const obstacle = async () => (await client.ask('approver status', {})).enclave_obstacle;

  t.equal(build().status, 0);
  await scratch.ask('daemon start', { program });
  try {
    t.equal(await obstacle(), 'The Swift library was not built. swift build failed (error: no such module).');
    standIn(scratch, { 'xcode-select': 'exit 2' });
    t.equal(build().status, 0);
    t.match(await obstacle(), 'xcode-select --install');
    t.equal(scratch.calls(/^swift/).length, 1, 'the stub that opens an installer is not run');

    standIn(scratch, TOOLS);
    build();
    t.same(readdirSync(join(copy, 'build/Release')).sort(), ['dory.node', LIBRARY.split('/').at(-1)]);
    await scratch.ask('daemon restart', { program });
    t.match(await obstacle(), /^The Swift library does not load: /, 'the stand-in made an empty file');
    t.match(await client.ask('approver enrol', { passphrase: 'long enough' }), { approver: 'passphrase' });
  } finally {
    await scratch.stop();
  }
});

await t.test("where Swift's default build system does not start, the older one builds the library", async (t) => {
  const complaint = 'error: SessionFailedError(error: Could not initialize build system, diagnostics: [])';
  const swift = `case $* in *"--build-system native"*) ;; *) echo '${complaint}' >&2; exit 1 ;; esac\n${SWIFT}`;
  const scratch = machine(t, { swift });
  t.equal(scratch.run(process.execPath, join(ROOT, 'native/build-library.js'), scratch.path('built')).stderr, '');
  t.same(readdirSync(scratch.path('built')), [LIBRARY.split('/').at(-1)]);
});

await t.test('a prebuilt addon is used only from beside Dory, and at the same version', async (t) => {
  const copy = copyOfPackage('node_modules/dory');
  const scratch = machine(t);
  const name = `dory-addon-${process.platform}-${process.arch}${process.platform === 'linux' ? '-gnu' : ''}`;
  const install = (place, version) => {
    cpSync(join(ROOT, 'build/Release/dory.node'), join(place, name, 'dory.node'));
    writeFileSync(join(place, name, 'package.json'), JSON.stringify({ name, version, main: 'dory.node' }));
  };
  const status = async () => {
    const env = { NODE_PATH: scratch.path('elsewhere') };
    await scratch.ask('daemon start', { program: join(copy, 'bin/dory.cjs'), env });
    return scratch.ask('status').finally(() => scratch.stop());
  };
  rmSync(join(copy, 'build'), { recursive: true });
  install(scratch.path('elsewhere'), VERSION);
  install(dirname(copy), '0.0.1');
  t.match(await status(), { peer_check: 'folder_mode' });
  install(dirname(copy), VERSION);
  t.match(await status(), { peer_check: 'addon' });
});

await t.test('Dory.app', async (t) => {
  await t.test('is built once, registered for this home, and removed', async (t) => {
    const scratch = machine(t);
    const [app, paths] = [scratch.path('Applications/Dory.app'), doryPaths(scratch.env)];
    t.same(await installApp(paths, scratch.host), { state: 'built', path: app, reason: null });
    t.match(await installApp(paths, scratch.host), { state: 'built' });
    t.equal(scratch.calls(BUILDS).length, 1);

    const plist = (path) => {
      const toJson = 'import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], "rb"))))';
      return JSON.parse(scratch.run('python3', '-c', toJson, join(app, 'Contents', path)).stdout);
    };
    t.hasStrict(plist('Info.plist'), {
      CFBundleVersion: VERSION,
      CFBundleURLTypes: [{ CFBundleURLSchemes: ['dory'] }],
    });
    const agent = plist('Library/LaunchAgents/dev.dory.doryd.plist');
    t.hasStrict(agent, { Label: 'dev.dory.doryd', MaterializeDatalessFiles: true });
    t.ok(existsSync(join(app, agent.BundleProgram)) && existsSync(join(paths.home, 'bin/doryd')));

    t.equal(await removeApp(scratch.host), app);
    t.same(scratch.calls(/^Dory/), [...Array(2).fill(`Dory --install ${paths.home}`), 'Dory --uninstall']);
    t.same(readdirSync(dirname(app)), []);
  });

  await t.test('is not built where a signed one is there, and a failed build leaves the old one', async (t) => {
    const scratch = machine(t);
    const paths = doryPaths(scratch.env);
    const { path: own } = await installApp(paths, scratch.host);
    const old = scratch.write(join(own, 'Contents/Info.plist'), '<string>dev.dory.app</string>');
    standIn(scratch, { swift: BROKEN_SWIFT });
    t.match(await installApp(paths, scratch.host), { state: 'unavailable', reason: /no such module/ });
    t.same([existsSync(old), readdirSync(dirname(own))], [true, ['Dory.app']]);

    cpSync(own, scratch.path('Shared/Dory.app'), { recursive: true });
    scratch.write('Shared/Dory.app/signed', '');
    t.match(await installApp(paths, scratch.host), { state: 'signed', path: scratch.path('Shared/Dory.app') });
    t.equal(scratch.calls(BUILDS).length, 2);
  });

  await t.test("leaves another maker's app alone, and every other system", async (t) => {
    const scratch = machine(t);
    const paths = doryPaths(scratch.env);
    const theirs = scratch.write('Applications/Dory.app/Contents/Info.plist', '<string>com.example.dory</string>');
    t.match(await installApp(paths, scratch.host), { state: 'unavailable', reason: /another maker/ });
    t.equal(await removeApp(scratch.host), null);
    t.match(await installApp(paths, { ...scratch.host, platform: 'linux' }), { state: 'unavailable' });
    t.same([existsSync(theirs), scratch.calls(/./)], [true, []]);
  });
});

await t.test('the release', async (t) => {
  const identity = ['--identity', 'Developer ID Application: Example (TEAM)', '--profile', 'dory'];
  const release = (scratch, ...args) => scratch.run(join(ROOT, 'scripts/release-mac.sh'), ...args, 'out');
  const platform = `darwin-${process.arch}`;
  // On Linux the library is built under another name than the one that a release takes.
  const swift = `${SWIFT}\ntouch "$HOME/out/${platform}.partial/libDoryMac.dylib"`;

  await t.test('signs from the inside out, hardened and with no entitlement, and staples last', async (t) => {
    const scratch = machine(t, { swift });
    t.equal(release(scratch, ...identity).status, 0);
    const signed = '^codesign --force --timestamp --options runtime --sign Developer ID .*\\(TEAM\\)';
    t.match(
      scratch.calls(/^(codesign.*(--timestamp|--verify)|xcrun|spctl|ditto)/),
      [
        `${signed} \\S+libDoryMac.dylib$`,
        `${signed} \\S+.node$`,
        `${signed} --entitlements \\S+entitlements.plist \\S+Dory.app$`,
        '^codesign --verify --deep --strict',
        '^ditto',
        '^xcrun notarytool submit .* --keychain-profile dory --wait',
        '^xcrun stapler staple \\S+Dory.app$',
        '^spctl',
        '^ditto .*Dory.zip$',
      ].map((call) => new RegExp(call)),
    );
    t.notMatch(readFileSync(join(ROOT, 'launchd/app/entitlements.plist'), 'utf8'), '<key>');
    t.match(readdirSync(scratch.path('out', platform)).sort(), [
      'Dory.zip',
      `dory.${platform}.node`,
      'libDoryMac.dylib',
    ]);
    t.match(release(scratch, ...identity), { status: 1, stderr: /there already/ });

    rmSync(scratch.path('out'), { recursive: true });
    standIn(scratch, { xcrun: `echo '{"id": "7", "status": "Invalid"}'` });
    t.match(release(scratch, ...identity), { status: 1, stderr: /did not accept.*notarytool log/ });
    t.same([scratch.calls(/stapler/).length, existsSync(scratch.path('out', platform))], [1, false]);
  });

  await t.test('of the single executable allows it only JIT, and signs what it loads first', async (t) => {
    const scratch = machine(t);
    standIn(scratch, { uname: 'echo arm64' });
    const sign = () => scratch.run(join(ROOT, 'release/sign-mac.sh'), ...identity, 'Dory.app');
    scratch.write('Dory.app/Contents/MacOS/dory-agent', '');
    t.match(sign(), { status: 1, stderr: /not an assembled release/ });
    for (const name of ['dory.node', 'libDoryMac.dylib']) scratch.write(`Dory.app/Contents/Frameworks/${name}`, '');
    t.equal(sign().status, 0);
    t.match(scratch.calls(/^(codesign|xcrun)/), [
      /--options runtime .*dory.node$/,
      /--options runtime .*libDoryMac.dylib$/,
      /--options runtime .*--identifier dev.dory.doryd --entitlements \S+release.entitlements-arm64.plist \S+dory-agent$/,
      /--options runtime .*app.entitlements.plist Dory.app$/,
      /--verify --deep --strict/,
      /notarytool submit/,
      /stapler staple Dory.app$/,
    ]);
    const entitlements = readFileSync(join(ROOT, 'release/entitlements-arm64.plist'), 'utf8');
    t.same(entitlements.match(/(?<=<key>)[^<]+/g), ['com.apple.security.cs.allow-jit']);
  });

  await t.test('with --dry-run shows every command and runs none', async (t) => {
    const scratch = machine(t);
    t.match(release(scratch, '--dry-run', ...identity), {
      status: 0,
      stderr: /codesign[\s\S]+notarytool[\s\S]+stapler/,
    });
    t.same([scratch.calls(/./), existsSync(scratch.path('out'))], [[], false]);
  });

  await t.test('needs a Developer ID and the Swift library', async (t) => {
    const scratch = machine(t, { swift: BROKEN_SWIFT });
    t.match(release(scratch), { status: 2, stderr: /usage/ });
    t.match(release(scratch, '--identity', '-', '--profile', 'dory'), { status: 2, stderr: /Developer ID/ });
    t.match(release(scratch, ...identity), { status: 1, stderr: /needs the Swift library/ });
    t.same(scratch.calls(/^codesign/), []);
  });
});

await t.test('the first-run checklist', async (t) => {
  const dory = await hostedOnMac(t);
  const { mac } = dory;
  standIn(dory, { open: '', security: '[ "$1" = delete-generic-password ]' });
  Object.assign(process.env, { PATH: dory.env.PATH, XPC_SERVICE_NAME: 'dev.dory.doryd', SSH_CONNECTION: '' });
  dory.write('Documents/letter.txt', '');
  const faults = async (person) =>
    (await firstRunFindings(dory.as('cli'), person))
      .filter(({ state }) => state !== 'ok')
      .map(({ state, detail }) => `${state}: ${detail}`);
  const personWho = (acts) => ({
    tell(line) {
      mac.person = Object.entries(acts).find(([words]) => line.includes(words))?.[1] ?? 'touch';
    },
    confirm: async () => true,
    allow: async () => {},
  });

  await t.test('prompts no one in a pipe', async (t) => {
    t.match(await faults(null), [/^warning: Not tried/]);
    mac.keychainError = -25308;
    t.match(await faults(null), [/^broken: doryd could not write a Keychain item.*locked/]);
    mac.keychainError = 0;
    t.equal(mac.prompts.length, 1, 'only the enrolment has prompted');
  });

  await t.test('on a Mac that behaves as assumed, warns only of what other programs can do', async (t) => {
    const found = await faults(personWho({ 'Press Cancel': 'cancel', 'Lock the': -1004, 'Shut the': -4 }));
    t.same(found, [
      "warning: A program that gets hold of a key's handle can ask for your touch in its own words.",
      "warning: A second program could delete doryd's Keychain item.",
    ]);
    t.notOk(mac.keychain.has('first-run check'));
  });

  await t.test('is what `doctor --active` goes through at a terminal', async (t) => {
    mac.person = 'touch';
    const answers = { checklist: 'y', 'exactly once': 'n', 'name Dory': 'Yes', locked: '', shut: '', 'that id': 'y' };
    const replies = Object.entries(answers).map(([words, key]) => [new RegExp(`${words}.*\\[y/N\\]`), `${key}\r`]);
    const { code, screen } = await atTerminal(dory, 'doctor --active --only mac', replies);
    t.not(code, 0);
    t.match(screen, /gave a valid signature[\s\S]*did not take exactly one prompt[\s\S]*prompt names Dory/);
  });

  await t.test("finds a Mac that reports a shut lid as the person's Cancel, or Cancel as something else", async (t) => {
    const found = await faults(personWho({ 'Press Cancel': -4, 'Lock the': -1004, 'Shut the': 'cancel' }));
    t.match(found, [/^broken: .*did not count as declined/, /^broken: With the lid shut.*your own answer/]);
  });
});
