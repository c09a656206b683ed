// A Mac, played by the test. Dory reaches it through the real addon and test/native/relay.cc, a library with the
// Swift one's C interface. The addon loads only what lies beside it, so both go into a copy of the package.
import { execFileSync } from 'node:child_process';
import { createPublicKey, diffieHellman, generateKeyPairSync, randomBytes, sign } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { cpSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { addon } from '../../src/platform/addon.ts';
import { OUTCOMES } from '../../src/platform/mac-failures.ts';
import { Hosted } from './in-process.js';
import { ROOT, Scratch } from './scratch.js';

export const LIBRARY = `build/Release/libDoryMac.${process.platform === 'darwin' ? 'dylib' : 'so'}`;

/** The built package in a folder of its own, with no library, until this process ends. */
export function copyOfPackage(below = '') {
  const folder = realpathSync(mkdtempSync('/tmp/dory-package-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  const copy = join(folder, below);
  for (const part of ['bin', 'dist', 'launchd', 'native', 'package.json', 'build/Release/dory.node'])
    cpSync(join(ROOT, part), join(copy, part), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'));
  return copy;
}

let relayed;
function packageWithRelay() {
  if (!relayed) {
    relayed = copyOfPackage();
    const source = join(ROOT, 'test/native/relay.cc');
    execFileSync('c++', ['-std=c++17', '-shared', '-fPIC', source, '-o', join(relayed, LIBRARY)]);
  }
  return relayed;
}

const done = (bytes) => [OUTCOMES.done, 0, bytes];
const NOT_FOUND = [OUTCOMES.security, -25300];

/** Emits each call by its name, with its arguments, after carrying it out and before answering. */
export class FakeMac extends EventEmitter {
  enclave = true;
  desktop = true;
  /** canEvaluatePolicy's error. */
  policyError = 0;
  /** What a prompt meets: 'touch', 'cancel', 'wait' (until `answer` is called) or a LocalAuthentication code. */
  person = 'touch';
  /** The text of every prompt so far. */
  prompts = [];
  /** Account to secret. */
  keychain = new Map();
  /** An OSStatus with which every Keychain call fails: -25308 is locked, -25293 denied. */
  keychainError = 0;
  /** The accounts whose items another binary made, and which this one therefore cannot delete. */
  foreign = new Set();
  /** Has the next Keychain call wait, and emit 'dialog' with a function that takes the answer: 0 or an OSStatus. */
  asksFirst = false;
  /** Handle, in hex, to private key. Clear it to be another Mac. */
  keys = new Map();
  /** Set while a prompt waits. It takes what `person` takes. */
  answer = null;

  async listen(home) {
    this.server = createServer((socket) => {
      createInterface({ input: socket })
        .on('error', () => {})
        .once('line', async (line) => {
          const [name, ...words] = line.split(' ');
          const given = words.map((word) => Buffer.from(word, 'hex'));
          const [outcome, code, bytes = Buffer.alloc(0)] = await this[name](...given);
          this.emit(name, ...given);
          socket.end(Buffer.concat([Buffer.from(`${outcome} ${code};`), bytes]));
        });
      socket.on('error', () => {});
    });
    await once(this.server.listen(join(home, 'mac.sock')).unref(), 'listening');
    return this;
  }

  /** Makes the next prompt wait, and resolves once it is on the screen. */
  nextPrompt() {
    this.person = 'wait';
    return once(this, 'prompt').finally(() => {
      this.person = 'touch';
    });
  }

  status() {
    return [OUTCOMES.done, this.policyError, Buffer.from([Number(this.enclave), Number(this.desktop)])];
  }

  create_signing_key() {
    const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const handle = randomBytes(64);
    this.keys.set(handle.toString('hex'), privateKey);
    return done(Buffer.concat([publicKey.export({ type: 'spki', format: 'der' }), handle]));
  }

  create_agreement_key() {
    return this.create_signing_key();
  }

  sign(handle, reason, message) {
    return this.#withKey(handle, reason, (key) => sign('sha256', message, key));
  }

  agree(handle, reason, other) {
    const publicKey = createPublicKey({ key: other, format: 'der', type: 'spki' });
    return this.#withKey(handle, reason, (privateKey) => diffieHellman({ privateKey, publicKey }));
  }

  cancel() {
    this.answer?.(-9);
    return done();
  }

  async keychain_read(account) {
    const secret = this.keychain.get(`${account}`);
    return (await this.#refusal()) ?? (secret ? done(secret) : NOT_FOUND);
  }

  async keychain_write(account, secret) {
    return (await this.#refusal()) ?? (this.keychain.set(`${account}`, secret) && done());
  }

  async keychain_delete(account) {
    if (this.foreign.has(`${account}`) && this.keychain.has(`${account}`)) return [OUTCOMES.security, -25244];
    return (await this.#refusal()) ?? (this.keychain.delete(`${account}`) ? done() : NOT_FOUND);
  }

  async #refusal() {
    const asks = this.asksFirst;
    this.asksFirst = false;
    const status = asks ? await new Promise((answer) => this.emit('dialog', answer)) : this.keychainError;
    return status ? [OUTCOMES.security, status] : null;
  }

  async #withKey(handle, reason, use) {
    this.prompts.push(`${reason}`);
    const act = await new Promise((resolve) => {
      this.answer = resolve;
      if (this.person !== 'wait') resolve(this.person);
      this.emit('prompt', `${reason}`);
    });
    this.answer = null;
    if (act !== 'touch') return [OUTCOMES.authentication, act === 'cancel' ? -2 : act];
    const key = this.keys.get(handle.toString('hex'));
    return key ? done(use(key)) : [OUTCOMES.other, -3];
  }
}

/** A scratch home whose `dory`, and any daemon that it starts, is on a Mac: `mac`. Nothing is started or enrolled. */
export class MacScratch extends Scratch {
  static async made(t, options) {
    const scratch = new MacScratch(options);
    scratch.package = packageWithRelay();
    scratch.mac = await new FakeMac().listen(scratch.home);
    t?.teardown(() => scratch.remove());
    return scratch;
  }

  dory(command, options) {
    return super.dory(command, { program: join(this.package, 'bin/dory.cjs'), ...options });
  }
}

/** As `Hosted`, on a Mac: `mac`. The Mac is found by this process's HOME, so use one at a time. */
export async function hostedOnMac(t, { enrolled = true, ...options } = {}) {
  const hosted = new Hosted(options);
  hosted.mac = await new FakeMac().listen(hosted.home);
  addon.callMac = createRequire(import.meta.url)(join(packageWithRelay(), 'build/Release/dory.node')).callMac;
  Object.assign(process.env, { HOME: hosted.home, HF_ENDPOINT: hosted.env.HF_ENDPOINT });
  await hosted.start();
  t?.teardown(() => hosted.remove());
  if (enrolled) await hosted.as('cli').ask('approver enrol', {});
  return hosted;
}
